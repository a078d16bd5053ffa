// One table of scripts, and a log of the times at which the action ran.
import { expect, jest, test } from '@jest/globals';
import { debounce } from './debounce';

jest.useFakeTimers();

test.each([
  { script: ['a'], runs: ['a at 50'] },
  { script: ['a', 20, 'b'], runs: ['b at 70'] },
  { script: ['a', 60, 'b'], runs: ['a at 50', 'b at 110'] },
  { script: ['a', 49, 'cancel'], runs: [] },
  { script: ['a', 'cancel', 10, 'b'], runs: ['b at 60'] },
  { script: ['a', 10, 'other'], runs: ['a at 50', 'other at 60'] },
])('$script gives $runs', ({ script, runs }) => {
  const start = Date.now();
  const log: string[] = [];
  const note = (value: string) => log.push(`${value} at ${Date.now() - start}`);
  const [one, other] = [debounce(note, 50), debounce(note, 50)];
  for (const step of script) {
    if (typeof step === 'number') jest.advanceTimersByTime(step);
    else if (step === 'cancel') one.cancel();
    else (step === 'other' ? other : one).call(step);
  }
  jest.runAllTimers();
  expect(log).toStrictEqual(runs);
});
