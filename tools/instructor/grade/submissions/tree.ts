import { createReadStream, statSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import path from 'node:path';
import type { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { decode } from 'whatwg-encoding';
import { answerLimits } from '../../../harness/limits';

/** A file or folder, on disk or inside an archive. Nothing is read until it is asked for. */
export type Item = FileItem | FolderItem;

export interface FileItem {
  name: string;
  size: number;
  /** Set for a file on disk, so that a large zip need not be read into memory. */
  path?: string;
  open(): Promise<Readable>;
}

export interface FolderItem {
  name: string;
  list(): Promise<Item[]>;
}

export function isFolder(item: Item): item is FolderItem {
  return 'list' in item;
}

/** UTF-8, unless a byte-order mark says that it is UTF-16. */
export function decodeSaved(bytes: Uint8Array): string {
  return decode(Buffer.from(bytes), 'UTF-8');
}

/** By default it allows for the longest answer, at four bytes to a character. */
export async function textOf(
  file: FileItem,
  maxBytes: number = answerLimits.characters * 4,
): Promise<string> {
  if (file.size > maxBytes) throw new Error('it is far too large');
  return decodeSaved(await buffer(await file.open())).replaceAll('\r\n', '\n');
}

export function byName(a: string, b: string): number {
  return collator.compare(a, b) || (a < b ? -1 : Number(a > b));
}
const collator = new Intl.Collator('en', { numeric: true });

/** What tools and operating systems leave in a folder. It is never anybody's work. */
export function isClutter(name: string): boolean {
  return /^(node_modules|__MACOSX|\._.*|\.DS_Store|Thumbs\.db|desktop\.ini)$/i.test(name);
}

/** Stands for something that will not be read, so that the reason reaches the instructor. */
export function refused(name: string, reason: string): FolderItem {
  return { name, list: () => Promise.reject(new Error(reason)) };
}

export function onDisk(file: string): Item {
  const name = path.basename(file);
  const stats = statSync(file);
  if (stats.isFile()) {
    return {
      name,
      size: stats.size,
      path: file,
      open: () => Promise.resolve(createReadStream(file)),
    };
  }
  const list = async (): Promise<Item[]> => {
    const entries = await readdir(file, { withFileTypes: true });
    return entries
      .filter((entry) => !isClutter(entry.name))
      .map((entry) => {
        // A link could lead to the solutions, or to someone else's work.
        if (!entry.isFile() && !entry.isDirectory()) {
          return refused(entry.name, 'it is a link or a special file');
        }
        try {
          return onDisk(path.join(file, entry.name));
        } catch (error) {
          return refused(
            entry.name,
            `it could not be opened (${(error as NodeJS.ErrnoException).code})`,
          );
        }
      });
  };
  return { name, list };
}
