// Pauses before each step that it guards, and checks after the pause.
import { setTimeout as sleep } from 'node:timers/promises';

export interface Job<R, T> {
  readonly disposed: boolean;
  open(signal: AbortSignal): Promise<R>;
  prepare(resource: R, signal: AbortSignal): Promise<void>;
  execute(resource: R, signal: AbortSignal): Promise<T>;
  commit(result: T): void;
  close(resource: R): Promise<void>;
}

export class DisposedError extends Error {
  override name = 'DisposedError';
}

export async function runPipeline<R, T>(job: Job<R, T>, signal: AbortSignal): Promise<T> {
  async function paced<V>(step: () => V | Promise<V>): Promise<V> {
    await sleep(25);
    signal.throwIfAborted();
    if (job.disposed) throw new DisposedError();
    return step();
  }

  const resource = await paced(() => job.open(signal));
  try {
    await paced(() => job.prepare(resource, signal));
    const result = await paced(() => job.execute(resource, signal));
    await paced(() => job.commit(result));
    return result;
  } finally {
    await job.close(resource);
  }
}
