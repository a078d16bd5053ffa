// It starts the next save before it tells onError of a failure, and not after.
import type { Autosave, Save } from 'katas/18-autosave/autosave';

export function createAutosave(save: Save, onError?: (error: unknown) => void): Autosave {
  let latest = '';
  let state: 'saved' | 'saving' | 'behind' | 'failed' = 'saved';
  const flushes: (() => void)[] = [];
  const isBusy = (): boolean => state === 'saving' || state === 'behind';

  function start(): void {
    state = 'saving';
    new Promise((adopt) => adopt(save(latest))).then(
      () => end('saved'),
      (error: unknown) => {
        end('failed');
        onError?.(error);
      },
    );
  }

  function end(outcome: typeof state): void {
    if (state === 'behind') return start();
    state = outcome;
    for (const resolve of flushes.splice(0)) resolve();
  }

  return {
    edit(text) {
      latest = text;
      if (isBusy()) state = 'behind';
      else start();
    },
    flush: () =>
      new Promise((resolve) => {
        if (state === 'failed') start();
        if (isBusy()) flushes.push(resolve);
        else resolve();
      }),
  };
}
