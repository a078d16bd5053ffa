import {
  existsSync,
  mkdirSync,
  readdirSync,
  renameSync,
  rmdirSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import path from 'node:path';
import { findAnswerFile } from '../../harness/course/answers';
import { course } from '../../harness/course/course';
import type { Kata } from '../../harness/course/kata';
import { folders, projectVersion } from '../../harness/project';
import { UserError } from '../../harness/user-error';
import type { Files } from './files';
import { readRecord, recordFile, recordText, type StarterRecord } from './record';
import { starterFiles, stubsFor } from './starter';
import { type Plan, planUpdate } from './update-plan';
import { reportOn } from './update-report';

interface UpdateOptions {
  /** Katas to add. If there are any, `hasSolutions` speaks of them alone. */
  katas?: readonly Kata[];
  /** Undefined leaves each kata with or without its solution, as it is. */
  hasSolutions?: boolean;
}

/** Brings a starter up to date, and returns what to tell the user. */
export function updateStarter(folder: string, options: UpdateOptions = {}): string {
  const before = readRecord(folder);
  if (before.version.localeCompare(projectVersion(), 'en', { numeric: true }) > 0) {
    throw new UserError(
      `That starter is of version ${before.version}, and this is only ${projectVersion()}. Nothing was changed.`,
    );
  }
  const katas = course().choose([...before.katas, ...(options.katas ?? []).map(({ id }) => id)]);
  const solved = katas.filter((kata) => {
    const isMeant = options.katas?.includes(kata) ?? true;
    return (isMeant ? options.hasSolutions : undefined) ?? before.solutions.includes(kata.id);
  });
  const plan = planUpdate(folder, before.files, filesFor(katas, solved));
  const unstarted = katas.filter(
    (kata) => !findAnswerFile(kata, path.join(folder, folders.learner)),
  );
  plan.writes = { ...plan.writes, ...stubsFor(unstarted) };

  const after: StarterRecord = {
    version: projectVersion(),
    katas: katas.map(({ id }) => id),
    solutions: solved.map(({ id }) => id),
    files: {},
  };
  const report = reportOn(folder, before, after, plan);
  carryOut(folder, before, after, plan);
  return report;
}

function filesFor(katas: readonly Kata[], solved: readonly Kata[]): Files {
  const withheld = katas.filter((kata) => !solved.includes(kata));
  const files = Object.entries(starterFiles({ katas, hasSolutions: solved.length > 0 }));
  return Object.fromEntries(
    files.filter(
      ([file]) => !withheld.some(({ id }) => file.startsWith(`${folders.solutions}/${id}/`)),
    ),
  );
}

/** The order lets a run that is cut short at any point be run again. */
function carryOut(folder: string, before: StarterRecord, after: StarterRecord, plan: Plan): void {
  const write = (name: string, contents: Buffer | string): void => {
    // A rename is all or nothing, so no file is ever half written.
    const [file, draft] = [path.join(folder, name), path.join(folder, `${recordFile}.draft`)];
    mkdirSync(path.dirname(file), { recursive: true });
    writeFileSync(draft, contents);
    renameSync(draft, file);
  };
  const meanwhile = { ...before.files };
  for (const [file, digest] of Object.entries(plan.digests)) {
    const earlier = before.files[file] ?? [];
    // The first place is kept for a run that finished, so a new file's is held by a blank.
    meanwhile[file] = [...new Set([earlier[0] ?? '', ...earlier, digest])];
    after.files[file] = [...new Set([digest, ...earlier])].filter(Boolean);
  }

  write(recordFile, recordText({ ...after, files: meanwhile }));
  for (const [file, contents] of Object.entries(plan.backups)) write(file, contents);
  for (const file of plan.removals) remove(folder, file);
  for (const [file, contents] of Object.entries(plan.writes)) write(file, contents);
  write(recordFile, recordText(after));
}

/** Takes with it the folders that it leaves empty. */
function remove(folder: string, file: string): void {
  rmSync(path.join(folder, file), { force: true });
  for (let parent = path.dirname(file); parent !== '.'; parent = path.dirname(parent)) {
    const place = path.join(folder, parent);
    if (existsSync(place) && readdirSync(place).length === 0) rmdirSync(place);
  }
}
