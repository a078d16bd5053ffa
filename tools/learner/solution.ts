import { existsSync } from 'node:fs';
import { readArguments } from '../harness/arguments';
import { findAnswerFile, lastSavedKata } from '../harness/course/answers';
import type { Kata } from '../harness/course/kata';
import { asPlainText } from '../harness/markdown';
import { filesIn, folders, inProject, readText } from '../harness/project';
import { paragraphs, plural } from '../harness/text';
import { UserError } from '../harness/user-error';
import { paint } from '../harness/views/terminal';
import { isGreen, namedKata } from './current';

export const noSolutions = 'This starter was made without solutions. Ask your instructor for them.';

const options = { anyway: { type: 'boolean' }, styles: { type: 'boolean' } } as const;

export function hasSolution(kata: Kata): boolean {
  return findAnswerFile(kata, folders.solutions) !== undefined;
}

export function solutionText(kata: Kata): string {
  const file = kata.answerPath(folders.solutions);
  const walkthrough = readText(`${folders.solutions}/${kata.id}/walkthrough.md`);
  return paragraphs(paint('bold', file), readText(file).trimEnd(), asPlainText(walkthrough));
}

/** The other right answers, one to a text. */
export function styleTexts(kata: Kata): string[] {
  const folder = `${folders.solutions}/${kata.id}/styles`;
  const files = existsSync(inProject(folder)) ? filesIn(folder) : [];
  return files.map((file, index) =>
    paragraphs(
      paint('bold', `Style ${index + 1} of ${files.length}: ${file}`),
      readText(file).trimEnd(),
    ),
  );
}

export async function run(args: string[]): Promise<void> {
  const { values, positionals } = readArguments(args, options);
  // As a plain word, an option reaches this command even where the shell drops the "--" before it.
  const isAsked = (word: keyof typeof options): boolean =>
    values[word] || positionals.includes(word);
  const names = positionals.filter((word) => !Object.hasOwn(options, word));
  const isAnyway = isAsked('anyway');
  const kata = namedKata(names) ?? lastSavedKata();
  if (!hasSolution(kata)) throw new UserError(noSolutions);
  if (!isAnyway && !(await isGreen(kata))) {
    throw new UserError(
      `${kata.title} is not green yet.\n` +
        `  For a nudge:        npm run hint -- ${kata.number}\n` +
        `  To see it anyway:   npm run solution -- ${kata.number} anyway`,
    );
  }
  const styles = styleTexts(kata);
  if (isAsked('styles')) {
    return console.log(paragraphs(...styles) || `${kata.title} has no other styles.`);
  }
  const command = `npm run solution -- ${kata.number} styles${isAnyway ? ' anyway' : ''}`;
  const offer = `To see ${plural(styles.length, 'other right style')}: ${command}`;
  console.log(paragraphs(solutionText(kata), styles.length > 0 && offer));
}
