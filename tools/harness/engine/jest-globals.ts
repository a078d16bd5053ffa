// Stands in for @jest/globals in a judge process, built from the same parts that Jest uses.
import { ModernFakeTimers } from '@jest/fake-timers';
import type { Circus, Config } from '@jest/types';
import { expect } from 'expect';
import { ModuleMocker } from 'jest-mock';

export { expect };
export { afterAll, afterEach, beforeAll, beforeEach, describe, it, test } from 'jest-circus';

function refusal(name: string): () => never {
  return () => {
    throw new Error(`${name} is not available to a kata's specs.`);
  };
}

const snapshotMatchers = ['toMatch', 'toThrowErrorMatching'].flatMap((start) => [
  `${start}Snapshot`,
  `${start}InlineSnapshot`,
]);
expect.extend(Object.fromEntries(snapshotMatchers.map((name) => [name, refusal(name)])));

function fullName({ parent, name }: Circus.TestEntry | Circus.DescribeBlock): string {
  return parent?.parent ? `${fullName(parent)} ${name}` : name;
}

/** What Jest does round each test for `expect.getState`, `.assertions` and `.hasAssertions`. */
export function countAssertions(event: Circus.Event): void {
  if (event.name === 'test_start') expect.setState({ currentTestName: fullName(event.test) });
  if (event.name !== 'test_done') return;
  const unmet = expect.extractExpectedAssertionsErrors();
  if (event.test.errors.length === 0) event.test.errors.push(...unmet.map(({ error }) => error));
}

const timers = new ModernFakeTimers({ global: globalThis, config: {} as Config.ProjectConfig });
const mocker = new ModuleMocker(globalThis);

function methodsOf<T extends object, K extends keyof T>(owner: T, names: K[]): Pick<T, K> {
  const entries = names.map((name) => [name, (owner[name] as () => unknown).bind(owner)]);
  return Object.fromEntries(entries) as Pick<T, K>;
}

const available = {
  ...methodsOf(timers, [
    ...(['advanceTimersByTime', 'advanceTimersByTimeAsync', 'clearAllTimers'] as const),
    ...(['advanceTimersToNextTimer', 'advanceTimersToNextTimerAsync', 'getTimerCount'] as const),
    ...(['runAllTimers', 'runAllTimersAsync', 'runOnlyPendingTimers'] as const),
    ...(['runOnlyPendingTimersAsync', 'now', 'setSystemTime', 'getRealSystemTime'] as const),
  ]),
  ...methodsOf(mocker, [
    ...(['fn', 'spyOn', 'mocked', 'isMockFunction', 'replaceProperty'] as const),
    ...(['clearAllMocks', 'resetAllMocks', 'restoreAllMocks'] as const),
  ]),
  useFakeTimers(config: Config.FakeTimersConfig = {}): object {
    // Jest fakes it on a copy of `process`. Here Node's own code would wait for it too.
    timers.useFakeTimers({ ...config, doNotFake: [...(config.doNotFake ?? []), 'nextTick'] });
    return jest;
  },
  useRealTimers: (): object => (timers.useRealTimers(), jest),
  /** Under the referee no spec has a time limit, in Jest either. */
  setTimeout: (): object => jest,
};

/** The timer and mock functions of `jest`. Any other is refused by name. */
export const jest = Object.setPrototypeOf(
  available,
  new Proxy(
    {},
    { get: (_, name) => (typeof name === 'string' ? refusal(`jest.${name}`) : undefined) },
  ),
) as typeof available;
