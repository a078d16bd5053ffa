import { afterEach, beforeEach, expect, jest, test } from '@jest/globals';
import { debounce } from './debounce';

beforeEach(() => {
  jest.useFakeTimers();
});

afterEach(() => {
  jest.useRealTimers();
});

test('runs the action when the wait is over, and no sooner', () => {
  const search = jest.fn();
  debounce(search, 300).call('cat');

  jest.advanceTimersByTime(299);
  expect(search).not.toHaveBeenCalled();

  jest.advanceTimersByTime(1);
  expect(search.mock.calls).toEqual([['cat']]);
});

test('runs the action once for a burst, with its last value, a full wait after its last call', () => {
  const search = jest.fn();
  const typing = debounce(search, 300);
  typing.call('c');
  jest.advanceTimersByTime(200);
  typing.call('ca');

  jest.advanceTimersByTime(299);
  expect(search).not.toHaveBeenCalled();

  jest.advanceTimersByTime(1);
  expect(search.mock.calls).toEqual([['ca']]);
});

test('drops a call that is cancelled', () => {
  const search = jest.fn();
  const typing = debounce(search, 300);
  typing.call('cat');
  typing.cancel();

  jest.advanceTimersByTime(1000);
  expect(search).not.toHaveBeenCalled();
});

test('works again after a cancel', () => {
  const search = jest.fn();
  const typing = debounce(search, 300);
  typing.call('cat');
  typing.cancel();
  typing.call('dog');

  jest.advanceTimersByTime(1000);
  expect(search.mock.calls).toEqual([['dog']]);
});

test('keeps two debouncers apart', () => {
  const [search, save] = [jest.fn(), jest.fn()];
  debounce(search, 300).call('cat');
  debounce(save, 300).call('draft');

  jest.advanceTimersByTime(1000);
  expect(search.mock.calls).toEqual([['cat']]);
  expect(save.mock.calls).toEqual([['draft']]);
});
