// One long story, told once for each usual way of letting promise callbacks run.
import { scheduler, setImmediate as immediate } from 'node:timers/promises';
import { afterEach, expect, jest, test } from '@jest/globals';
import { createAutosave } from './autosave';

const { setImmediate: realImmediate } = jest.requireActual<typeof import('timers')>('timers');

afterEach(() => void jest.useRealTimers());

test.each<[string, boolean, () => Promise<unknown>]>([
  ['an immediate', false, () => new Promise(setImmediate)],
  ['nextTick', false, () => new Promise(process.nextTick)],
  ['a 0 ms timer', false, () => new Promise((resolve) => setTimeout(resolve))],
  ['the scheduler', false, () => scheduler.yield()],
  ['node:timers/promises', true, () => immediate()],
  ['requireActual', true, () => new Promise(realImmediate)],
  ['an advance of 0', true, () => jest.advanceTimersByTimeAsync(0)],
  ['running all timers', true, () => jest.runAllTimersAsync()],
])('with %s', async (_, isFaked, settle) => {
  if (isFaked) jest.useFakeTimers();
  let log = '';
  let end = (_isOk: boolean) => {};
  const { edit, flush } = createAutosave((text) => {
    log += text;
    return new Promise((resolve, reject) => (end = (isOk) => (isOk ? resolve : reject)(text)));
  });
  const events: Record<string, () => unknown> = {
    '+': () => end(true),
    '-': () => end(false),
    '?': () => flush().then(() => (log += '!')),
  };
  for (const event of 'ABC+D-?+E-F-?+GH?++') {
    log += event;
    if (event in events) events[event]();
    else edit(event.toLowerCase());
    await settle();
  }

  expect(log).toBe('AaBC+cD-d?+!Ee-Ff-?f+!GgH?+h+!');
});
