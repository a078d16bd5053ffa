// Stands in for @jest/globals in a judge process, built from the same parts that Jest uses.
import { ModernFakeTimers } from '@jest/fake-timers';
import type { Circus, Config } from '@jest/types';
import { expect } from 'expect';
import { ModuleMocker } from 'jest-mock';
import { jestObject } from '../referee/jest-object';

export { expect };
export { afterAll, afterEach, beforeAll, beforeEach, describe, it, test } from 'jest-circus';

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

function refuse(name: string): never {
  throw new Error(`${name} is not available to a kata's specs.`);
}

interface InstalledClock {
  reset(): void;
}

let installed: { config: object; fakes: unknown[] } | undefined;
const currentFakes = (): unknown[] => [
  setTimeout,
  setInterval,
  setImmediate,
  clearTimeout,
  Date.now,
];

function install(config: Config.FakeTimersConfig): void {
  // Jest fakes nextTick on a copy of `process`. Here Node's own code would wait for it too.
  timers.useFakeTimers({ ...config, doNotFake: [...(config.doNotFake ?? []), 'nextTick'] });
  installed = { config, fakes: currentFakes() };
}

/** The same as installing the same clock again, and far quicker. It needs the clock untouched. */
function rewind(config: Config.FakeTimersConfig): boolean {
  const isIntact =
    installed?.config === config &&
    currentFakes().every((fake, at) => fake === installed?.fakes[at]);
  if (!isIntact) return false;
  (Reflect.get(setTimeout, 'clock') as InstalledClock).reset();
  return true;
}

export const jest = jestObject(
  { timers, mocker, expect, refuse },
  {
    useFakeTimers(config: Config.FakeTimersConfig = {}): object {
      if (!rewind(config)) install(config);
      return jest;
    },
    /** Under the referee no spec has a time limit, in Jest either. */
    setTimeout: (): object => jest,
  },
);
