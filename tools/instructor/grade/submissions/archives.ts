import { isAscii, isUtf8 } from 'node:buffer';
import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { promisify } from 'node:util';
import { gunzip } from 'node:zlib';
import { Parser } from 'tar';
import yauzl from 'yauzl';
import { gradingLimits as limits } from '../../../harness/limits';
import { byName, type FileItem, isClutter, isFolder, type Item, refused } from './tree';

const archiveEnding = /\.(zip|tar|tgz|tar\.gz)$/i;
const megabyte = 2 ** 20;

export function isArchive(item: Item): boolean {
  return !isFolder(item) && archiveEnding.test(item.name);
}

export function isContainer(item: Item): boolean {
  return isFolder(item) || isArchive(item);
}

/** A folder's name, or an archive's without its ending. */
export function ownName(item: Item): string {
  return isFolder(item) ? item.name : item.name.replace(archiveEnding, '');
}

/** One line of an archive's table of contents. */
interface Entry extends Pick<FileItem, 'size' | 'open'> {
  /** It ends in a slash for a folder. */
  path: string;
  isLink: boolean;
}

/**
 * Lists folders and archives alike. No entry is ever written to disk, so none can land anywhere.
 * The limits on unpacking hold for all that one opener opens.
 */
export class Opener implements Disposable {
  /** Names that a zip gave in an alphabet that it did not state, and so may be garbled. */
  readonly doubtfulNames = new Set<string>();
  readonly #zips: yauzl.ZipFile[] = [];
  #archives = 0;
  #unpackedMb = 0;
  #entries = 0;

  async list(item: Item): Promise<Item[]> {
    const items = isFolder(item) ? await item.list() : treeOf(await this.#entriesOf(item));
    return items.sort((a, b) => byName(a.name, b.name));
  }

  [Symbol.dispose](): void {
    for (const zip of this.#zips) zip.close();
  }

  #entriesOf(file: FileItem): Promise<Entry[]> {
    if (++this.#archives > limits.archives) {
      throw new Error(`there are more than ${limits.archives} archives`);
    }
    return /\.zip$/i.test(file.name) ? this.#zipEntries(file) : this.#tarEntries(file);
  }

  async #zipEntries(file: FileItem): Promise<Entry[]> {
    const options = { autoClose: false, decodeStrings: false };
    const opening = file.path
      ? yauzl.openPromise(file.path, options)
      : yauzl.fromBufferPromise(await this.#bytesOf(file), options);
    const zip = await opening.catch((error: NodeJS.ErrnoException) => {
      throw error.code ? error : new Error('it is damaged, or is not a zip');
    });
    this.#zips.push(zip);
    this.#countEntries(zip.entryCount);

    const entries: Entry[] = [];
    for await (const entry of zip.eachEntry()) {
      entries.push({
        path: this.#pathOf(entry),
        size: entry.uncompressedSize,
        isLink: entry.externalFileAttributes >>> 28 === 0xa,
        open: () =>
          entry.isEncrypted()
            ? Promise.reject(new Error('it needs a password'))
            : zip.openReadStreamPromise(entry),
      });
    }
    return entries;
  }

  /** macOS writes names as UTF-8 without setting the flag that says so. */
  #pathOf({ generalPurposeBitFlag, fileNameRaw, extraFields }: yauzl.Entry): string {
    const flags = generalPurposeBitFlag | (isUtf8(fileNameRaw) ? 0x800 : 0);
    const path = yauzl.getFileNameLowLevel(flags, fileNameRaw, extraFields, false);
    const hasUnicodeName = extraFields.some(({ id }) => id === 0x7075);
    if (!isUtf8(fileNameRaw) && !hasUnicodeName) {
      for (const name of path.split('/')) {
        if (!isAscii(Buffer.from(name))) this.doubtfulNames.add(name);
      }
    }
    return path;
  }

