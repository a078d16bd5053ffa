import type { Timers } from './timers';

interface Options {
  signal?: AbortSignal;
  ref?: boolean;
}

function abortError(signal: AbortSignal): Error {
  const error = new Error('The operation was aborted', { cause: signal.reason });
  return Object.assign(error, { name: 'AbortError', code: 'ABORT_ERR' });
}

/** `node:timers/promises` on the learner's timers. Jest's fake timers miss Node's own. */
export function promiseTimers(
  timers: Timers,
  Promise: PromiseConstructor,
): Record<string, unknown> {
  function wait<T>(
    kind: 'timeout' | 'immediate',
    ms: unknown,
    value: T,
    options?: Options,
  ): Promise<T> {
    const signal = options?.signal;
    return new Promise((resolve, reject) => {
      if (signal?.aborted) throw abortError(signal);
      const onAbort = (): void => {
        timers.clear(timer);
        reject(abortError(signal as AbortSignal));
      };
      const onTime = (): void => {
        signal?.removeEventListener('abort', onAbort);
        resolve(value);
      };
      const timer = timers.set(kind, onTime, ms);
      if (options?.ref === false) timer.unref();
      signal?.addEventListener('abort', onAbort, { once: true });
    });
  }

  return {
    setTimeout: (ms: number, value: unknown, options?: Options) =>
      wait('timeout', ms, value, options),
    setImmediate: (value: unknown, options?: Options) => wait('immediate', 0, value, options),
    async *setInterval(ms: number, value: unknown, options?: Options) {
      for (;;) yield wait('timeout', ms, value, options);
    },
    scheduler: {
      wait: (ms: number, options?: Options) => wait('timeout', ms, undefined, options),
      yield: () => wait('immediate', 0, undefined),
    },
  };
}
