import { afterEach, beforeEach, expect, jest, test } from '@jest/globals';
import { retry } from './retry';

const newTask = () => jest.fn<() => Promise<string>>();

beforeEach(() => {
  jest.useFakeTimers();
});

afterEach(() => {
  jest.useRealTimers();
});

test('resolves with the first success', async () => {
  const task = newTask().mockRejectedValueOnce(new Error('busy')).mockResolvedValue('ok');
  const retrying = retry(task, { attempts: 5, baseMs: 100, maxMs: 500 });

  await jest.advanceTimersByTimeAsync(10_000);
  await expect(retrying).resolves.toBe('ok');
  expect(task).toHaveBeenCalledTimes(2);
});

test('doubles the wait, up to the longest', async () => {
  const task = newTask().mockRejectedValue(new Error('busy'));
  retry(task, { attempts: 5, baseMs: 100, maxMs: 500 }).catch(() => {});

  for (const [index, ms] of [100, 200, 400, 500].entries()) {
    await jest.advanceTimersByTimeAsync(ms - 1);
    expect(task).toHaveBeenCalledTimes(index + 1);
    await jest.advanceTimersByTimeAsync(1);
    expect(task).toHaveBeenCalledTimes(index + 2);
  }
});

test('rejects with the last error, as soon as the last attempt fails', async () => {
  const [first, last] = [new Error('busy'), new Error('down')];
  const task = newTask().mockRejectedValueOnce(first).mockRejectedValue(last);
  const onFailure = jest.fn();
  retry(task, { attempts: 2, baseMs: 100, maxMs: 500 }).catch(onFailure);

  await jest.advanceTimersByTimeAsync(100);
  expect(onFailure).toHaveBeenCalledWith(last);
  expect(task).toHaveBeenCalledTimes(2);
});

test('stops at once when the signal aborts, and leaves no timer', async () => {
  const task = newTask().mockRejectedValue(new Error('busy'));
  const [controller, reason] = [new AbortController(), new Error('closed')];
  const onAbort = jest.fn();
  retry(task, { attempts: 5, baseMs: 100, maxMs: 500, signal: controller.signal }).catch(onAbort);
  await jest.advanceTimersByTimeAsync(50);

  controller.abort(reason);
  await jest.advanceTimersByTimeAsync(0);
  expect(onAbort).toHaveBeenCalledWith(reason);
  expect(jest.getTimerCount()).toBe(0);

  await jest.advanceTimersByTimeAsync(10_000);
  expect(task).toHaveBeenCalledTimes(1);
});
