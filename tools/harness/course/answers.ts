import { existsSync, readdirSync, statSync } from 'node:fs';
import path from 'node:path';
import { answerLimits } from '../limits';
import { folders, inProject, readText } from '../project';
import { fingerprint } from '../referee/compile';
import { course } from './course';
import type { Kata } from './kata';

/** Somebody's code for one kata. */
export interface Answer {
  kata: Kata;
  /** The name to show in messages. */
  file: string;
  /** Undefined when the file is missing. */
  source: string | undefined;
}

/** Letter case is ignored, so that Linux finds the same file as macOS and Windows. */
export function findAnswerFile(kata: Kata, folder: string): string | undefined {
  const file = inProject(kata.answerPath(folder));
  if (existsSync(file)) return file;
  const { dir, base } = path.parse(file);
  const name = existsSync(dir) && readdirSync(dir).find((entry) => entry.toLowerCase() === base);
  return name ? path.join(dir, name) : undefined;
}

export function readAnswer(kata: Kata, folder: string = folders.learner): Answer {
  const found = findAnswerFile(kata, folder);
  return { kata, file: kata.answerPath(folder), source: found && readText(found) };
}

/** The folder that Jest judges: `npm run test:solutions` sets the variable. */
export function folderUnderTest(): string {
  return process.env.KATAS_ANSWERS ?? folders.learner;
}

const fingerprints = new Map<string, string | undefined>();

/** Grading compares each answer with the stub, and later with the reference. */
function fingerprintOf(source: string): string | undefined {
  if (fingerprints.size > answerLimits.fingerprints) fingerprints.clear();
  if (!fingerprints.has(source)) fingerprints.set(source, fingerprint(source));
  return fingerprints.get(source);
}

/** True if the answer is the one in `folder`, apart from comments and white space. */
export function isCopyOf({ kata, source }: Answer, folder: string): boolean {
  const original = readAnswer(kata, folder).source;
  if (source === undefined || original === undefined) return false;
  return source === original || fingerprintOf(source) === fingerprintOf(original);
}

export function isUntouched(kata: Kata): boolean {
  return isCopyOf(readAnswer(kata), folders.stubs);
}

/** The started kata that was saved last, or else the first kata. A missing file counts as newest. */
export function lastSavedKata(): Kata {
  const savedAt = (kata: Kata): number => {
    const file = findAnswerFile(kata, folders.learner);
    return file ? statSync(file).mtimeMs : Infinity;
  };
  const { katas } = course();
  const newestFirst = katas.toSorted((a, b) => savedAt(b) - savedAt(a) || 0);
  return newestFirst.find((kata) => !isUntouched(kata)) ?? katas[0];
}
