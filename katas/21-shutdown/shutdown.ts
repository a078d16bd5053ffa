// Saves the team assistant's notes, and stops cleanly for a deploy. README.md, beside this file, has
// the bug report and the contract.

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
  let isShutDown = false;

  async function save(note: string): Promise<void> {
    if (isShutDown) throw new ShuttingDownError('Try again in a moment.');
    const write = store.write(note);
    writes.add(write);
    try {
      await write;
    } finally {
      writes.delete(write);
    }
  }

  async function drain(): Promise<void> {
    writes.forEach(async (write) => {
      // Whoever asked for the save hears of its failure.
      await write.catch(() => {});
    });
  }

  async function shutdown(): Promise<void> {
    if (isShutDown) return;
    const graceOver = new Promise((resolve) => setTimeout(resolve, graceMs));
    await Promise.race([drain(), graceOver]);
    await store.close();
    isShutDown = true;
  }

  return { save, shutdown };
}
