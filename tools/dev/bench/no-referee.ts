// Jest set-up for the baselines: the same specs, on the answer as a plain module. There is no
// realm, guard, timer tracking or explanation, so it can only run right answers.
import path from 'node:path';
import { beforeEach, expect, jest } from '@jest/globals';

const { setImmediate: realImmediate, setTimeout: realTimeout } = globalThis;
let steps = 0;

function later(schedule: (callback: () => void) => unknown): Promise<void> {
  steps++;
  return new Promise((resolve) => schedule(resolve));
}

// Jest's fake timers miss this module.
jest.mock('node:timers/promises', () => ({
  setImmediate: () => later((callback) => setImmediate(callback)),
  setTimeout: (ms: number) => later((callback) => setTimeout(callback, ms)),
  scheduler: { yield: () => later((callback) => setImmediate(callback)) },
}));

beforeEach(() => {
  const id = path.basename(expect.getState().testPath ?? '', '.spec.ts');
  const answer = jest.requireActual<Record<string, unknown>>(`katas/${id}/${id.slice(3)}`);
  const attempt = {
    exported: (name: string) => answer[name],
    Promise,
    origin: () => [],
    share: 1,
    depth: 1,
    faultStrayRejection: () => {},
    nextTurn: realImmediate,
    rest: (callback: () => void) => realTimeout(callback, 1),
    timers: { pending: new Map(), fired: { count: 0, delayMs: 0 } },
    threads: { isWorking: () => false, askAfresh: () => {} },
    get activity() {
      return steps;
    },
  };
  Object.assign(globalThis, { __attempt: attempt });
});
