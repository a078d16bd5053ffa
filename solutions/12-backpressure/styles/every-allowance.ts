import { setTimeout as sleep } from 'node:timers/promises';

export interface Clock {
  now(): number;
}

export interface Limits {
  maxRunning: number;
  maxWaiting: number;
}

export interface Report<T> {
  value: T;
  waitMs: number;
  runMs: number;
}

export type Submit = <T>(job: () => Promise<T>) => Promise<Report<T>>;

export class QueueFullError extends Error {
  override name = 'QueueFullError';
}

// It takes all that the contract allows: a wait of 0, an early reading and a late outcome.
export function createQueue({ maxRunning, maxWaiting }: Limits, clock: Clock): Submit {
  const waiting: (() => void)[] = [];
  let running = 0;

  async function waitForSlot(): Promise<number> {
    const submittedAt = clock.now();
    await new Promise<void>((wake) => waiting.push(wake));
    return clock.now() - submittedAt;
  }

  return async (job) => {
    if (running + waiting.length === maxRunning + maxWaiting) throw new QueueFullError();
    let waitMs = 0;
    if (running < maxRunning) running++;
    else waitMs = await waitForSlot();

    const startedAt = clock.now();
    try {
      const value = await Promise.resolve().then(job);
      return { value, waitMs, runMs: clock.now() - startedAt };
    } finally {
      if (waiting.length === 0) running--;
      waiting.shift()?.();
      await sleep(0);
    }
  };
}
