import vm from 'node:vm';
import type { Config } from '@jest/types';
import { jestObject } from '../referee/jest-object';
import type { Globals } from '../referee/timers';
import type * as Parts from './jest-parts';
import { standIns } from './stand-ins';

export interface JestInRealm extends Pick<typeof Parts, 'circus' | 'expect'> {
  jest: Record<string, (...args: unknown[]) => unknown>;
}

interface JestOptions {
  source: string;
  realm: Globals;
  /** The timers with which jest-circus times a test out. */
  deadlines: object;
  refuse: (name: string) => never;
  /** The tests' own `require`: no module is mocked. */
  requireActual: (name: string) => unknown;
}

let cached: { source: string; script: vm.Script } | undefined;

function scriptOf(source: string): vm.Script {
  if (cached?.source !== source) {
    const wrapped = `(function (module, require, globalThis) {${source}\n})`;
    cached = { source, script: new vm.Script(wrapped, { filename: 'jest' }) };
  }
  return cached.script;
}

/** Sets Jest up in a realm, as its Node environment does with no configuration. */
export function jestInRealm(options: JestOptions): JestInRealm {
  const { source, realm, deadlines, refuse, requireActual } = options;
  const module = { exports: {} as typeof Parts };
  const require = (name: string): unknown => standIns[name.replace(/^node:/, '')];
  // Jest keeps its state on `globalThis`. It gets one of its own, which no test can see.
  const hidden = Object.setPrototypeOf({ ...deadlines }, realm) as Record<symbol, unknown>;
  const evaluate = scriptOf(source).runInContext(realm) as (...scope: unknown[]) => void;
  evaluate(module, require, hidden);

  const { circus, expect, ModernFakeTimers, ModuleMocker } = module.exports;
  const timers = new ModernFakeTimers({ global: realm, config: {} as Config.ProjectConfig });
  const { now } = realm.Date;
  const jest: object = jestObject(
    { timers, mocker: new ModuleMocker(realm), expect, refuse },
    {
      useFakeTimers: (config?: Config.FakeTimersConfig | Config.LegacyFakeTimersConfig) => {
        if (config?.legacyFakeTimers) refuse('legacyFakeTimers');
        timers.useFakeTimers(config as Config.FakeTimersConfig);
        return jest;
      },
      runAllTicks: () => timers.runAllTicks(),
      getRealSystemTime: now,
      requireActual,
      setTimeout: (ms: number) => ((circus.getState().testTimeout = ms), jest),
    },
  );
  return { circus, expect, jest: jest as JestInRealm['jest'] };
}
