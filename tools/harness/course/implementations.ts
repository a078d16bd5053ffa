import { applyDiff, linesOf } from '../diff';
import { codeBlocksOf, sectionsOf } from '../markdown';
import { filesIn, folders, readText } from '../project';
import { UserError } from '../user-error';
import type { Kata } from './kata';

/** A way of writing tests that hides a bug. It picks the line to show, and decides no verdict. */
export interface Habit {
  /** Pieces of text, any of which gives it away. */
  signs: string[];
  advice: string;
}

/** Code that the tests of a test kata are run on. */
export interface Implementation {
  name: string;
  source: string;
  /** How a right one differs from the given code, or what a bug does wrong. */
  description: string;
  habit?: Habit;
}

export interface Bug extends Implementation {
  /** What a test could do to show it. */
  scenario: string;
  diffs: string[];
}

const oneLine = (text: string): string => text.trim().replace(/\s+/g, ' ');

/** The pristine given code, whatever the learner has done to the copy in katas/. */
export function givenCodeOf(kata: Kata): Implementation {
  return {
    name: 'the given code',
    source: readText(kata.codePath(folders.stubs)),
    description: '',
  };
}

export function otherRightCodeOf(kata: Kata): Implementation[] {
  const files = filesIn(kata.implementationsPath).filter((file) => file.endsWith('.ts'));
  return files.map((file) => {
    const source = readText(file);
    const [comment] = /^(\/\/.*\n)+/.exec(source) ?? [];
    if (!comment) throw new UserError(`${file} must open with a comment on how it differs.`);
    return { name: file, source, description: oneLine(comment.replace(/^\/\//gm, '')) };
  });
}

/** Reads what follows "If a test has": signs in backticks, a colon, and the advice. */
function habitOf(text: string): Habit {
  const [signs, ...advice] = oneLine(text).split('`: ');
  return {
    signs: signs.split('`').filter((_, index) => index % 2 === 1),
    advice: advice.join('`: '),
  };
}

/** The planted bugs, in order. Each is the given code with the diffs of its section applied. */
export function bugsOf(kata: Kata): Bug[] {
  const page = `${kata.implementationsPath}/bugs.md`;
  const given = givenCodeOf(kata).source;
  return sectionsOf(readText(page)).map(({ heading, body }, index) => {
    const where = `${page}: "${heading}"`;
    const blocks = codeBlocksOf(body);
    const [lead, habit] = blocks.at(0)?.lead.split(/^If a test has/m) ?? [''];
    const [description, scenario] = lead.split(/^To show it:/m);
    if (heading !== `Bug ${index + 1}` || !description || !scenario) {
      throw new UserError(
        `${where} must be named "Bug ${index + 1}", and hold what it does wrong, a paragraph ` +
          'that starts with "To show it:", and a diff.',
      );
    }
    const diffs = blocks.map(({ code }) => code);
    const lines = diffs.reduce(
      (before, diff) => applyDiff(before, diff, where),
      linesOf(given, given),
    );
    return {
      name: heading.toLowerCase(),
      source: lines.map(({ text }) => text).join('\n'),
      description: oneLine(description),
      scenario: oneLine(scenario),
      habit: habit ? habitOf(habit) : undefined,
      diffs,
    };
  });
}
