// It does not replace its timer at each call: it moves a deadline, and sets the timer again if
// that fires too soon. So advance by a time, and not to the next timer.
import type { Debouncer } from 'katas/15-debounce/debounce';

export function debounce<T>(action: (value: T) => void, ms: number): Debouncer<T> {
  let timer: NodeJS.Timeout | undefined;
  let latest: { value: T; dueAt: number };

  function check(): void {
    const left = Math.round(latest.dueAt - performance.now());
    timer = left > 0 ? setTimeout(check, left) : undefined;
    if (!timer) action(latest.value);
  }

  return {
    call(value) {
      latest = { value, dueAt: performance.now() + ms };
      timer ??= setTimeout(check, ms);
    },
    cancel() {
      clearTimeout(timer);
      timer = undefined;
    },
  };
}
