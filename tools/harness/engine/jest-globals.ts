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

export const jest = jestObject(
  { timers, mocker, expect, refuse },
  {
    useFakeTimers(config: Config.FakeTimersConfig = {}): object {
      // Jest fakes it on a copy of `process`. Here Node's own code would wait for it too.
      timers.useFakeTimers({ ...config, doNotFake: [...(config.doNotFake ?? []), 'nextTick'] });
      return jest;
    },
    /** Under the referee no spec has a time limit, in Jest either. */
    setTimeout: (): object => jest,
  },
);
