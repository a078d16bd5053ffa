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
  const writes = new Set<Promise<void>>();
  let stopping: Promise<void> | undefined;

  async function save(note: string): Promise<void> {
    if (stopping) throw new ShuttingDownError('Try again in a moment.');
    const write = store.write(note);
    writes.add(write);
    try {
      await write;
    } finally {
      writes.delete(write);
    }
  }

  async function stop(): Promise<void> {
    let timer: NodeJS.Timeout | undefined;
    const graceOver = new Promise((resolve) => (timer = setTimeout(resolve, graceMs)));
    await Promise.race([Promise.allSettled(writes), graceOver]);
    clearTimeout(timer);
    await store.close();
  }

  function shutdown(): Promise<void> {
    stopping ??= stop();
    return stopping;
  }

  return { save, shutdown };
}
