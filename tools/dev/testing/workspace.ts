// Real folders, for running the commands as their users do.
import {
  mkdirSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { readAnswer } from '../../harness/course/answers';
import { course } from '../../harness/course/course';
import { folders, inProject } from '../../harness/project';
import { writeStarter } from '../../instructor/starter/starter';

const scratch = realpathSync(mkdtempSync(path.join(os.tmpdir(), 'katas-test-')));

export function removeFolders(): void {
  rmSync(scratch, { recursive: true, force: true, maxRetries: 10 });
}

/** A new folder, with a name of the kind that breaks careless tools, and these files in it. */
export function newFolder(files: Record<string, string | Uint8Array> = {}): string {
  const folder = path.join(mkdtempSync(path.join(scratch, 'in-')), 'my katas (1) [é]');
  mkdirSync(folder);
  for (const [name, contents] of Object.entries(files)) write(folder, name, contents);
  return folder;
}

export function write(folder: string, name: string, contents: string | Uint8Array): void {
  mkdirSync(path.dirname(path.join(folder, name)), { recursive: true });
  writeFileSync(path.join(folder, name), contents);
}

export function read(...parts: string[]): string {
  return readFileSync(path.join(...parts), 'utf8');
}

/** Stands in for `npm install`. */
export function lendPackages(folder: string): void {
  symlinkSync(inProject('node_modules'), path.join(folder, 'node_modules'), 'junction');
}

export function newStarter(names: string[], hasSolutions: boolean = true): string {
  const folder = newFolder();
  writeStarter(folder, { katas: names.map(course().require), hasSolutions });
  lendPackages(folder);
  return folder;
}

export const fileOf = (name: string): string => course().require(name).answerPath();
export const solutionOf = (name: string): string =>
  readAnswer(course().require(name), folders.solutions).source ?? '';
export const stubOf = (name: string): string =>
  readAnswer(course().require(name), folders.stubs).source ?? '';
