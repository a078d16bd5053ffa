import { isUtf8 } from 'node:buffer';
import { buffer } from 'node:stream/consumers';
import yauzl from 'yauzl';
import { type FileItem, isClutter, isFolder, type Item, refused } from './tree';

export const limits = {
  entries: 1_000_000,
  nestedZipMb: 200,
  unpackedMb: 500,
  zips: 100,
  zipDepth: 3,
  folderDepth: 30,
};

export function isZip(item: Item): item is FileItem {
  return !isFolder(item) && /\.zip$/i.test(item.name);
}

/** The items of a folder, by name. A folder within it is another such map. */
type Listing = Map<string, Listing | Item>;

/**
 * Lists folders and zips alike. No entry is ever written to disk, so none can land anywhere.
 * The limits on unpacking hold for all that one opener opens.
 */
export class Opener implements Disposable {
  readonly #zips: yauzl.ZipFile[] = [];
  #unpackedMb = 0;
  #entries = 0;

  async list(item: Item): Promise<Item[]> {
    const items = isFolder(item) ? await item.list() : await this.#listZip(item);
    return items.sort((a, b) => byName(a.name, b.name));
  }

  [Symbol.dispose](): void {
    for (const zip of this.#zips) zip.close();
  }

  async #listZip(file: FileItem): Promise<Item[]> {
    if (this.#zips.length >= limits.zips) {
      throw new Error(`there are more than ${limits.zips} zips`);
    }
    const options = { autoClose: false, decodeStrings: false };
    const opening = file.path
      ? yauzl.openPromise(file.path, options)
      : yauzl.fromBufferPromise(await this.#unpack(file), options);
    const zip = await opening.catch((error: NodeJS.ErrnoException) => {
      throw error.code ? error : new Error('it is damaged, or is not a zip');
    });
    this.#zips.push(zip);
    this.#entries += zip.entryCount;
    if (this.#entries > limits.entries) {
      throw new Error(`it has more than ${limits.entries} entries`);
    }

    const root: Listing = new Map();
    for await (const entry of zip.eachEntry()) {
      const fullName = nameOf(entry);
      const parts = fullName.split('/').filter((part) => part !== '' && part !== '.');
      // Clutter is cut off, but the folders above it stay: they may be all that names a student.
      const cut = parts.findIndex((part, depth) => isClutter(part) || depth > limits.folderDepth);
      const isFile = cut < 0 && parts.length > 0 && !fullName.endsWith('/');
      if (parts.includes('..')) {
        const folder = descend(root, parts.slice(0, Math.min(1, parts.indexOf('..'))));
        folder.set(fullName, refused(fullName, 'its path leads out of its folder'));
      } else if (isFile) {
        addFile(descend(root, parts.slice(0, -1)), parts[parts.length - 1], zip, entry);
      } else {
        descend(root, cut < 0 ? parts : parts.slice(0, cut));
      }
    }
    return itemsOf(root);
  }

  async #unpack(file: FileItem): Promise<Buffer> {
    const megabytes = file.size / 2 ** 20;
    if (megabytes > limits.nestedZipMb) {
      throw new Error(`it is larger than ${limits.nestedZipMb} MB`);
    }
    this.#unpackedMb += megabytes;
    if (this.#unpackedMb > limits.unpackedMb) {
      throw new Error(`the zips unpack to more than ${limits.unpackedMb} MB`);
    }
    return buffer(await file.open());
  }
}

export function byName(a: string, b: string): number {
  return collator.compare(a, b) || (a < b ? -1 : Number(a > b));
}
const collator = new Intl.Collator('en', { numeric: true });

/** macOS writes names as UTF-8 without setting the flag that says so. */
function nameOf({ generalPurposeBitFlag, fileNameRaw, extraFields }: yauzl.Entry): string {
  const flags = generalPurposeBitFlag | (isUtf8(fileNameRaw) ? 0x800 : 0);
  return yauzl.getFileNameLowLevel(flags, fileNameRaw, extraFields, false);
}

function descend(listing: Listing, folders: string[]): Listing {
  return folders.reduce((parent, name) => {
    const key = `${name}/`;
    if (!parent.has(key)) parent.set(key, new Map());
    return parent.get(key) as Listing;
  }, listing);
}

function addFile(folder: Listing, name: string, zip: yauzl.ZipFile, entry: yauzl.Entry): void {
  const isLink = entry.externalFileAttributes >>> 28 === 0xa;
  const open: FileItem['open'] = () =>
    entry.isEncrypted()
      ? Promise.reject(new Error('it needs a password'))
      : zip.openReadStreamPromise(entry);
  // A zip can hold one name twice, and neither may hide the other.
  folder.set(
    `${folder.size} ${name}`,
    isLink ? refused(name, 'it is a link') : { name, size: entry.uncompressedSize, open },
  );
}

function itemsOf(listing: Listing): Item[] {
  return [...listing].map(([key, value]) =>
    value instanceof Map
      ? { name: key.slice(0, -1), list: () => Promise.resolve(itemsOf(value)) }
      : value,
  );
}
