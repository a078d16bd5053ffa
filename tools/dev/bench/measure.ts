import type { Finished } from '../testing/processes';

function median(values: readonly number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

export async function timed(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** A run that failed has no time worth reporting. */
export async function succeeds(run: Promise<Finished>): Promise<void> {
  const { code, output } = await run;
  if (code !== 0) throw new Error(`A benchmarked command failed:\n${output}`);
}

/** Takes turns between the contenders, after a round of warm-up. Gives each one's times. */
export async function race(
  rounds: number,
  ...contenders: (() => Promise<number>)[]
): Promise<number[][]> {
  const times = contenders.map((): number[] => []);
  for (let round = 0; round <= rounds; round++) {
    for (const [index, contender] of contenders.entries()) {
      const ms = await contender();
      if (round > 0) times[index].push(ms);
    }
  }
  return times;
}

export function ms(times: readonly number[]): string {
  return `${median(times).toFixed(0)} ms`;
}

/** The median of the ratios, round by round. */
export function ratio(over: readonly number[], under: readonly number[]): string {
  return `${median(over.map((time, round) => time / under[round])).toFixed(2)}x`;
}

export function printRow(...cells: string[]): void {
  console.log(`| ${cells.join(' | ')} |`);
}
