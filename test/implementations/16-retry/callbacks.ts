// It is written with callbacks, so the next attempt starts inside the timer, some microtasks sooner.
import type { RetryOptions } from 'katas/16-retry/retry';

export function retry<T>(task: () => Promise<T>, options: RetryOptions): Promise<T> {
  const { attempts, baseMs, maxMs, signal } = options;
  return new Promise((resolve, reject) => {
    let timer: NodeJS.Timeout | undefined;

    function onAbort(): void {
      clearTimeout(timer);
      reject(signal?.reason);
    }

    function attempt(left: number, ms: number): void {
      signal?.removeEventListener('abort', onAbort);
      new Promise<T>((adopt) => adopt(task())).then(resolve, (error: unknown) => {
        if (left <= 1) return reject(error);
        if (signal?.aborted) return onAbort();
        signal?.addEventListener('abort', onAbort, { once: true });
        timer = setTimeout(attempt, Math.min(ms, maxMs), left - 1, ms * 2);
      });
    }

    attempt(attempts, baseMs);
  });
}
