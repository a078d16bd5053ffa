// It passes each result through more promises, so everything comes many microtasks later. Flush
// them with await jest.advanceTimersByTimeAsync(0), however many there are.
import type { RetryOptions } from 'katas/16-retry/retry';

/** Stands for the logging and metrics that real code wraps round a call. */
async function throughLayers<T>(work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } finally {
    for (let layer = 0; layer < 120; layer++) await Promise.resolve();
  }
}

async function wait(ms: number, signal?: AbortSignal): Promise<void> {
  signal?.throwIfAborted();
  let wake = (): void => {};
  const woken = new Promise<void>((resolve) => (wake = resolve));
  const timer = setTimeout(wake, ms);
  signal?.addEventListener('abort', wake);
  await throughLayers(() => woken);
  clearTimeout(timer);
  signal?.removeEventListener('abort', wake);
  signal?.throwIfAborted();
}

export async function retry<T>(task: () => Promise<T>, options: RetryOptions): Promise<T> {
  const { attempts, baseMs, maxMs, signal } = options;
  try {
    return await throughLayers(task);
  } catch (error) {
    if (attempts <= 1) throw error;
    await wait(Math.min(baseMs, maxMs), signal);
    return retry(task, { ...options, attempts: attempts - 1, baseMs: baseMs * 2 });
  }
}
