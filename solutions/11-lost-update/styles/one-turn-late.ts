import { setTimeout as sleep } from 'node:timers/promises';

export interface Store<T> {
  read(key: string): Promise<{ value: T; version: number }>;
  /** Writes only if the key is still at `version`, and tells whether it did. */
  writeIfVersion(key: string, value: T, version: number): Promise<boolean>;
}

export class ConflictError extends Error {
  override name = 'ConflictError';
}

export class KeyedQueue {
  readonly #lines = new Map<string, Promise<unknown>[]>();

  run<T>(key: string, task: () => Promise<T>): Promise<T> {
    const line = this.#lines.get(key) ?? [];
    const result = Promise.allSettled(line).then(() => task());
    this.#lines.set(key, [...line, result]);
    return result.finally(() => {
      const rest = this.#lines.get(key)?.filter((other) => other !== result) ?? [];
      if (rest.length > 0) this.#lines.set(key, rest);
      else this.#lines.delete(key);
      return sleep(0);
    });
  }

  get size(): number {
    return this.#lines.size;
  }
}

export async function updateWithRetry<T>(
  store: Store<T>,
  key: string,
  change: (value: T) => T,
  maxAttempts: number,
): Promise<T> {
  for (let attempt = 1; attempt <= maxAttempts; attempt++) {
    const { value, version } = await store.read(key);
    const changed = change(value);
    if (await store.writeIfVersion(key, changed, version)) return sleep(0, changed);
  }
  throw new ConflictError(`${key} changed during each of ${maxAttempts} attempts`);
}
