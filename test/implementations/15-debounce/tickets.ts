// It never clears a timer: each timer checks, when it fires, whether its call is still wanted.
import type { Debouncer } from 'katas/15-debounce/debounce';

export function debounce<T>(action: (value: T) => void, ms: number): Debouncer<T> {
  let wanted = 0;
  return {
    call(value) {
      const ticket = ++wanted;
      setTimeout(() => {
        if (ticket === wanted) action(value);
      }, ms);
    },
    cancel() {
      wanted++;
    },
  };
}
