// Runs all timers, and compares the times at which things happened.
import { beforeEach, expect, jest, test } from '@jest/globals';
import { retry, type RetryOptions } from './retry';

async function story(options: Partial<RetryOptions>) {
  const log: string[] = [];
  const start = Date.now();
  const note = (what: string) => log.push(`${what} at ${Date.now() - start}`);
  let calls = 0;
  const task = async () => {
    note('call');
    throw new Error(`error ${++calls}`);
  };
  void retry(task, { attempts: 5, baseMs: 10, maxMs: 50, ...options }).catch((error: Error) =>
    note(error.message),
  );
  await jest.runAllTimersAsync();
  note('last timer');
  return log.join(', ');
}

beforeEach(() => void jest.useFakeTimers());

test('backs off, and gives up', async () => {
  await expect(story({})).resolves.toBe(
    'call at 0, call at 10, call at 30, call at 70, call at 120, error 5 at 120, last timer at 120',
  );
});

test('aborts', async () => {
  const controller = new AbortController();
  setTimeout(() => controller.abort(new Error('stop')), 15);
  expect(await story({ signal: controller.signal })).toBe(
    'call at 0, call at 10, stop at 15, last timer at 15',
  );
});
