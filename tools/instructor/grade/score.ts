import { countPassed, failedSpecs, type Verdict } from '../../harness/course/verdict';

/** What is left of the score when a ★ spec fails. Even all the other specs then earn under half. */
export const missedPointShare = 0.45;

export function missesThePoint(verdict: Verdict): boolean {
  return failedSpecs(verdict).some(({ name }) => name.includes('★'));
}

/** Every spec is worth the same. Rounded down, so that only a green kata has full points. */
export function scoreOf(verdict: Verdict, points: number): number {
  if (verdict.status === 'passed') return points;
  const share =
    (countPassed(verdict) / verdict.specs.length) *
    (missesThePoint(verdict) ? missedPointShare : 1);
  return Math.floor(points * share * 100 + 1e-9) / 100;
}

export function sumOf(scores: readonly number[]): number {
  return Math.round(scores.reduce((sum, score) => sum + score, 0) * 100) / 100;
}
