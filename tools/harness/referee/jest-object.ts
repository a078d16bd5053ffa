import type { ModernFakeTimers } from '@jest/fake-timers';
import type { Expect } from 'expect';
import type { ModuleMocker } from 'jest-mock';

interface Parts {
  timers: ModernFakeTimers;
  mocker: ModuleMocker;
  expect: Expect;
  refuse: (name: string) => never;
}

const timerMethods = [
  ...['advanceTimersByTime', 'advanceTimersByTimeAsync', 'clearAllTimers'],
  ...['advanceTimersToNextTimer', 'advanceTimersToNextTimerAsync', 'getTimerCount'],
  ...['runAllTimers', 'runAllTimersAsync', 'runOnlyPendingTimers'],
  ...['runOnlyPendingTimersAsync', 'now', 'setSystemTime', 'getRealSystemTime'],
];
const mockMethods = [
  ...['fn', 'spyOn', 'mocked', 'isMockFunction', 'replaceProperty'],
  ...['clearAllMocks', 'resetAllMocks', 'restoreAllMocks'],
];
const snapshotMatchers = ['toMatch', 'toThrowErrorMatching'].flatMap((start) => [
  `${start}Snapshot`,
  `${start}InlineSnapshot`,
]);

function methodsOf(owner: object, names: string[]): Record<string, () => unknown> {
  const bound = (name: string): (() => unknown) =>
    (Reflect.get(owner, name) as () => unknown).bind(owner);
  return Object.fromEntries(names.map((name) => [name, bound(name)]));
}

/** The timer and mock functions of `jest`. Any other, and any snapshot, is refused by name. */
export function jestObject(
  { timers, mocker, expect, refuse }: Parts,
  own: object,
): Record<string, () => unknown> {
  expect.extend(Object.fromEntries(snapshotMatchers.map((name) => [name, () => refuse(name)])));
  const jest: Record<string, () => unknown> = {
    ...methodsOf(timers, timerMethods),
    ...methodsOf(mocker, mockMethods),
    useRealTimers: () => (timers.useRealTimers(), jest),
    ...own,
  };
  // With a `then`, a hook that returns `jest` would seem to return a promise.
  const get = (_: object, name: string | symbol): unknown =>
    typeof name === 'string' && name !== 'then' ? () => refuse(`jest.${name}`) : undefined;
  return Object.setPrototypeOf(jest, new Proxy({}, { get })) as typeof jest;
}
