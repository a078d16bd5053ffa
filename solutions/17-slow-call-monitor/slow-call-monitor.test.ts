import { afterEach, beforeEach, expect, jest, test } from '@jest/globals';
import { createMonitor } from './slow-call-monitor';

const clock = { now: () => performance.now() };
const sleep = (ms: number) => new Promise((resolve) => setTimeout(resolve, ms));

function setUp() {
  const [onSlow, onStuck] = [jest.fn(), jest.fn()];
  const watch = createMonitor({ clock, slowMs: 1000, onSlow, stuckMs: 5000, onStuck });
  return { watch, onSlow, onStuck };
}

beforeEach(() => {
  jest.useFakeTimers();
});

afterEach(() => {
  jest.useRealTimers();
});

test('reports a call that takes slowMs, and passes its result on', async () => {
  const { watch, onSlow } = setUp();
  const asking = watch('ask', () => sleep(1000).then(() => 'yes'));

  await jest.advanceTimersByTimeAsync(1000);
  expect(onSlow.mock.calls).toEqual([[{ name: 'ask', ms: 1000 }]]);
  await expect(asking).resolves.toBe('yes');
});

test('never reports a call that is 1 ms faster', async () => {
  const { watch, onSlow, onStuck } = setUp();
  void watch('ask', () => sleep(999));

  await jest.advanceTimersByTimeAsync(60_000);
  expect(onSlow).not.toHaveBeenCalled();
  expect(onStuck).not.toHaveBeenCalled();
});

test('reports a slow call that fails, and passes its error on', async () => {
  const { watch, onSlow } = setUp();
  const [error, onFailure] = [new Error('down'), jest.fn()];
  watch('ask', () => sleep(2000).then(() => Promise.reject(error))).catch(onFailure);

  await jest.advanceTimersByTimeAsync(2000);
  expect(onSlow.mock.calls).toEqual([[{ name: 'ask', ms: 2000 }]]);
  expect(onFailure).toHaveBeenCalledWith(error);
});

test('ignores a change of the date', async () => {
  const { watch, onSlow } = setUp();
  void watch('ask', () => sleep(1500));
  jest.setSystemTime(Date.now() + 3_600_000);

  await jest.advanceTimersByTimeAsync(1500);
  expect(onSlow.mock.calls).toEqual([[{ name: 'ask', ms: 1500 }]]);
});

test('times calls that overlap, each from its own start', async () => {
  const { watch, onSlow } = setUp();
  void watch('first', () => sleep(3000));
  await jest.advanceTimersByTimeAsync(500);
  void watch('second', () => sleep(4000));

  await jest.advanceTimersByTimeAsync(4000);
  expect(onSlow.mock.calls).toEqual([
    [{ name: 'first', ms: 3000 }],
    [{ name: 'second', ms: 4000 }],
  ]);
});

test('reports a call that is still running after stuckMs, once', async () => {
  const { watch, onStuck } = setUp();
  void watch('ask', () => new Promise(() => {}));

  await jest.advanceTimersByTimeAsync(4999);
  expect(onStuck).not.toHaveBeenCalled();

  await jest.advanceTimersByTimeAsync(60_000);
  expect(onStuck.mock.calls).toEqual([[{ name: 'ask', ms: 5000 }]]);
});
