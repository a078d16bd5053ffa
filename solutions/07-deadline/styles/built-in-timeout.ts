export interface DeadlineOptions<T> {
  /** How long the work may take. */
  ms: number;
  /** The caller's own way to cancel. */
  signal: AbortSignal;
  /** Frees a value that the caller will never get. */
  release: (value: T) => void;
}

export async function withDeadline<T>(
  work: (signal: AbortSignal) => Promise<T>,
  { ms, signal, release }: DeadlineOptions<T>,
): Promise<T> {
  const timeout = AbortSignal.timeout(ms);
  const limit = AbortSignal.any([signal, timeout]);
  // The work gets a signal of its own, which is cut off from the timeout once the call has ended.
  const controller = new AbortController();
  // On Node 20, a timeout that only `any` holds can be garbage-collected. A listener keeps it.
  const keepAlive = (): void => {};
  timeout.addEventListener('abort', keepAlive);
  try {
    await new Promise((resolve) => process.nextTick(resolve));
    limit.throwIfAborted();
    return await new Promise<T>((resolve, reject) => {
      limit.onabort = () => {
        reject(limit.reason);
        controller.abort(limit.reason);
      };
      work(controller.signal).then((value) => (limit.aborted ? release : resolve)(value), reject);
    });
  } finally {
    limit.onabort = null;
    timeout.removeEventListener('abort', keepAlive);
  }
}
