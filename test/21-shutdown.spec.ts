import { beforeEach, describe, expect, jest, test } from '@jest/globals';
import { workFor } from './scenarios/fake-work';
import { oddErrors } from './scenarios/odd-values';
import { type Plan, runDeploy } from './scenarios/shutdown';
import { expectContractKept, expectNothingLost } from './scenarios/shutdown-rules';
import {
  allLists,
  expectNothingLeft,
  expectThat,
  ifItFails,
  loadAnswer,
  play,
  range,
  resultOf,
  rule,
  schedules,
  sleep,
  Timeline,
  timersFired,
  virtualClock,
} from './support';

const kata = loadAnswer<typeof import('katas/21-shutdown/shutdown')>();

/** Saves are given by how long their writes take, and signals by when shutdown is called, in ms. */
const replay = async (plan: Plan) => expectNothingLost(await runDeploy(kata.createSaver, plan));
/** The same, and no timer may be left. */
const replayToExit = async (plan: Plan) =>
  expectContractKept(await runDeploy(kata.createSaver, plan));

const diskFull = new Error('disk full');
const failing = (ms: number) => ({ ms, fails: diskFull });

const whyShared =
  'Those are the times at which two savers closed the store. Is any of your state declared outside createSaver?';

/** Two savers with one store, and 200 ms of grace. Each makes one save, and is then shut down. */
async function stopTwoSavers(writeMs: number[], signalAt: number[]) {
  const timeline = new Timeline(`2 savers, shut down at ${signalAt.join(' and ')} ms`);
  const store = {
    write: (note: string) => timeline.work(`write ${note}`, writeMs[Number(note) - 1], () => {}),
    close: () => timeline.work('close', 10, () => {}),
  };
  const savers = writeMs.map(() => kata.createSaver(store, 200));

  const call = await play(() =>
    Promise.all(
      savers.flatMap((saver, index) => [
        saver.save(`${index + 1}`),
        sleep(signalAt[index]).then(() => saver.shutdown()),
      ]),
    ),
  );

  resultOf(call, 'One saver was refused, or failed, because of the other.');
  // To the nearest 10 ms, since closing may come a turn late.
  return { call, closedAt: timeline.all('close').map(({ start }) => Math.round(start / 10) * 10) };
}

beforeEach(() => {
  jest.useFakeTimers(virtualClock);
});

describe('step 1, everyday', () => {
  // The first two specs are plain Jest, to copy into your own projects.
  test('writes a note, and resolves when it is written', async () => {
    const store = {
      write: jest.fn(() => new Promise<void>((resolve) => setTimeout(resolve, 10))),
      close: () => Promise.resolve(),
    };
    const onSaved = jest.fn();

    const saved = kata.createSaver(store, 1000).save('buy milk').then(onSaved);

    await jest.advanceTimersByTimeAsync(9);
    expect(store.write.mock.calls).toEqual([['buy milk']]);
    expect(onSaved).not.toHaveBeenCalled();

    await jest.advanceTimersByTimeAsync(100);
    await saved;
  });

  test('closes the store on shutdown', async () => {
    const store = { write: () => Promise.resolve(), close: jest.fn(() => Promise.resolve()) };

    const stopped = kata.createSaver(store, 1000).shutdown();
    await jest.advanceTimersByTimeAsync(100);

    expect(store.close).toHaveBeenCalledTimes(1);
    await stopped;
  });

  ifItFails(
    'writes a note, and resolves when it is written',
    'Those are the calls of write, 9 ms after one save.',
    'The save resolved before its write, which takes 10 ms, had ended.',
  );
  ifItFails(
    'closes the store on shutdown',
    'Nothing was being written, so there was no need to wait for the 1000 ms of grace.',
  );

  test('writes notes side by side, equal ones too', async () => {
    await replay({ saves: [30, 10, { at: 10, ms: 10 }, ...range(12).map(() => 20)], signals: [] });
    await replay({ saves: [0, 0, 20].map((at) => ({ at, ms: 10, note: '' })), signals: [50] });
    await replay({ saves: [{ ms: 10, note: ' Buy Milk\n' }], signals: [] });
    // The grace is no limit on an ordinary write.
    await replay({ saves: [50], signals: [100], graceMs: 20 });
  });

  test('tells only its own caller that a write failed', async () => {
    const failures = [...oddErrors, undefined, null, 0].map((fails) => ({ ms: 10, fails }));
    for (const failure of [...failures, { ms: 0, throws: diskFull }]) {
      await replay({ saves: [failure, 20, { at: 20, ms: 10 }], signals: [50] });
    }
  });

  test('waits for the store to close, and passes on its failure', async () => {
    await replay({ saves: [], signals: [0], close: { ms: 50 }, graceMs: 20 });
    for (const close of [failing(10), { ms: 10, fails: undefined }, { ms: 0, throws: diskFull }]) {
      await replay({ saves: [10], signals: [20], close });
    }
  });

  test('stays shut down', () =>
    replay({ saves: [10, { at: 50, ms: 10 }, { at: 70, ms: 10 }], signals: [20, 60] }));

  test('shares nothing between savers', async () => {
    const { closedAt } = await stopTwoSavers([50, 5], [100, 10]);

    expectThat(closedAt, whyShared, 'shared state').toEqual([10, 100]);
  });
});

