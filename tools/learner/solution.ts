import { readArguments } from '../harness/arguments';
import { course } from '../harness/course/course';
import type { Kata } from '../harness/course/kata';
import { folders, readText } from '../harness/project';
import { findAnswerFile, lastSavedKata } from '../harness/course/answers';
import { paragraphs } from '../harness/text';
import { paint } from '../harness/views/terminal';
import { UserError } from '../harness/user-error';
import { asPlainText } from '../harness/markdown';
import { isGreen, namedKata } from './current';

const noSolutions = 'This starter was made without solutions. Ask your instructor for them.';

export function hasSolution(kata: Kata): boolean {
  return findAnswerFile(kata, folders.solutions) !== undefined;
}

export function solutionText(kata: Kata): string {
  if (!hasSolution(kata)) return noSolutions;
  const file = kata.answerPath(folders.solutions);
  const walkthrough = readText(`${folders.solutions}/${kata.id}/walkthrough.md`);
  return paragraphs(paint('bold', file), readText(file).trimEnd(), asPlainText(walkthrough));
}

export async function run(args: string[]): Promise<void> {
  const { values, positionals } = readArguments(args, { anyway: { type: 'boolean' } });
  // As a plain word it reaches this command even where the shell drops the "--" before it.
  const names = positionals.filter((word) => word !== 'anyway');
  const isAnyway = values.anyway || names.length < positionals.length;
  const kata = namedKata(names) ?? lastSavedKata() ?? course().katas[0];
  if (!hasSolution(kata)) throw new UserError(noSolutions);
  if (!isAnyway && !(await isGreen(kata))) {
    throw new UserError(
      `${kata.title} is not green yet.\n` +
        `  For a nudge:        npm run hint -- ${kata.number}\n` +
        `  To see it anyway:   npm run solution -- ${kata.number} anyway`,
    );
  }
  console.log(solutionText(kata));
}
