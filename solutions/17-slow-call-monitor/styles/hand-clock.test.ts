// A counter for a clock, which one helper keeps in step with the fake timers.
import { beforeEach, describe, expect, it, jest } from '@jest/globals';
import { createMonitor, type Report, type Watch } from './slow-call-monitor';

describe('the monitor', () => {
  let time: number;
  let slow: Report[];
  let stuck: Report[];
  let watch: Watch;

  function pass(ms: number) {
    time += ms;
    jest.advanceTimersByTime(ms);
  }

  /** Starts a call, and returns a function that ends it. */
  function begin(name: string, error?: Error) {
    let end = () => {};
    const watching = watch(name, async () => {
      await new Promise<void>((resolve) => (end = resolve));
      if (error) throw error;
    });
    return () => (end(), watching);
  }

  beforeEach(() => {
    jest.useFakeTimers();
    [time, slow, stuck] = [70_000, [], []];
    watch = createMonitor({
      clock: { now: () => time },
      slowMs: 100,
      onSlow: (report) => slow.push(report),
      stuckMs: 500,
      onStuck: (report) => stuck.push(report),
    });
  });

  it('reports only the slow one of two calls', async () => {
    const endA = begin('a', new Error('down'));
    pass(1);
    const endB = begin('b');
    pass(99);
    await expect(endA()).rejects.toThrow('down');
    await endB();
    expect(slow).toEqual([{ name: 'a', ms: 100 }]);
    expect(jest.getTimerCount()).toBe(0);
  });

  it('trusts only its clock', async () => {
    const end = begin('a');
    time += 200;
    await end();
    expect(slow).toEqual([{ name: 'a', ms: 200 }]);
  });

  it('reports a stuck call', () => {
    begin('a');
    pass(500);
    expect(stuck).toEqual([{ name: 'a', ms: 500 }]);
  });
});
