import { isUtf8 } from 'node:buffer';
import { readdirSync, statSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import path from 'node:path';
import { decodeText } from '../../harness/project';
import { printable, wrap } from '../../harness/text';
import { UserError } from '../../harness/user-error';

/** The job holds every text in memory, and splits each one without yielding. */
const maxMb = { file: 5, folder: 100 };
const maxShownLength = 60;

/** A path on one line. A long one loses its start, which says least. */
export function showPath(file: string): string {
  const text = printable(file).replace(/\s/g, ' ');
  return text.length > maxShownLength ? `…${text.slice(1 - maxShownLength)}` : text;
}

/** The text files in a folder and below it, as relative paths in a fixed order. */
export function listDocuments(folder: string, wanted: RegExp = /\.(txt|md)$/i): string[] {
  if (!statSync(folder, { throwIfNoEntry: false })) {
    refuse(`There is no folder ${showPath(folder)}`);
  }
  if (!statSync(folder).isDirectory()) {
    refuse(`${showPath(folder)} is a file. Give the folder that holds it.`);
  }

  let totalMb = 0;
  const names = namesBelow(folder, '').filter((name) => {
    const stats = wanted.test(name) && statSync(path.join(folder, name), { throwIfNoEntry: false });
    if (!stats || !stats.isFile()) return false;
    const mb = stats.size / 2 ** 20;
    if (mb > maxMb.file) {
      refuse(`${showPath(name)} is over ${maxMb.file} MB. Move it, or choose another folder.`);
    }
    totalMb += mb;
    return true;
  });
  if (names.length === 0) refuse(`There are no .txt or .md files in ${showPath(folder)}`);
  if (totalMb > maxMb.folder) {
    refuse(`${showPath(folder)} holds over ${maxMb.folder} MB of text. Choose a smaller folder.`);
  }
  return names.sort();
}

export async function readDocument(
  folder: string,
  name: string,
  signal?: AbortSignal,
): Promise<string> {
  const bytes = await readFile(path.join(folder, name), { signal });
  if (bytes.includes(0) || !isUtf8(bytes)) {
    refuse(`${showPath(name)} is not UTF-8 text. Save it as UTF-8, or move it.`);
  }
  return decodeText(bytes);
}

/** Links to folders are not followed, since they can form a loop. */
function namesBelow(root: string, folder: string): string[] {
  return readdirSync(path.join(root, folder), { withFileTypes: true })
    .filter(({ name }) => !name.startsWith('.') && name !== 'node_modules')
    .flatMap((entry) => {
      const name = path.posix.join(folder, entry.name);
      return entry.isDirectory() ? namesBelow(root, name) : name;
    });
}

function refuse(message: string): never {
  throw new UserError(wrap(message));
}