describe('step 2, lost saves', () => {
  test('★ loses no save that is under way at a deploy', async () => {
    for (const saves of [[30, 50], [30], [50, 5, 30], range(20).map((n) => 20 + ((n * 7) % 20))]) {
      await replay({ saves, signals: [10] });
    }
  });

  test('loses no save when another one fails', async () => {
    for (const fails of [diskFull, undefined]) {
      await replay({ saves: [{ ms: 20, fails }, 50], signals: [10] });
      await replay({ saves: [20, { ms: 50, fails }], signals: [10] });
    }
    await replay({ saves: [failing(5), { ms: 0, throws: diskFull }, failing(20)], signals: [10] });
  });

  test('loses no save that came at the last moment, or twice', async () => {
    await replay({ saves: [30], signals: [0] });
    for (const times of [
      [5, 50],
      [50, 5],
      [20, 50],
    ]) {
      await replay({ saves: times.map((ms) => ({ ms, note: 'same' })), signals: [10] });
    }
  });

  test('gives slow saves the whole grace, and no more', async () => {
    await replay({ saves: [Infinity], signals: [50], graceMs: 100 });
    await replay({ saves: [80, 120, 200, failing(300)], signals: [50], graceMs: 100 });
    await replay({ saves: [30], signals: [10], graceMs: 0 });
    await replay({ saves: [Infinity], signals: [10], graceMs: 90_000 });
    await replay({ saves: [30], signals: [10], graceMs: 2 ** 31 - 1 });
    await replay({ saves: [Infinity], signals: [10], graceMs: 20, close: failing(50) });
  });
});

describe('step 3, a busy deploy', () => {
  test('loses no save that arrives during a deploy', async () => {
    // B comes while A is being written, while the store closes, or straight after the signal.
    for (const at of [20, 35, 'just after the signal'] as const) {
      await replay({ saves: [30, { at, ms: 30 }], signals: [10] });
    }
    await replay({ saves: [{ at: 'just after the signal', ms: 10 }], signals: [0] });
    await replay({ saves: [0, 20].map((at) => ({ at, ms: 30, note: 'same' })), signals: [10] });
  });

  test('loses no save when the signal comes twice', async () => {
    for (const signals of [
      [10, 20],
      [10, 35],
      [0, 0],
      [10, 15, 20, 50],
    ]) {
      await replay({ saves: [30], signals });
    }
    await replay({ saves: [], signals: [0, 0] });
  });

  test('stays shut down when the store could not be closed', async () => {
    const failures = [diskFull, undefined, null, 0].map((fails) => ({ ms: 10, fails }));
    for (const close of [...failures, { ms: 0, throws: diskFull }]) {
      await replay({ saves: [30, { at: 60, ms: 10 }], signals: [10, 20, 50], close });
      await replay({ saves: [{ at: 60, ms: 10 }], signals: [10, 15, 50], close });
    }
  });

  test('closes once, and waits for that, when a write outlasts the grace', async () => {
    // The store closes from 30 to 60 ms. The write ends in that time, as it is up, or later.
    for (const close of [{ ms: 30 }, { ms: 30, fails: new Error('cannot close') }]) {
      for (const write of [40, failing(40), 60, 80, failing(80)]) {
        await replay({ saves: [write], signals: [10, 50, 100], graceMs: 20, close });
      }
      // The other way round: the grace runs out while the store closes.
      await replay({ saves: [20], signals: [10, 40], graceMs: 20, close });
    }
  });
});

describe('step 4, the slow exit', () => {
  test('lets the process exit as soon as the store is closed', async () => {
    for (const saves of [[], [30], [30, failing(20), 50]]) {
      await replayToExit({ saves, signals: [10] });
    }
    await replayToExit({ saves: [500], signals: [10] });
    rule(
      timersFired().count < 20,
      'Your code woke up again and again to look at the writes. Await them.',
    );
  });

  test('lets the process exit after a second signal, or a failure to close', async () => {
    await replayToExit({ saves: [30], signals: [10, 20, 100] });
    for (const close of [failing(10), { ms: 0, throws: diskFull }]) {
      for (const saves of [[], [30]]) await replayToExit({ saves, signals: [10], close });
    }
  });

  test('lets the process exit when two savers shut down together', async () => {
    const both = await stopTwoSavers([50, 80], [10, 20]);
    expectThat(both.closedAt, whyShared, 'shared state').toEqual([50, 80]);
    expectNothingLeft(both.call);

    const oneHangs = await stopTwoSavers([50, 500], [10, 20]);
    expectThat(oneHangs.closedAt, whyShared, 'shared state').toEqual([50, 220]);
  });

  test('keeps the contract wherever the writes end', async () => {
    for (const saves of allLists([10, 30, failing(30), 60, 80], 2)) {
      await replayToExit({ saves, signals: [10, 40], graceMs: 50 });
    }
    for (const saves of [[], [40, { at: 30, ms: 10 }]]) {
      await replayToExit({ saves, signals: [10, 15, 50], graceMs: 0 });
    }
    await replayToExit({ saves: [40], signals: [10], graceMs: 20, close: failing(30) });
    // One never ends. Saves and signals come during the grace, during close, and after it.
    const late = [50, 115, 150].map((at) => ({ at, ms: 10 }));
    await replayToExit({ saves: [Infinity, ...late], signals: [10, 50, 115, 150], graceMs: 100 });
  });

  test('keeps the contract when things happen in one turn, a few microtasks apart', async () => {
    for (const { things, event, choose } of schedules({ things: [1, 4], seeded: 8 })) {
      await replayToExit({ saves: things.map(workFor), signals: [choose([0, event])] });
    }
    // The signal comes as a write ends, just before or after a new save.
    for (const { things, event } of schedules({ things: [1, 1], hasEvent: true, seeded: 4 })) {
      const late = { at: { ms: 10, microtasks: 4 }, ms: 20 };
      await replayToExit({ saves: [...things.map(workFor), late], signals: [event] });
      await replayToExit({ saves: things.map(workFor), signals: [0, event], close: { ms: 0 } });
    }
  });
});
