import { answerLimits } from '../limits';
import type { Attempt } from './attempt';
import { cpuMs, realClearInterval, realInterval } from './real';
import { Fault } from './results';

const lookEveryMs = 10;
/** Quiet checks in a row before a spec counts as stalled. By then any message has arrived. */
const looksAtRest = 3;

const keptBusy =
  'Your code kept busy for seconds on end, so it was stopped. Does it repeat or retry something ' +
  'without end, or make one call on a worker that never returns?';

const stalled =
  'The spec is waiting for a promise that never settles: nothing is left that could settle it. ' +
  'Is there a path on which nothing resolves or rejects it, or does it wait longer than it should?';

/** How many things of each kind could still wake this process. */
function activeResources(): Map<string, number> {
  const counts = new Map<string, number>();
  for (const kind of process.getActiveResourcesInfo()) {
    counts.set(kind, (counts.get(kind) ?? 0) + 1);
  }
  return counts;
}

/** A spec or a hook. Jest hands `done` to one that asks for it. */
export type SpecFunction = (done?: (error?: unknown) => void) => unknown;

export interface SpecWatch {
  run(spec: SpecFunction): Promise<void>;
  end(): void;
}

/**
 * Takes the place of Jest's timeout, which counts wall time. It ends a spec that uses too much CPU
 * time, or that waits when nothing could wake it.
 */
export function watchSpec(attempt: Attempt, onLook?: () => void): SpecWatch {
  const cpuLimit = cpuMs() + answerLimits.specCpuMs * attempt.share * attempt.depth;
  let before: Map<string, number> | undefined;
  let giveUp: (fault: Fault) => void;
  let [activity, quietLooks] = [0, 0];

  const isAtRest = (): boolean =>
    before !== undefined &&
    !attempt.playing &&
    attempt.activity === activity &&
    [...activeResources()].every(([kind, count]) => count <= (before?.get(kind) ?? 0));

  const looking = realInterval(() => {
    onLook?.();
    if (cpuMs() > cpuLimit) attempt.fail(new Fault(keptBusy, 'runaway'));
    quietLooks = isAtRest() ? quietLooks + 1 : 0;
    activity = attempt.activity;
    if (quietLooks === looksAtRest) {
      attempt.badEnding ??= 'stalled';
      giveUp(Object.assign(new Fault(stalled), { where: 'the hold-up' }));
    }
  }, lookEveryMs);

  const run = (spec: SpecFunction): Promise<void> =>
    new Promise<void>((resolve, reject) => {
      before = activeResources();
      giveUp = reject;
      if (spec.length > 0) spec((error) => (error ? reject(error) : resolve()));
      else Promise.resolve(spec()).then(() => resolve(), reject);
    }).catch((error: unknown) => {
      attempt.badEnding ??= 'threw';
      throw error;
    });
  return { run, end: () => realClearInterval(looking) };
}
