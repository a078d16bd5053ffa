// It waits with setInterval, which it clears at the first tick, and never calls setTimeout.
import type { RetryOptions } from 'katas/16-retry/retry';

function wait(ms: number, signal?: AbortSignal): Promise<void> {
  signal?.throwIfAborted();
  return new Promise((resolve, reject) => {
    const end = (): void => {
      clearInterval(interval);
      signal?.removeEventListener('abort', end);
      if (signal?.aborted) reject(signal.reason);
      else resolve();
    };
    const interval = setInterval(end, ms);
    signal?.addEventListener('abort', end);
  });
}

export async function retry<T>(task: () => Promise<T>, options: RetryOptions): Promise<T> {
  const { attempts, baseMs, maxMs, signal } = options;
  for (let left = attempts, ms = baseMs; left > 1; left--, ms *= 2) {
    try {
      return await task();
    } catch {
      await wait(Math.min(ms, maxMs), signal);
    }
  }
  return task();
}
