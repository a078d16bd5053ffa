// This code is given, and it is right. Write its tests in debounce.test.ts.

export interface Debouncer<T> {
  call: (value: T) => void;
  cancel: () => void;
}

/** Runs `action` once the calls have stopped for `ms`. The contract is in README.md. */
export function debounce<T>(action: (value: T) => void, ms: number): Debouncer<T> {
  let timer: NodeJS.Timeout | undefined;
  return {
    call(value) {
      clearTimeout(timer);
      timer = setTimeout(() => action(value), ms);
    },
    cancel() {
      clearTimeout(timer);
    },
  };
}
