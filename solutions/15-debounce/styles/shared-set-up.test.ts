// Groups, a set-up that all tests share, the async advance, and Node's assert.
import assert from 'node:assert/strict';
import { afterEach, beforeEach, describe, it, jest } from '@jest/globals';
import { debounce, type Debouncer } from './debounce';

describe('debounce', () => {
  let seen: number[];
  let subject: Debouncer<number>;

  beforeEach(() => {
    jest.useFakeTimers({ doNotFake: ['nextTick'] });
    seen = [];
    subject = debounce((value) => seen.push(value), 100);
    subject.call(1);
  });
  afterEach(() => {
    jest.runOnlyPendingTimers();
    jest.useRealTimers();
  });

  it('waits from the last call', async () => {
    await jest.advanceTimersByTimeAsync(99);
    subject.call(2);
    await jest.advanceTimersByTimeAsync(99);
    assert.deepEqual(seen, []);
    await jest.advanceTimersByTimeAsync(1);
    assert.deepEqual(seen, [2]);
  });

  describe('after a cancel', () => {
    beforeEach(() => subject.cancel());

    it('runs only later calls', async () => {
      await jest.runAllTimersAsync();
      subject.call(2);
      await jest.runAllTimersAsync();
      assert.deepEqual(seen, [2]);
    });
  });

  it('ignores the cancel of another debouncer', (done) => {
    debounce(() => {}, 100).cancel();
    setTimeout(() => {
      assert.deepEqual(seen, [1]);
      done();
    }, 150);
    jest.advanceTimersByTime(150);
  });
});
