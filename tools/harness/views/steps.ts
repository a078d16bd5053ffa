import type { Kata } from '../course/kata';
import type { PartScore, Score } from '../course/score';
import { isDone, type Step, stepsOf } from '../course/steps';
import type { Verdict } from '../course/verdict';
import { paint } from './terminal';

/** None unless the work has begun and every spec was run: a step could look done that is not. */
function stepsToShow(kata: Kata, { status, specs, skipped }: Verdict): Step[] {
  const isTelling = skipped === 0 && status !== 'not-started';
  return isTelling ? stepsOf(kata, specs) : [];
}

/** As in `✓ 1 the pool   ✗ 2 failures (3 to go)   · 3 fine print`. */
export function stepBar(kata: Kata, verdict: Verdict): string {
  const steps = stepsToShow(kata, verdict);
  const current = steps.find((step) => !isDone(step));
  const cells = steps.map((step) => {
    const name = `${step.number} ${step.title}`;
    if (step === current) return `✗ ${name} (${step.specs.length - step.passed} to go)`;
    return isDone(step) ? paint('green', `✓ ${name}`) : paint('dim', `· ${name}`);
  });
  return cells.join('   ');
}

/** As in `step 1 of 3 done`, on the way from the first step to the last. */
export function stepsDone(kata: Kata, verdict: Verdict): string {
  const steps = stepsToShow(kata, verdict);
  const done = steps.findIndex((step) => !isDone(step));
  return done > 0 ? paint('green', `step ${done} of ${steps.length} done`) : '';
}

export const rounded = (points: number): number => Number(points.toFixed(2));

export function pointsText({ points, maxPoints }: Pick<Score, 'points' | 'maxPoints'>): string {
  return `${rounded(points)}/${rounded(maxPoints)} points`;
}

function partLines(part: PartScore): string[] {
  const lines = [
    ...part.steps.map((step) => {
      const name = `step ${step.number}, ${step.title}`;
      return `${name}: ${step.passed}/${step.specs.length} specs, ${pointsText(step)}`;
    }),
    ...part.cuts.map(({ factor, reason }) => `× ${rounded(factor)}, since ${reason}`),
  ];
  if (part.title === undefined) return lines;
  return [`${part.title}: ${pointsText(part)}`, ...lines.map((line) => `  ${line}`)];
}

/** The sum worked out, as lines of plain text. */
export function workingOut(score: Score): string {
  return [...score.parts.flatMap(partLines), `= ${pointsText(score)}`].join('\n');
}
