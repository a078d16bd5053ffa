import { parseArgs } from 'node:util';
import type { Kata } from '../harness/course/kata';
import { readText } from '../harness/project';
import { paint, paragraphs } from '../harness/views/terminal';
import { readState, writeState } from '../harness/course/progress';
import { asPlainText, sectionsOf } from '../harness/markdown';
import { currentKata, namedKata } from './current';
import { hasSolution } from './solution';

/** The next hint or, once they have all been given, all of them. */
export function nextHint(kata: Kata): string {
  const hints = sectionsOf(readText(kata.hintsPath));
  const given = readState('hints.json');
  const before = [...hints.keys(), hints.length].find((count) => count === given[kata.id]) ?? 0;
  const count = Math.min(before + 1, hints.length);
  writeState('hints.json', { ...given, [kata.id]: count });

  const shown = hints.map(({ body }, index) => {
    const heading = paint('bold', `${kata.title}, hint ${index + 1} of ${hints.length}`);
    return `${heading}\n${asPlainText(body)}`;
  });
  if (before < hints.length) return shown[before];
  const wayOut =
    hasSolution(kata) && `To see the reference now: npm run solution -- ${kata.number} --anyway`;
  return paragraphs(...shown, 'Those are all the hints.', wayOut);
}

export async function run(args: string[]): Promise<void> {
  const { positionals } = parseArgs({ args, allowPositionals: true });
  console.log(nextHint(namedKata(positionals) ?? (await currentKata())));
}
