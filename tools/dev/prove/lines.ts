import type { Mistake } from '../../harness/course/bank';
import { failedSpecs, type Verdict } from '../../harness/course/verdict';

/** How many mistakes are shown a line, and for how many it is one of those that are at fault. */
export function lineReport(judged: readonly [Mistake, Verdict][], listsMisses: boolean): string {
  const rows = judged.map(([mistake, verdict]) => {
    const shown =
      failedSpecs(verdict)
        .at(0)
        ?.failure?.lines.map(({ number }) => number) ?? [];
    return { mistake, shown, isHit: shown.some((line) => mistake.faultLines.includes(line)) };
  });
  const misses = rows
    .filter(({ isHit }) => listsMisses && !isHit)
    .map(
      ({ mistake: { kata, name, faultLines }, shown }) =>
        `${kata.title}: "${name}" is shown [${shown.join()}], and its fault is at [${faultLines.join()}].\n`,
    );
  const count = (holds: (row: (typeof rows)[number]) => boolean): number =>
    rows.filter(holds).length;
  return (
    `${misses.join('')}Of ${rows.length} mistakes, ${count(({ shown }) => shown.length > 0)} are shown a line, ` +
    `and ${count(({ isHit }) => isHit)} a line of their fault.`
  );
}
