// This code is given, and it is right. Write its tests in autosave.test.ts.

export type Save = (text: string) => Promise<unknown>;

export interface Autosave {
  edit: (text: string) => void;
  flush: () => Promise<void>;
}

/** Saves a draft, one save at a time, and never loses the last edit. The contract is in README.md. */
export function createAutosave(save: Save, onError?: (error: unknown) => void): Autosave {
  let latest = '';
  let isWaiting = false;
  let isSaving = false;
  let hasFailed = false;
  const flushes: (() => void)[] = [];

  async function saveLatest(): Promise<void> {
    isWaiting = true;
    if (isSaving) return;
    isSaving = true;
    while (isWaiting) {
      const text = latest;
      isWaiting = false;
      hasFailed = false;
      try {
        await save(text);
      } catch (error) {
        hasFailed = true;
        onError?.(error);
      }
    }
    isSaving = false;
    for (const resolve of flushes.splice(0)) resolve();
  }

  return {
    edit(text) {
      latest = text;
      void saveLatest();
    },
    async flush() {
      if (hasFailed && !isSaving) void saveLatest();
      if (isSaving) await new Promise<void>((resolve) => flushes.push(resolve));
    },
  };
}
