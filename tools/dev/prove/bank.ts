import { readdirSync } from 'node:fs';
import type { Kata } from '../../harness/course/kata';
import { folders, inProject, readText } from '../../harness/project';
import { type Answer, readAnswer } from '../../harness/course/answers';
import { UserError } from '../../harness/user-error';
import { codeBlocksOf, sectionsOf } from '../../harness/markdown';
import { bands } from './bands';

export interface KnownAnswer extends Answer {
  name: string;
  source: string;
}

export interface Mistake extends KnownAnswer {
  /** The spec that a learner would see fail first. */
  failsFirst: string;
  /** Some words of the message that they would see. */
  says?: string;
  /** The band of its score. */
  earns?: string;
}

/** The right answers in other styles: `solutions/<kata>/styles/*.ts`. */
export function stylesOf(kata: Kata): KnownAnswer[] {
  const folder = `${folders.solutions}/${kata.id}/styles`;
  return readdirSync(inProject(folder)).map((name) => ({
    kata,
    name,
    file: kata.answerPath(),
    source: readText(`${folder}/${name}`),
  }));
}

/** The wrong answers of `mistakes.md`. Each is a whole file, or a diff against the reference. */
export function mistakesOf(kata: Kata): Mistake[] {
  const page = `${folders.solutions}/${kata.id}/mistakes.md`;
  const reference = readAnswer(kata, folders.solutions).source ?? '';
  return sectionsOf(readText(page)).map(({ heading: name, body }) => {
    const failsFirst = /^Fails first: `(.+)`$/m.exec(body)?.[1];
    const says = /^Says: (`+) ?(.+?) ?\1$/m.exec(body)?.[2];
    const earns = /^Earns: (.*)$/m.exec(body)?.[1];
    if (earns !== undefined && !bands.includes(earns)) {
      throw new UserError(`${page}: "${name}" must earn one of: ${bands.join(', ')}.`);
    }
    const blocks = codeBlocksOf(body);
    if (!failsFirst || blocks.length === 0) {
      throw new UserError(`${page}: "${name}" needs a "Fails first:" line and a code block.`);
    }
    const source = blocks.reduce(
      (text, { language, code }) =>
        language === 'diff' ? applyDiff(text, code, `${page}: "${name}"`) : code,
      reference,
    );
    return { kata, name, file: kata.answerPath(), source, failsFirst, says, earns };
  });
}

/** Applies one hunk. Indentation is ignored, and its old lines must stand in exactly one place. */
function applyDiff(text: string, diff: string, where: string): string {
  const hunk = diff.trimEnd().split('\n');
  const without = (sign: string): string[] =>
    hunk.filter((line) => line[0] !== sign).map((line) => line.slice(1));
  const [before, after] = [without('+'), without('-')];
  const lines = text.split('\n');
  const places = [...lines.keys()].filter((at) =>
    before.every((line, offset) => lines[at + offset]?.trim() === line.trim()),
  );
  if (places.length !== 1) {
    throw new UserError(
      `${where}: the diff fits ${places.length} places in the reference, not one.`,
    );
  }
  return lines.toSpliced(places[0], before.length, ...after).join('\n');
}
