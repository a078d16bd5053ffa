// It waits with setInterval, which it clears at the first tick, and never calls setTimeout.
import type { Debouncer } from 'katas/15-debounce/debounce';

export function debounce<T>(action: (value: T) => void, ms: number): Debouncer<T> {
  let interval: NodeJS.Timeout | undefined;
  const cancel = (): void => clearInterval(interval);
  const call = (value: T): void => {
    cancel();
    interval = setInterval(() => {
      cancel();
      action(value);
    }, ms);
  };
  return { call, cancel };
}
