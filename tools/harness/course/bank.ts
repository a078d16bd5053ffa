import { readdirSync } from 'node:fs';
import { bands } from './bands';
import type { Kata } from './kata';
import { folders, inProject, readText } from '../project';
import { type Answer, readAnswer } from './answers';
import { UserError } from '../user-error';
import { codeBlocksOf, sectionsOf } from '../markdown';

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

interface MarkedLine {
  text: string;
  isFaulty: boolean;
}

function linesOf(code: string, reference: string): MarkedLine[] {
  return code.split('\n').map((text) => ({ text, isFaulty: !reference.includes(text.trim()) }));
}

/** Applies one hunk. Indentation is ignored, and its old lines must stand in exactly one place. */
function applyDiff(lines: MarkedLine[], diff: string, where: string): MarkedLine[] {
  const hunk = diff.trimEnd().split('\n');
  const before = hunk.filter((line) => line[0] !== '+').map((line) => line.slice(1));
  const places = [...lines.keys()].filter((at) =>
    before.every((line, offset) => lines[at + offset]?.text.trim() === line.trim()),
  );
  if (places.length !== 1) {
    throw new UserError(
      `${where}: the diff fits ${places.length} places in the reference, not one.`,
    );
  }
  const after = hunk
    .filter((line) => line[0] !== '-')
    .map((line) => ({ text: line.slice(1), isFaulty: line[0] === '+' }));
  const result = lines.toSpliced(places[0], before.length, ...after);
  if (after.some(({ isFaulty }) => isFaulty)) return result;
  const gap = places[0] + hunk.findIndex((line) => line[0] === '-');
  return result.map((line, at) =>
    at === gap - 1 || at === gap ? { ...line, isFaulty: true } : line,
  );
}
