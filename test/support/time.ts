import type { jest } from '@jest/globals';
import { attempt } from './attempt';

/** For `jest.useFakeTimers`. Microtasks and `nextTick` stay real: faked, they change order. */
export const virtualClock = {
  now: 0,
  doNotFake: ['nextTick', 'queueMicrotask'],
} satisfies Parameters<typeof jest.useFakeTimers>[0];

/** Every contract lets a call settle one turn late, and on the virtual clock that can take 1 ms. */
export function isLate(at: number | undefined, due: number): boolean {
  return at === undefined || at > due + 1;
}

/** Neither early nor late. */
export function isOnTime(at: number | undefined, due: number): boolean {
  return !isLate(at, due) && (at as number) >= due;
}

export function sleep(ms: number): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, ms));
}

/** Calls back once microtasks and `nextTick` have drained, before any further fake timer. */
export function afterThisTurn(callback: () => void): void {
  attempt().nextTurn(callback);
}

/** Calls back after `count` microtasks, to land an event between two of the answer's awaits. */
export function afterMicrotasks(count: number, callback: () => void): void {
  attempt().tracing?.noteRace();
  const after = (left: number): void =>
    left === 0 ? callback() : void Promise.resolve().then(() => after(left - 1));
  after(count);
}
