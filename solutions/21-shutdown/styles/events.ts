// A class that announces when it is idle. The wait for that is given a time limit by a signal.
import { EventEmitter, once } from 'node:events';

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

class NoteSaver implements Saver {
  readonly #events = new EventEmitter();
  #running = 0;
  #stopped: Promise<void> | undefined;

  constructor(
    private readonly store: Store,
    private readonly graceMs: number,
  ) {}

  async save(note: string): Promise<void> {
    if (this.#stopped) throw new ShuttingDownError();
    this.#running++;
    try {
      await this.store.write(note);
    } finally {
      if (--this.#running === 0) this.#events.emit('idle');
    }
  }

  shutdown(): Promise<void> {
    return (this.#stopped ??= this.#stop());
  }

  async #stop(): Promise<void> {
    if (this.#running > 0) {
      const signal = AbortSignal.timeout(this.graceMs);
      await once(this.#events, 'idle', { signal }).catch(() => {});
    }
    await this.store.close();
  }
}

export function createSaver(store: Store, graceMs: number): Saver {
  return new NoteSaver(store, graceMs);
}
