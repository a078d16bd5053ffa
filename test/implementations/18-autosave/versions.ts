// It numbers its edits, and gives every flush during one run of saves the same promise.
import type { Autosave, Save } from 'katas/18-autosave/autosave';

export function createAutosave(save: Save, onError?: (error: unknown) => void): Autosave {
  let draft = { text: '', version: 0 };
  let savedVersion = 0;
  let run: Promise<void> | undefined;

  async function catchUp(onEnd: () => void): Promise<void> {
    let tried: typeof draft;
    do {
      tried = draft;
      try {
        await save(tried.text);
        savedVersion = tried.version;
      } catch (error) {
        onError?.(error);
      }
    } while (tried !== draft);
    run = undefined;
    onEnd();
  }

  function flush(): Promise<void> {
    if (!run && savedVersion < draft.version) {
      let onEnd = (): void => {};
      run = new Promise((resolve) => (onEnd = resolve));
      void catchUp(onEnd);
    }
    return run ?? Promise.resolve();
  }

  return {
    edit(text) {
      draft = { text, version: draft.version + 1 };
      void flush();
    },
    flush,
  };
}
