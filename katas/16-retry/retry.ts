// This code is given, and it is right. Write its tests in retry.test.ts.

export interface RetryOptions {
  /** How many times to call the task, at most. */
  attempts: number;
  /** The first wait. */
  baseMs: number;
  /** The longest wait. */
  maxMs: number;
  signal?: AbortSignal;
}

/** Calls `task` until it succeeds, with a growing wait in between. The contract is in README.md. */
export async function retry<T>(task: () => Promise<T>, options: RetryOptions): Promise<T> {
  const { attempts, baseMs, maxMs, signal } = options;
  for (let attempt = 1; ; attempt++) {
    try {
      return await task();
    } catch (error) {
      if (attempt >= attempts) throw error;
    }
    await wait(Math.min(baseMs * 2 ** (attempt - 1), maxMs), signal);
  }
}

// It uses the global setTimeout, since Jest's fake timers miss that of node:timers/promises.
function wait(ms: number, signal?: AbortSignal): Promise<void> {
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const onAbort = (): void => {
      clearTimeout(timer);
      reject(signal?.reason);
    };
    const timer = setTimeout(() => {
      signal?.removeEventListener('abort', onAbort);
      resolve();
    }, ms);
    signal?.addEventListener('abort', onAbort, { once: true });
  });
}
