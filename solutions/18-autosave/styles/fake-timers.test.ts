// Each save takes 100 ms of fake time, and the edits are placed on that clock.
import { afterEach, beforeEach, expect, it, jest } from '@jest/globals';
import { createAutosave } from './autosave';

beforeEach(() => void jest.useFakeTimers());
afterEach(() => void jest.useRealTimers());

it.each([
  [{ 0: 'a', 10: 'b', 20: 'c', 150: 'd' }, 'a at 0, c at 100, d at 200'],
  [{ 0: 'bad', 150: 'b' }, 'bad at 0, b at 150'],
  [{ 0: 'bad', 50: 'b' }, 'bad at 0, b at 100'],
  [{ 0: 'a', 10: 'b', 20: 'flush' }, 'a at 0, b at 100, flushed at 200'],
  [{ 0: 'bad', 150: 'flush' }, 'bad at 0, bad at 150, flushed at 250'],
])('turns %j into %s', async (events, expected) => {
  const log: string[] = [];
  const note = (what: string) => log.push(`${what} at ${performance.now()}`);
  const { edit, flush } = createAutosave(async (text) => {
    note(text);
    await new Promise((resolve) => setTimeout(resolve, 100));
    if (text === 'bad') throw new Error('refused');
  });
  for (const [ms, text] of Object.entries(events)) {
    setTimeout(() => (text === 'flush' ? flush().then(() => note('flushed')) : edit(text)), +ms);
  }
  await jest.runAllTimersAsync();

  expect(log.join(', ')).toBe(expected);
});
