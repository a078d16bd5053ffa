// One promise stands for all the writes so far, and the grace is a sleep that can be aborted.
import { setTimeout as sleep } from 'node:timers/promises';

export interface Store {
  write(note: string): Promise<void>;
  close(): Promise<void>;
}

export interface Saver {
  save(note: string): Promise<void>;
  shutdown(): Promise<void>;
}

export class ShuttingDownError extends Error {
  override name = 'ShuttingDownError';
}

export function createSaver(store: Store, graceMs: number): Saver {
  let allWritten: Promise<unknown> = Promise.resolve();
  let stopped: Promise<void> | undefined;

  async function stop(): Promise<void> {
    const grace = new AbortController();
    try {
      await Promise.race([allWritten, sleep(graceMs, undefined, { signal: grace.signal })]);
      await store.close();
    } finally {
      grace.abort();
    }
  }

  return {
    async save(note) {
      if (stopped) throw new ShuttingDownError();
      const write = store.write(note);
      allWritten = Promise.allSettled([allWritten, write]).then(() => {});
      await write;
    },
    shutdown: () => (stopped ??= stop()),
  };
}
