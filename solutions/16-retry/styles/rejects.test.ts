// Keeps the promise of each `.rejects`, and counts timers to see that a call has ended.
import { beforeEach, describe, expect, it, jest } from '@jest/globals';
import { retry } from './retry';

describe('retry', () => {
  const options = { attempts: 5, baseMs: 1000, maxMs: 5000 };
  const task: jest.Mock<() => Promise<never>> = jest.fn(() =>
    Promise.reject(new Error(`failure ${task.mock.calls.length}`)),
  );

  beforeEach(() => {
    jest.useFakeTimers();
    task.mockClear();
  });

  it.each([
    [999, 1],
    [6999, 3],
    [7000, 4],
    [12_000, 5],
  ])('has called the task, after %i ms, %i times', async (ms, calls) => {
    retry(task, options).catch(() => {});
    await jest.advanceTimersByTimeAsync(ms);
    expect(task).toHaveBeenCalledTimes(calls);
  });

  it('gives up', async () => {
    expect.assertions(2);
    const failing = expect(retry(task, options)).rejects.toThrow('failure 5');
    await jest.advanceTimersByTimeAsync(12_000);
    expect(jest.getTimerCount()).toBe(0);
    await failing;
  });

  it('aborts', async () => {
    const controller = new AbortController();
    const retrying = retry(task, { ...options, signal: controller.signal });
    await jest.advanceTimersToNextTimerAsync();
    controller.abort();
    await Promise.all([
      expect(retrying).rejects.toMatchObject({ name: 'AbortError' }),
      jest.advanceTimersByTimeAsync(0).then(() => expect(jest.getTimerCount()).toBe(0)),
    ]);
  });
});
