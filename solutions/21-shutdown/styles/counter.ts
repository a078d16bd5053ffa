// A count of running writes, and a callback for when it reaches zero.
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
  let running = 0;
  let onIdle: (() => void) | undefined;
  let stopped: Promise<void> | undefined;

  return {
    async save(note) {
      if (stopped) throw new ShuttingDownError();
      running++;
      try {
        await store.write(note);
      } finally {
        if (--running === 0) onIdle?.();
      }
    },
    shutdown() {
      stopped ??= new Promise<void>((resolve) => {
        if (running === 0) return resolve();
        const timer = setTimeout(resolve, graceMs);
        onIdle = () => resolve(clearTimeout(timer));
      }).then(() => store.close());
      return stopped;
    },
  };
}
