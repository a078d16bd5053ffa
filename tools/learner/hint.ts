import { existsSync } from 'node:fs';
import { readArguments } from '../harness/arguments';
import type { Kata } from '../harness/course/kata';
import { inProject, readText } from '../harness/project';
import { paragraphs, wrap } from '../harness/text';
import { paint } from '../harness/views/terminal';
import { readState, writeState } from '../harness/course/progress';
import { asPlainText, sectionsOf } from '../harness/markdown';
import { currentKata, namedKata } from './current';
import { hasSolution } from './solution';

/** The next hint or, once they have all been given, all of them. */
export function nextHint(kata: Kata): string {
  if (!existsSync(inProject(kata.hintsPath))) {
    return wrap(
      `${kata.hintsPath} is missing. Copy its folder back from a fresh download, or run "git restore katas/${kata.id}/*.md".`,
    );
  }
  const hints = sectionsOf(readText(kata.hintsPath));
  const given = readState('hints.json');
  const before = [...hints.keys(), hints.length].find((count) => count === given[kata.id]) ?? 0;
  const count = Math.min(before + 1, hints.length);
  const isCounted = writeState('hints.json', { ...given, [kata.id]: count });

  const shown = hints.map(({ body }, index) => {
    const heading = paint('bold', `${kata.title}, hint ${index + 1} of ${hints.length}`);
    return `${heading}\n${asPlainText(body)}`;
  });
  const stuck = `.katas/ cannot be written, so the hints cannot advance. Make it writable, or read ${kata.hintsPath}.`;
  if (before < hints.length) return paragraphs(shown[before], !isCounted && wrap(stuck));
  const wayOut =
    hasSolution(kata) && `To see the reference now: npm run solution -- ${kata.number} anyway`;
  return paragraphs(...shown, 'Those are all the hints.', wayOut);
}

export async function run(args: string[]): Promise<void> {
  const { positionals } = readArguments(args, {});
  console.log(nextHint(namedKata(positionals) ?? (await currentKata())));
}
