// Passes no clock. A spy makes the default one follow the fake timers.
import { performance as nodeClock } from 'node:perf_hooks';
import { afterEach, beforeEach, expect, jest, test } from '@jest/globals';
import { createMonitor } from './slow-call-monitor';

beforeEach(() => {
  jest.useFakeTimers();
  jest.spyOn(nodeClock, 'now').mockImplementation(() => performance.now());
});

afterEach(() => {
  jest.restoreAllMocks();
  jest.useRealTimers();
});

test('tells the story of three calls', async () => {
  const log: string[] = [];
  const watch = createMonitor({
    slowMs: 10,
    onSlow: ({ name, ms }) => log.push(`${name} slow ${ms}`),
    stuckMs: 50,
    onStuck: ({ name, ms }) => log.push(`${name} stuck ${ms}`),
  });
  for (const ms of [80, 10, 9]) {
    watch(`call ${ms}`, () => new Promise((_, reject) => setTimeout(reject, ms))).catch(() => {});
    await jest.advanceTimersByTimeAsync(1);
  }
  jest.setSystemTime(0);
  await jest.runAllTimersAsync();

  expect(log).toEqual(['call 10 slow 10', 'call 80 stuck 50', 'call 80 slow 80']);
});
