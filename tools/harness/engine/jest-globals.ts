// Stands in for @jest/globals in a judge process, built from the same parts that Jest uses.
import { ModernFakeTimers } from '@jest/fake-timers';
import type { Config } from '@jest/types';
import { ModuleMocker } from 'jest-mock';

export { expect } from 'expect';
export { afterAll, afterEach, beforeAll, beforeEach, describe, it, test } from 'jest-circus';

const timers = new ModernFakeTimers({ global: globalThis, config: {} as Config.ProjectConfig });
const mocker = new ModuleMocker(globalThis);

/** The timer and mock functions of `jest`. There is no module registry here to mock. */
export const jest = Object.assign(timers, {
  fn: mocker.fn.bind(mocker),
  spyOn: mocker.spyOn.bind(mocker),
  restoreAllMocks: mocker.restoreAllMocks.bind(mocker),
});
