import { existsSync } from 'node:fs';
import { readArguments } from '../harness/arguments';
import { isUntouched } from '../harness/course/answers';
import { groupFor, type HintGroup, hintGroupsOf } from '../harness/course/hints';
import type { Kata } from '../harness/course/kata';
import { partOf, stepOf } from '../harness/course/steps';
import { failedSpecs, type Verdict } from '../harness/course/verdict';
import { asPlainText } from '../harness/markdown';
import { inProject } from '../harness/project';
import { readState, writeState } from '../harness/state';
import { paragraphs, wrap } from '../harness/text';
import { paint } from '../harness/views/terminal';
import { hintsForBug } from './bug-hints';
import { currentKata, namedKata, verdictNow } from './current';
import { hasSolution } from './solution';

function textsOf(kata: Kata, { step, part, hints }: HintGroup): string[] {
  const topic = ` for step ${step}, ${kata.steps[step - 1]}${part ? ` (${part})` : ''}`;
  return hints.map((body, index) => {
    const heading = paint('bold', `${kata.title}, hint ${index + 1} of ${hints.length}${topic}`);
    return `${heading}\n${asPlainText(body)}`;
  });
}

/** The next hint for the step that is failing or, once they have all been given, all of them. */
export function nextHint(kata: Kata, verdict: Verdict | undefined): string {
  if (!existsSync(inProject(kata.hintsPath))) {
    return wrap(
      `${kata.hintsPath} is missing. Copy its folder back from a fresh download, or run "git restore katas/${kata.id}/*.md".`,
    );
  }
  const groups = hintGroupsOf(kata);
  if (groups.length === 0) return `${kata.hintsPath} holds no hints.`;
  if (verdict?.status === 'passed') {
    const all = groups.flatMap((group) => textsOf(kata, group));
    return paragraphs(`${kata.title} is green, so here are all its hints.`, ...all);
  }
  const { name, failure } = (verdict && failedSpecs(verdict).at(0)) ?? {};
  const group = (name && groupFor(groups, stepOf(kata, name), partOf(kata, name))) || groups[0];
  const bug = failure?.bug;
  const hints = bug ? hintsForBug(kata, bug, group.hints) : group.hints;
  const shown = textsOf(kata, { ...group, hints });

  // The first group is counted under the kata's id, which is the key that version 1 stored.
  const key =
    group === groups[0] ? kata.id : [kata.id, group.step, group.part ?? bug].join(' ').trim();
  const given = readState('hints.json');
  const before = Number.isInteger(given[key]) ? Math.max(0, given[key] as number) : 0;
  if (before >= shown.length) {
    return paragraphs(
      ...shown,
      'Those are all the hints for this step.',
      hasSolution(kata) && `To see the reference now: npm run solution -- ${kata.number} anyway`,
    );
  }
  const isCounted = writeState('hints.json', { ...given, [key]: before + 1 });
  const stuck = `.katas/ cannot be written, so the hints cannot advance. Make it writable, or read ${kata.hintsPath}.`;
  return paragraphs(shown[before], !isCounted && wrap(stuck));
}

export async function run(args: string[]): Promise<void> {
  const { positionals } = readArguments(args, {});
  const kata = namedKata(positionals) ?? (await currentKata());
  // Hints for a stub start at the top, unless its first step is done already.
  const isAtTheTop = kata.kind === 'build' && isUntouched(kata);
  console.log(nextHint(kata, isAtTheTop ? undefined : await verdictNow(kata)));
}
