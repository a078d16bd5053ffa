import {
  constants,
  copyFileSync,
  existsSync,
  mkdirSync,
  readFileSync,
  writeFileSync,
} from 'node:fs';
import path from 'node:path';
import { readArguments } from '../harness/arguments';
import { findAnswerFile, readAnswer } from '../harness/course/answers';
import type { Kata } from '../harness/course/kata';
import { folders, inProject, readText } from '../harness/project';
import { currentKata, namedKata } from './current';

/** Copies the file to the first free name, byte for byte, and returns that name. */
function backUp(kata: Kata, file: string): string {
  mkdirSync(inProject('backups'), { recursive: true });
  for (let number = 1; ; number++) {
    const backup = `backups/${kata.id}.${number}.ts`;
    try {
      copyFileSync(file, inProject(backup), constants.COPYFILE_EXCL);
      return backup;
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'EEXIST') throw error;
    }
  }
}

/** A learner may have broken the given code, to see their tests fail. */
function restoreGivenCode(kata: Kata): void {
  const [file, pristine] = [inProject(kata.codePath()), inProject(kata.codePath(folders.stubs))];
  if (existsSync(file)) {
    if (readText(file) === readText(pristine)) return;
    console.log(`Your version of ${kata.codePath()} is kept in ${backUp(kata, file)}`);
  }
  mkdirSync(path.dirname(file), { recursive: true });
  writeFileSync(file, readFileSync(pristine));
  console.log(`${kata.codePath()} is the given code again.`);
}

export async function run(args: string[]): Promise<void> {
  const { positionals } = readArguments(args, {});
  const kata = namedKata(positionals) ?? (await currentKata());
  if (kata.kind === 'test') restoreGivenCode(kata);
  if (readAnswer(kata).source === readAnswer(kata, folders.stubs).source) {
    return console.log(`${kata.answerPath()} is already the stub.`);
  }
  const existing = findAnswerFile(kata, folders.learner);
  if (existing) console.log(`Your version is kept in ${backUp(kata, existing)}`);
  const file = existing ?? inProject(kata.answerPath());
  mkdirSync(path.dirname(file), { recursive: true });
  writeFileSync(file, readFileSync(inProject(kata.answerPath(folders.stubs))));
  console.log(`${kata.answerPath()} is the stub again.`);
}
