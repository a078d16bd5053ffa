import { readdirSync } from 'node:fs';
import { applyDiff, linesOf } from '../diff';
import { codeBlocksOf, sectionsOf } from '../markdown';
import { folders, inProject, readText } from '../project';
import { UserError } from '../user-error';
import { type Answer, readAnswer } from './answers';
import { bands } from './bands';
import type { Kata } from './kata';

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
  /** The lines that its diffs add, and those on either side of what they only remove. */
  faultLines: number[];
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
    const lines = blocks.reduce(
      (before, { language, code }) =>
        language === 'diff'
          ? applyDiff(before, code, `${page}: "${name}"`)
          : linesOf(code, reference),
      linesOf(reference, reference),
    );
    const source = lines.map(({ text }) => text).join('\n');
    const faultLines = lines.flatMap(({ isFaulty }, index) => (isFaulty ? index + 1 : []));
    return { kata, name, file: kata.answerPath(), source, failsFirst, says, earns, faultLines };
  });
}
