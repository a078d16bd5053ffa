// Decides what an update does to each file. Nothing is written here.
import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { decodeText, folders } from '../../harness/project';
import { UserError } from '../../harness/user-error';
import type { Files } from './files';
import { digestOf, type StarterRecord } from './record';

export interface Plan {
  /** Copies of edited files that are about to be replaced or removed. */
  backups: Files;
  writes: Files;
  removals: string[];
  /** The files that are ours once the update is done, with the digest of our version. */
  digests: Record<string, string>;
  /** What became of each file that the learner had edited. */
  notes: string[];
}

/** These run or judge, so an old one cannot stay. The rest is to be read, or played with. */
function isMachinery(file: string): boolean {
  return /^(tools\/|test\/|(jest\.config\.ts|tsconfig\.json|package(-lock)?\.json)$)/.test(file);
}

export function planUpdate(folder: string, known: StarterRecord['files'], wanted: Files): Plan {
  const plan: Plan = { backups: {}, writes: {}, removals: [], digests: {}, notes: [] };
  const contentsOf = (file: string): Buffer | undefined =>
    existsSync(path.join(folder, file)) ? readFileSync(path.join(folder, file)) : undefined;

  const backUp = (file: string, theirs: Buffer): void => {
    // The ending hides it from Jest and TypeScript. The digest keeps it off an earlier backup.
    const backup = `backups/${file}.${digestOf(theirs)}.bak`;
    plan.backups[backup] = theirs;
    plan.notes.push(`${file} had been edited. That version is kept in ${backup}`);
  };

  const bringIn = (file: string, ours: Buffer | string): void => {
    const [present, digests] = [contentsOf(file), known[file] ?? []];
    const digest = (plan.digests[file] = digestOf(ours));
    if (present && digestOf(present) === digest) return;
    if (!present || digests.includes(digestOf(present))) {
      plan.writes[file] = ours;
      return;
    }
    const isNews = digests[0] !== digest;
    if (!isMachinery(file)) {
      const beside = `${file}.new`;
      if (isNews) plan.notes.push(`${file} was left as edited. The new version is ${beside}`);
      if (isNews || (beside in known && contentsOf(beside))) bringIn(beside, ours);
    } else if (digests.length === 0) {
      throw new UserError(
        `The update needs the name ${file}, which a file of your own has. Nothing was changed. Rename that file, and try again.`,
      );
    } else if (isNews) {
      backUp(file, present);
      plan.writes[file] = file === 'package.json' ? withAdditions(ours, present) : ours;
    }
  };

  for (const [file, ours] of Object.entries(wanted)) bringIn(file, ours);
  for (const file of Object.keys(known).filter((name) => !(name in plan.digests))) {
    const present = contentsOf(file);
    const isEdited = present && !known[file].includes(digestOf(present));
    // A solution that is taken out must not stay in view.
    if (isEdited && !isMachinery(file) && !file.startsWith(`${folders.solutions}/`)) continue;
    if (isEdited) backUp(file, present);
    plan.removals.push(file);
  }
  return plan;
}

/** Our package.json, with the scripts, packages and fields that the learner has added to theirs. */
function withAdditions(ourText: Buffer | string, theirText: Buffer): string {
  type Manifest = Record<string, object>;
  const ours = JSON.parse(ourText.toString()) as Manifest;
  let theirs: Manifest;
  try {
    theirs = { ...(JSON.parse(decodeText(theirText)) as Manifest) };
  } catch {
    throw new UserError('package.json is not valid JSON. Nothing was changed. Mend or delete it.');
  }
  const scripts = { ...theirs.scripts, ...ours.scripts };
  const dependencies = { ...theirs.dependencies, ...ours.dependencies };
  return `${JSON.stringify({ ...theirs, ...ours, scripts, dependencies }, null, 2)}\n`;
}
