// A group for each row of the table in docs/testing-async-code.md, named by its first cell.
// page.test.ts runs this file under stock Jest. The cures that have a sample are run from the page.
import { readFile } from 'node:fs/promises';
import { performance as nodeClock } from 'node:perf_hooks';
import * as nodeTimers from 'node:timers';
import { setTimeout as nodeSleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { afterEach, beforeEach, describe, expect, jest, test } from '@jest/globals';

/** So long that no real timer can fire during a test. */
const hour = 3_600_000;

const sleep = (ms: number): Promise<unknown> => new Promise((resolve) => setTimeout(resolve, ms));

async function endsInAnHour(work: Promise<unknown>): Promise<boolean> {
  let hasEnded = false;
  void work.then(() => (hasEnded = true));
  await jest.advanceTimersByTimeAsync(hour);
  return hasEnded;
}

function anHourOn(now: () => number): number {
  const start = now();
  jest.advanceTimersByTime(hour);
  return now() - start;
}

beforeEach(() => void jest.useFakeTimers());
afterEach(() => void jest.useRealTimers());

describe('`node:timers/promises`', () => {
  test('miss', async () => {
    expect(await endsInAnHour(nodeSleep(hour, undefined, { ref: false }))).toBe(false);
  });
  test('cure', async () => expect(await endsInAnHour(sleep(hour))).toBe(true));
});

describe('`setTimeout` from `node:timers`', () => {
  const fires = (set: typeof setTimeout): Promise<boolean> =>
    endsInAnHour(new Promise((resolve) => set(resolve, hour).unref()));

  test('miss', async () => expect(await fires(nodeTimers.setTimeout)).toBe(false));
  test('cure', async () => expect(await fires(setTimeout)).toBe(true));
});

describe('`AbortSignal.timeout`', () => {
  const aborts = (signal: AbortSignal): Promise<boolean> =>
    endsInAnHour(new Promise((resolve) => signal.addEventListener('abort', resolve)));

  test('miss', async () => expect(await aborts(AbortSignal.timeout(hour))).toBe(false));
  test('cure', async () => {
    const controller = new AbortController();
    setTimeout(() => controller.abort(), hour);
    expect(await aborts(controller.signal)).toBe(true);
  });
});

describe('`performance` from `node:perf_hooks`', () => {
  const clock = { now: () => performance.now() };

  test('miss', () => expect(anHourOn(() => nodeClock.now())).toBeLessThan(hour / 2));
  test('cure', () => expect(anHourOn(clock.now)).toBe(hour));
});

describe('A global that it stored at import', () => {
  const [storedSleep, storedNow] = [promisify(setTimeout), Date.now];
  const now = (): number => Date.now();

  test('miss', async () => {
    expect(await endsInAnHour(storedSleep(hour, undefined, { ref: false }))).toBe(false);
    expect(anHourOn(storedNow)).toBeLessThan(hour / 2);
  });
  test('cure', async () => {
    expect(await endsInAnHour(promisify(setTimeout)(hour))).toBe(true);
    expect(anHourOn(now)).toBe(hour);
  });
});

describe('Files, sockets or `MessageChannel`', () => {
  /** It takes many real turns, so it outlasts an advance on any machine. */
  async function talk(): Promise<void> {
    for (let round = 0; round < 10; round++) {
      await readFile(__filename);
      const { port1, port2 } = new MessageChannel();
      port2.postMessage('hello');
      await new Promise((resolve) => port1.once('message', resolve));
      port1.close();
    }
  }

  test('miss', async () => {
    const talking = talk();
    expect(await endsInAnHour(talking.then(() => sleep(1)))).toBe(false);
    await talking;
    expect(jest.getTimerCount()).toBe(1);
  });
  test('cure', async () => {
    const talking = talk();
    const work = talking.then(() => sleep(1));
    await talking;
    expect(await endsInAnHour(work)).toBe(true);
  });
});

describe('An `await` between two timers', () => {
  const sleepTwice = (): Promise<unknown> => sleep(1).then(() => sleep(1));

  test('miss', async () => {
    void sleepTwice();
    jest.advanceTimersByTime(hour);
    await jest.advanceTimersByTimeAsync(0);
    expect(jest.getTimerCount()).toBe(1);
  });
  test('cure', async () => expect(await endsInAnHour(sleepTwice())).toBe(true));
});

describe('`nextTick` or `queueMicrotask`', () => {
  async function callbacksInARealTurn(): Promise<number> {
    let count = 0;
    process.nextTick(() => count++);
    queueMicrotask(() => count++);
    await new Promise((resolve) => nodeTimers.setImmediate(resolve));
    return count;
  }

  test('miss', async () => expect(await callbacksInARealTurn()).toBe(0));
  test('cure', async () => {
    jest.useFakeTimers({ doNotFake: ['nextTick', 'queueMicrotask'] });
    expect(await callbacksInARealTurn()).toBe(2);
  });
});
