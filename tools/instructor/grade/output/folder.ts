import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import path from 'node:path';
import { UserError } from '../../../harness/user-error';
import type { Grades } from '../student';
import { outputFiles } from './files';

/** What every version has written. A grades.json without `files` stands for these. */
const firstFiles = ['grades.csv', 'report.html', 'grades.json'];
const gradebookFiles = ['gradebook.csv', 'feedback.zip'];

export interface Written {
  folder: string;
  /** The names of the files beside feedback/. */
  names: string[];
  earlier?: string;
}

/** Like `realpath`, for a path whose last parts need not exist. */
function realPath(file: string): string {
  return existsSync(file)
    ? realpathSync.native(file)
    : path.join(realPath(path.dirname(file)), path.basename(file));
}

/** The files that the last run wrote here and that are still there, with grades.json last. */
function earlierFiles(out: string): string[] {
  try {
    const text = readFileSync(path.join(out, 'grades.json'), 'utf8');
    // Version 1.0 left an empty file when the disk was full.
    const {
      generator,
      students,
      files = firstFiles,
    } = JSON.parse(text || '{ "generator": "async-katas", "students": [] }') as {
      generator: string;
      students: { feedback: string }[];
      files?: string[];
    };
    if (generator !== 'async-katas') return [];
    return [
      ...new Set(students.map(({ feedback }) => `feedback/${path.basename(feedback)}`)),
      ...[...gradebookFiles, 'review.csv', ...firstFiles].filter((name) => files.includes(name)),
    ].filter((name) => existsSync(path.join(out, name)));
  } catch {
    return [];
  }
}

function refuseOthersFiles(out: string, names: readonly string[]): void {
  const ours = earlierFiles(out);
  const taken = names.find((name) => existsSync(path.join(out, name)) && !ours.includes(name));
  if (taken) {
    throw new UserError(
      `${out} holds a ${taken} that this command did not write. Move it, or choose another --out.`,
    );
  }
}

/** Called before grading, so that no work is lost to a folder that cannot be used. */
export function prepareOutput(out: string, submissions: string, hasGradebook: boolean): void {
  const folders = [out, path.join(out, 'feedback')];
  for (const folder of folders) {
    if ((realPath(folder) + path.sep).startsWith(realPath(submissions) + path.sep)) {
      throw new UserError(
        '--out lies inside the submissions, which are never written to. Choose a folder elsewhere.',
      );
    }
    if (existsSync(folder) && !statSync(folder).isDirectory()) {
      throw new UserError(`${folder} is a file, and the results need a folder there.`);
    }
  }
  refuseOthersFiles(out, [...firstFiles, 'review.csv', ...(hasGradebook ? gradebookFiles : [])]);
  try {
    for (const folder of folders) {
      mkdirSync(folder, { recursive: true });
      const trial = newScratch(folder);
      try {
        writeFileSync(path.join(trial, 'trial'), 'A full disk refuses this.');
      } finally {
        tidyAway(trial);
      }
    }
  } catch (error) {
    throw new UserError(
      `Nothing was graded, because ${out} cannot be written to. ${(error as Error).message}`,
    );
  }
}

function newScratch(folder: string): string {
  return mkdtempSync(path.join(folder, '.writing-'));
}

function tidyAway(scratch: string): void {
  try {
    rmSync(scratch, { recursive: true, force: true, maxRetries: 5 });
  } catch {
    // A folder that stays behind must not cost anyone their results.
  }
}

/** Makes all of these moves, or none: on Windows, a file that is open in Excel will not move. */
function moveAll(moves: readonly (readonly [from: string, to: string])[]): void {
  const newFolders: string[] = [];
  let done = 0;
  try {
    for (const [from, to] of moves) {
      const made = mkdirSync(path.dirname(to), { recursive: true });
      if (made) newFolders.push(made);
      renameSync(from, to);
      done++;
    }
  } catch (error) {
    for (const [from, to] of moves.slice(0, done).reverse()) renameSync(to, from);
    newFolders.forEach(tidyAway);
    throw error;
  }
}

/**
 * Writes the results whole or not at all, and overwrites nothing. Earlier ones move to `earlier-n/`,
 * but never for a partial result: that goes to `partial-n/` itself.
 */
export function writeOutput(out: string, grades: Grades, gradebookCsv?: string): Written {
  const old = earlierFiles(out);
  const isPartial = grades.ungraded.length > 0;
  let number = 1;
  const aside = (): string => path.join(out, `${isPartial ? 'partial' : 'earlier'}-${number}`);
  while (existsSync(aside())) number++;
  const folder = old.length > 0 && isPartial ? aside() : out;
  const leaving = isPartial ? [] : old;

  const isTaken = (name: string): boolean =>
    existsSync(path.join(folder, name)) && !leaving.includes(name);
  const files = outputFiles(grades, isTaken, gradebookCsv);
  const names = Object.keys(files);
  if (folder === out) refuseOthersFiles(out, names);

  let scratch: string | undefined;
  try {
    const staged = (scratch = newScratch(out));
    for (const [index, name] of names.entries()) {
      writeFileSync(path.join(staged, String(index)), files[name]);
    }
    moveAll([
      ...leaving.map((name) => [path.join(out, name), path.join(aside(), name)] as const),
      ...names.map((name, at) => [path.join(staged, String(at)), path.join(folder, name)] as const),
    ]);
  } catch (error) {
    throw new UserError(
      `The results could not be written, and any earlier ones are as they were. Is the disk full, or a file open in another program? ${(error as Error).message}`,
    );
  } finally {
    if (scratch) tidyAway(scratch);
  }
  return {
    folder,
    names: names.filter((name) => !name.includes('/')),
    earlier: leaving.length > 0 ? aside() : undefined,
  };
}
