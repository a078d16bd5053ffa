// starter.json: what `init` put in a starter, so that an update can tell it from the learner's own.
import { createHash } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { decodeText, folders, readText } from '../../harness/project';
import { UserError } from '../../harness/user-error';

export const recordFile = 'starter.json';

export interface StarterRecord {
  version: string;
  /** The ids of its katas. */
  katas: string[];
  /** The ids of the katas whose solutions it holds. */
  solutions: string[];
  /**
   * For each file but the answers, the digests of the versions that `init` has written. The first
   * is that of the last run that finished.
   */
  files: Record<string, string[]>;
}

/** Line endings do not count, since git on Windows changes them. */
export function digestOf(contents: Buffer | string): string {
  return createHash('sha1')
    .update(decodeText(Buffer.from(contents)))
    .digest('hex')
    .slice(0, 12);
}

/** One line to a file, so that it reads well in a diff. */
export function recordText(record: StarterRecord): string {
  return `${JSON.stringify(record, null, 2).replace(/\[[^\]]*\]/g, (list) => list.replace(/\s/g, ''))}\n`;
}

export function readRecord(folder: string): StarterRecord {
  const file = path.join(folder, recordFile);
  if (!existsSync(file)) return recordOfVersion1(folder);
  try {
    const record = JSON.parse(decodeText(readFileSync(file))) as StarterRecord;
    const lists = [record.katas, record.solutions, ...Object.values(record.files)];
    const isInside = (name: string): boolean => !/(^|\/)(\.\.?|\.git|)(\/|$)|[\\:]/.test(name);
    const isSound = typeof record.version === 'string' && lists.every(Array.isArray);
    if (isSound && record.katas.length > 0 && Object.keys(record.files).every(isInside)) {
      return record;
    }
  } catch (error) {
    if ((error as NodeJS.ErrnoException).syscall) throw error;
  }
  throw new UserError(`${file} is damaged, so nothing was changed. Restore it, and try again.`);
}

/** Version 1 left no record. version-1.json is that of its fullest starter. */
function recordOfVersion1(folder: string): StarterRecord {
  const has = (file: string): boolean => existsSync(path.join(folder, file));
  const fullest = JSON.parse(readText('tools/instructor/starter/version-1.json')) as StarterRecord;
  const katas = fullest.katas.filter((id) => has(`${folders.stubs}/${id}`));
  const isCheckout = has('tools/starter');
  if (!has('test/course/katas.ts') || isCheckout || katas.length === 0) {
    throw new UserError(
      `${folder} is not a starter that init made: it has no ${recordFile}. Nothing was changed.`,
    );
  }
  const solutions = has('tools/solutions/test-solutions.ts') ? katas : [];
  const wasGiven = (file: string): boolean => {
    const given = file.startsWith(`${folders.solutions}/`) ? solutions : katas;
    return fullest.katas.every((id) => !file.includes(`/${id}`) || given.includes(id));
  };
  const files = Object.fromEntries(
    Object.entries(fullest.files).filter(([file]) => wasGiven(file)),
  );

  // Its README ends in a list of its katas, and the digest is that of the text before the list.
  const readme = has('README.md') ? readText(path.join(folder, 'README.md')) : '';
  const list = katas.map((id) => `- [${id.replace('-', ' ')}](katas/${id}/README.md)\n`).join('');
  if (files['README.md'].includes(digestOf(readme.replace(list, '')))) {
    files['README.md'] = [digestOf(readme)];
  }
  return { version: fullest.version, katas, solutions, files };
}