  async #tarEntries(file: FileItem): Promise<Entry[]> {
    const damaged = new Error('it is damaged, or is not a tar archive');
    let bytes = await this.#bytesOf(file);
    if (/gz$/i.test(file.name)) {
      const options = { maxOutputLength: limits.archiveMb * megabyte };
      bytes = await promisify(gunzip)(bytes, options).catch(({ code }: NodeJS.ErrnoException) => {
        if (code !== 'ERR_BUFFER_TOO_LARGE') throw damaged;
        throw new Error(`it unpacks to more than ${limits.archiveMb} MB`);
      });
      this.#countBytes(bytes.length);
    }
    // The parser would unpack a second layer by itself, past the limits above.
    if (bytes[0] === 0x1f) throw new Error('it is compressed once more than its name says');

    const entries: Entry[] = [];
    await new Promise((resolve, reject) => {
      const parser = new Parser({
        strict: true,
        brotli: false,
        zstd: false,
        onReadEntry(entry) {
          const chunks: Buffer[] = [];
          entry.on('data', (chunk) => chunks.push(chunk));
          entries.push({
            path: entry.type === 'Directory' ? `${entry.path}/` : entry.path,
            size: entry.size,
            isLink: !entry.type.endsWith('File'),
            open: () => Promise.resolve(Readable.from(chunks)),
          });
        },
      });
      parser.on('end', resolve).on('error', () => reject(damaged));
      parser.end(bytes);
    });
    this.#countEntries(entries.length);
    return entries;
  }

  async #bytesOf(file: FileItem): Promise<Buffer> {
    this.#countBytes(file.size);
    return buffer(await file.open());
  }

  #countBytes(size: number): void {
    if (size > limits.archiveMb * megabyte) {
      throw new Error(`it is larger than ${limits.archiveMb} MB`);
    }
    this.#unpackedMb += size / megabyte;
    if (this.#unpackedMb > limits.unpackedMb) {
      throw new Error(`the archives unpack to more than ${limits.unpackedMb} MB`);
    }
  }

  #countEntries(count: number): void {
    this.#entries += count;
    if (this.#entries > limits.entries) {
      throw new Error(`it has more than ${limits.entries} entries`);
    }
  }
}

/** What a folder or archive holds, for a look at its names. One that cannot be read holds nothing. */
export async function peek<T>(item: Item, look: (items: Item[]) => T | Promise<T>): Promise<T> {
  using opener = new Opener();
  return await look(await opener.list(item).catch((): Item[] => []));
}

/** The items of a folder, by name. A folder within it is another such map. */
type Listing = Map<string, Listing | Item>;

function treeOf(entries: readonly Entry[]): Item[] {
  const root: Listing = new Map();
  for (const { path, size, open, isLink } of entries) {
    const parts = path.split('/').filter((part) => part !== '' && part !== '.');
    // Clutter is cut off, but the folders above it stay: they may be all that names a student.
    const cut = parts.findIndex((part, depth) => isClutter(part) || depth > limits.folderDepth);
    if (parts.includes('..')) {
      const folder = descend(root, parts.slice(0, Math.min(1, parts.indexOf('..'))));
      folder.set(path, refused(path, 'its path leads out of its folder'));
    } else if (cut < 0 && parts.length > 0 && !path.endsWith('/')) {
      const [folder, name] = [descend(root, parts.slice(0, -1)), parts[parts.length - 1]];
      // An archive can hold one name twice, and neither may hide the other.
      folder.set(
        `${folder.size} ${name}`,
        isLink ? refused(name, 'it is a link') : { name, size, open },
      );
    } else {
      descend(root, cut < 0 ? parts : parts.slice(0, cut));
    }
  }
  return itemsOf(root);
}

function descend(listing: Listing, folders: string[]): Listing {
  return folders.reduce((parent, name) => {
    const key = `${name}/`;
    if (!parent.has(key)) parent.set(key, new Map());
    return parent.get(key) as Listing;
  }, listing);
}

function itemsOf(listing: Listing): Item[] {
  return [...listing].map(([key, value]) =>
    value instanceof Map
      ? { name: key.slice(0, -1), list: () => Promise.resolve(itemsOf(value)) }
      : value,
  );
}
