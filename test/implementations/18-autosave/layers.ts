// It passes each result through more promises, so what follows a save comes many microtasks later.
import type { Autosave, Save } from 'katas/18-autosave/autosave';

export function createAutosave(save: Save, onError?: (error: unknown) => void): Autosave {
  let waiting: string | undefined;
  let failed: string | undefined;
  let isSaving = false;
  const flushes: (() => void)[] = [];

  /** Stands for the logging and metrics that real code wraps round a call. */
  async function saveThroughLayers(text: string): Promise<void> {
    try {
      await save(text);
    } finally {
      for (let layer = 0; layer < 120; layer++) await Promise.resolve();
    }
  }

  async function run(text: string): Promise<void> {
    [isSaving, waiting, failed] = [true, undefined, undefined];
    await saveThroughLayers(text).catch((error: unknown) => {
      failed = text;
      onError?.(error);
    });
    if (waiting !== undefined) return run(waiting);
    isSaving = false;
    for (const resolve of flushes.splice(0)) resolve();
  }

  return {
    edit(text) {
      if (isSaving) waiting = text;
      else void run(text);
    },
    async flush() {
      if (!isSaving && failed !== undefined) void run(failed);
      if (isSaving) await new Promise<void>((resolve) => flushes.push(resolve));
    },
  };
}
