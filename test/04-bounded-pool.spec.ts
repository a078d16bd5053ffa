import { beforeEach, describe, expect, jest, test } from '@jest/globals';
import {
  expectContractKept,
  expectFirstFailure,
  expectStopByNextTurn,
  type Plan,
  type PoolRun,
  runTasks,
  whyLimitFailed,
} from './scenarios/bounded-pool';
import { workFor } from './scenarios/fake-work';
import { sharedWork } from './scenarios/lookalikes';
import { expectLeftUnchanged, oddFailures, oddValues } from './scenarios/odd-values';
import { expectEachCallAfresh } from './scenarios/repeated-calls';
import {
  expectArrayReadAfresh,
  expectEarlierTurnWins,
  expectLongListKept,
} from './scenarios/task-lists';
import {
  allLists,
  allOrders,
  expectEachRefused,
  expectFailure,
  expectNothingLeft,
  expectThat,
  ifItFails,
  lastAwait,
  loadAnswer,
  play,
  plural,
  range,
  resultOf,
  rule,
  schedules,
  show,
  sleep,
  Timeline,
  virtualClock,
} from './support';

const kata = loadAnswer<typeof import('katas/04-bounded-pool/bounded-pool')>();

/** Tasks are given by their durations in ms, and resolve with their names: A, B, C... */
const pool = (plans: Plan[], limit: number) => runTasks(kata.runPool, plans, limit);
/** Tasks of this kind that start together end in the same microtask. */
const inStep = { ms: 10, microtasks: 0 };
const diskError = new Error('disk full');

beforeEach(() => {
  jest.useFakeTimers(virtualClock);
});

describe('step 1, the pool', () => {
  // The first two specs are plain Jest, to copy into your own projects.
  test('runs one task and resolves with its result', async () => {
    const task = jest.fn(() => new Promise((resolve) => setTimeout(resolve, 10, 'A')));
    const onSettled = jest.fn();

    // Not awaited yet: nothing can end until the test moves the clock.
    const results = Promise.resolve(kata.runPool([task], 3)).finally(onSettled);

    await jest.advanceTimersByTimeAsync(9);
    expect(task).toHaveBeenCalled();
    expect(onSettled).not.toHaveBeenCalled();

    await jest.advanceTimersByTimeAsync(100);
    expect(await results).toEqual(['A']);
  });

  test('starts each task once, in input order', async () => {
    const work = jest.fn((name: string) => new Promise((resolve) => setTimeout(resolve, 10, name)));
    const tasks = ['A', 'B', 'C', 'D'].map((name) => () => work(name));

    const results = kata.runPool(tasks, 2);
    await jest.advanceTimersByTimeAsync(100);

    expect(work.mock.calls.flat()).toEqual(['A', 'B', 'C', 'D']);
    await results;
  });

  ifItFails(
    'runs one task and resolves with its result',
    'The task had not been called after 9 ms. A task is a function: its work starts when you call it, with ().',
    'The call settled before its task, which takes 10 ms, had ended. Is every promise awaited or returned? forEach does not wait for an async callback, and nor does map.',
    'Is each task called and awaited, and its value kept?',
  );
  ifItFails('starts each task once, in input order', [
    'Those are the calls of 4 tasks, with limit 2. Is each task claimed, from the front, before any await lets another part of your code claim it too?',
    lastAwait,
  ]);

  test('★ runs tasks side by side, up to the limit', async () => {
    for (const limit of [3, 2, 6]) {
      const { call, peak, where } = await pool(Array<Plan>(limit).fill(10), limit);

      resultOf(call);
      rule(
        peak >= limit,
        `All ${limit} tasks could run at once, but at most ${peak} did. Is one task awaited before the next is called, though a slot is free?`,
        where.idle,
      );
    }
  });

  test('★ never runs more tasks at once than the limit', async () => {
    for (const limit of [2, 1, 3, 5]) {
      const { call, peak, where } = await pool([10, ...Array<Plan>(limit + 1).fill(50)], limit);

      resultOf(call);
      rule(
        peak <= limit,
        `${peak} tasks ran at once. A task runs from the moment it is called until its promise settles. Is a slot really free each time you call one?`,
        where.overflow,
      );
    }
  });

  test('gives the results in input order, not in finishing order', async () => {
    const { call } = await pool([30, 10, 5], 2);

    expectThat(
      resultOf(call),
      "Is each result stored at its task's index, as that was before the await?",
    ).toEqual(['A', 'B', 'C']);
  });

  test('★ refills a slot as soon as it is free', async () => {
    const { call, starts, where } = await pool([80, 30, 30, 15], 2);

    resultOf(call);
    // A start that is only a little late is a slip, which other specs catch.
    rule(
      starts[3] < 80,
      'Tasks C and D could both have run while A did, but a slot stood idle. Do you wait for a whole group, or for a timer, or deal out the tasks in advance?',
      where.idle,
    );
  });
});

describe('step 2, failures', () => {
  test('rejects with the first failure', async () => {
    const { call } = await pool(
      [
        { ms: 30, fails: new Error('too late') },
        { ms: 10, fails: diskError },
      ],
      2,
    );

    expectFailure(
      call,
      diskError,
      'First means first in time. Is the failure caught and dropped, wrapped, or replaced by a later one?',
    );
    await expectEarlierTurnWins((tasks) => kata.runPool(tasks, 2), ['task A', 'task B']);
  });

  test('starts no more tasks after a failure', async () => {
    const { call, startedAfterFailure, where } = await pool(
      [{ ms: 10, fails: diskError }, 30, 10, 10],
      2,
    );

    expectThat(
      startedAfterFailure,
      'Those tasks started after A had failed. A rejection stops nothing by itself. How does the other slot learn of it?',
      where.unstopped,
    ).toEqual([]);
    expectFailure(call, diskError, 'Task A failed, so the call must too.');
    await expectStopByNextTurn(kata.runPool);
  });

  test('treats a task that throws like one that rejects', async () => {
    const { call, startedAfterFailure, where } = await pool(
      [10, 30, { ms: 0, throws: diskError }, 10, 10],
      2,
    );

    const cause =
      'Task C threw before it returned a promise. Is the call itself inside your try block?';
    expectFailure(call, diskError, cause);
    expectThat(startedAfterFailure, `Those tasks started later. ${cause}`, where.unstopped).toEqual(
      [],
    );
    await expectStopByNextTurn(kata.runPool, 'throws');
  });

  test("keeps one call's failure from the calls beside it and after it", async () => {
    const timeline = new Timeline('three calls with limit 1, of which the first fails');
    const task = (name: string, ms: number) => () => timeline.work(name, ms, () => name);
    const failing = () =>
      timeline.work('failing', 10, () => {
        throw diskError;
      });
    const cause = 'Is any of your state, such as a failure flag, declared outside the function?';

    const call = await play(
      () =>
        Promise.all([
          Promise.resolve(kata.runPool([failing], 1)).catch(() => 'rejected'),
          kata.runPool([task('beside A', 20), task('beside B', 10)], 1),
          sleep(40).then(() => kata.runPool([task('after', 10)], 1)),
        ]),
      { ifStuck: cause },
    );

    expectThat(resultOf(call, cause), cause, 'shared state').toEqual([
      'rejected',
      ['beside A', 'beside B'],
      ['after'],
    ]);
  });
});

describe('step 3, fine print', () => {
  test('fills a free slot in the same turn of the event loop', async () => {
    const { call, idleSince, where } = await pool([10, 10], 1);

    resultOf(call);
    rule(
      idleSince === undefined,
      `A slot was free at ${idleSince} ms and stayed empty until a later turn. Start the next task directly, with no setImmediate or timer between.`,
      where.idle,
    );
  });

  test('resolves with an empty array when there are no tasks', async () => {
    new Timeline('no tasks, limit 2');
    const call = await play(() => kata.runPool([], 2), {
      ifStuck: 'Does it settle when there are no tasks?',
    });

    expectThat(resultOf(call), 'With no tasks there are no results.').toEqual([]);
    await expectArrayReadAfresh((tasks) => kata.runPool(tasks, 2));
  });

  test('starts every task at once when the limit is huge, or Infinity', async () => {
    for (const [count, limit] of [
      [3, Infinity],
      [3, 2 ** 32],
      [2, Number.MAX_SAFE_INTEGER],
    ]) {
      const run = await pool(Array<Plan>(count).fill(10), limit);

      resultOf(run.call, whyLimitFailed(run));
      rule(
        run.peak === count,
        `At most ${run.peak} of the ${count} tasks ran at once, though the limit allows them all.`,
        run.where.idle,
      );
    }
  });

  test('keeps up with 1,000 tasks, all at once or a few at a time', async () => {
    await expectLongListKept((tasks) => kata.runPool(tasks, Infinity), 'task', 1000);
    await expectLongListKept((tasks) => kata.runPool(tasks, 999), 'task', 998);
    await expectLongListKept((tasks) => kata.runPool(tasks, 3), 'task', 1);
  });

  test('refuses a limit that is not a positive integer or Infinity', async () => {
    // No tasks come first: with a task, a bad limit can send a loop round for ever.
    for (const plans of [[], [10]]) {
      const startedWith: number[] = [];

      await expectEachRefused(
        [0, -1, 1.5, 0.5, NaN, -Infinity, 2 + 1e-12],
        'RangeError',
        async (limit) => {
          const { call, started } = await pool(plans, limit);
          if (started.length > 0) startedWith.push(limit);
          return call;
        },
        `Those are limits, each given with ${plural(plans.length, 'task')}. Check the limit first of all, and test for what a good one is: NaN < 1 is false, and so is NaN >= 1.`,
      );
      rule(
        startedWith.length === 0,
        `A task was started with each of the limits ${show(startedWith)}. Check the limit first.`,
        'the beginning',
      );
    }
  });

  test("leaves the caller's array unchanged", async () => {
    const { call, isInputIntact, where } = await pool([10, 10, 10], 2);

    resultOf(call);
    rule(
      isInputIntact,
      'The array of tasks was changed. shift() and splice() do that: use an index, or a copy.',
      where.changed,
    );
    const frozen = await runTasks(
      (tasks, limit) => kata.runPool(Object.freeze(tasks), limit),
      [0, 0],
      1,
    );
    resultOf(frozen.call, 'This array was frozen. Do you change it, even for a while?');
  });

  test('shares nothing between calls, even when a task runs a pool of its own', async () => {
    const timeline = new Timeline('a pool with limit 2 inside one with limit 1');
    const task = (name: string) => () => timeline.work(name, 10, () => name);
    const inner = async () => kata.runPool([task('inner A'), task('inner B')], 2);
    const cause = 'Is any of your state, such as the limit, declared outside the function?';

    const call = await play(() => kata.runPool<unknown>([inner, task('C'), task('D')], 1), {
      ifStuck: cause,
    });

    expectThat(resultOf(call), cause, 'shared state').toEqual([['inner A', 'inner B'], 'C', 'D']);
    const [a, b, c, d] = timeline.rows.map(({ start }) => start);
    rule(
      a === b && c > b && d > c,
      `Each call should keep to its own limit. ${cause}`,
      'shared state',
    );
  });

  test('runs the tasks afresh for each call, even with the same array', () =>
    expectEachCallAfresh({
      startsAfter: { 'task A': 0, 'task B': 10 },
      prepare(work) {
        const tasks = [() => work('task A'), () => work('task B')];
        return () => kata.runPool(tasks, 1);
      },
      resultFor: (calledAt) => [calledAt, calledAt],
    }));

  test('leaves no timer behind', async () => {
    const succeeding = await pool([10, 10], 1);
    resultOf(succeeding.call);
    expectNothingLeft(succeeding.call);

    const failing = await pool([{ ms: 10, fails: diskError }, 20], 2);
    expectNothingLeft(failing.call);
  });

  test('counts each place in the list, even with the same function or promise', async () => {
    const expectEachCounted = (run: PoolRun, cause: string) => {
      rule(
        run.peak <= 2,
        `${run.peak} tasks ran at once, with limit 2. ${cause}`,
        run.where.overflow,
      );
      expectThat(resultOf(run.call, cause), cause).toEqual(run.values);
      expectContractKept(run);
    };

    expectEachCounted(
      await runTasks(kata.runPool, [10, 30, 10, 10], 2, { isOneFunction: true }),
      'The same function was listed four times. Do you look tasks up by identity, with indexOf, a Set or a Map?',
    );
    expectEachCounted(
      await runTasks(kata.runPool, [0, 0], Infinity, { isOneFunction: true }),
      'The same function was listed twice, and is two tasks at any limit.',
    );
    expectEachCounted(
      await pool([sharedWork('A'), sharedWork('A', 0), 10], 2),
      'A and B returned the same promise, and are still two tasks. A Set or a Map holds it only once.',
    );
  });

  test('passes on any value as a result or a failure, falsy ones too', async () => {
    for (const limit of [1, 2, Infinity]) {
      expectContractKept(await pool([10, ...oddValues.map((gives) => ({ ms: 0, gives }))], limit));
    }
    await expectLeftUnchanged(
      (gives) => pool([{ ms: 0, gives }], 1),
      (fails) => pool([{ ms: 0, fails }], 1),
    );
    for (const fails of oddFailures) {
      const run = await pool([{ ms: 10, fails }, 20, { ms: 30, fails: 'later' }, 10], 3);

      expectFirstFailure(
        run,
        'A task may reject with anything. Keep "has it failed?" apart from "with what?".',
      );
      expectContractKept(run);
    }
    // One slot, or a slot for every task, invites a path of its own. So does a throw.
    for (const failure of oddFailures) {
      expectContractKept(await pool([{ ms: 0, fails: failure }, 0], 1));
      expectContractKept(await pool([0, { ms: 0, throws: failure }], Infinity));
    }
    for (const limit of [1, 2, Infinity]) {
      for (const ending of ['gives', 'fails', 'throws']) {
        expectContractKept(await pool([10, { ms: 0, [ending]: undefined }, 0], limit));
      }
    }
  });

  test('keeps the contract for every order of completion, with ties, at each limit', async () => {
    for (const plans of [1, 2, 3].flatMap((length) => allLists([10, 20, 0], length))) {
      for (const limit of range(plans.length)) {
        // With one slot no task overlaps another, so a second duration adds nothing.
        if (limit > 0 || !plans.includes(20)) expectContractKept(await pool(plans, limit + 1));
      }
    }
    // Four tasks can end in 8 orders at limit 2, and in 18 at limit 3. These are all of them.
    for (const first of allOrders([20, 30])) {
      for (const last of allLists([4, 16], 2)) {
        expectContractKept(await pool([...first, ...last], 2));
      }
    }
    for (const first of allOrders([20, 30, 40])) {
      for (const last of [5, 15, 25]) expectContractKept(await pool([...first, last], 3));
    }
    expectContractKept(await pool([3_600_000, 7_200_000, 10], 2));
    expectContractKept(await pool([80, 30, 30, 15], 2));
    expectContractKept(await pool([20, 10, 20], 4));
  });

  test('keeps the contract wherever a failure falls', async () => {
    const failures = [
      { ms: 10, fails: diskError },
      { ms: 30, fails: diskError },
      { ms: 0, fails: diskError },
      { ms: 0, throws: diskError },
    ];
    const others: { plans: Plan[]; limits: number[] }[] = [
      { plans: [10, 20], limits: [1] },
      { plans: [10, 20, 10], limits: [2, 3] },
      { plans: [20, 10, 20], limits: [2] },
      { plans: [{ ms: 20, fails: 'another' }, 40, 10], limits: [2, 3] },
    ];
    for (const { plans, limits } of others) {
      for (const position of range(plans.length + 1)) {
        for (const failure of failures) {
          for (const limit of limits) {
            expectContractKept(await pool(plans.toSpliced(position, 0, failure), limit));
          }
        }
      }
    }
    // With a slot for every task there is nothing to wait for, and every rule still holds.
    const throwing = { ms: 0, throws: diskError };
    for (const limit of [3, 4, Infinity]) {
      expectContractKept(await pool([{ ms: 10, fails: 'later' }, throwing, throwing], limit));
    }
    for (const failure of [failures[0], throwing]) expectContractKept(await pool([failure], 1));
  });

  test('keeps the contract when tasks end in one turn, a few microtasks apart', async () => {
    for (const { things, choose } of schedules({ things: [2, 5], seeded: 12 })) {
      // More are waiting: one for each of two slots as they end, and one for a later turn.
      const plans = [...things.map(workFor), inStep, inStep, inStep];
      expectContractKept(await pool(plans, choose([2, 3, 1, Infinity])));
    }
    expectContractKept(await pool(Array<Plan>(10).fill(inStep), 4));
    const many = range(30).map((index) => ({ ...inStep, ms: 10 + ((index * 7) % 5) * 10 }));
    for (const limit of [7, 29]) expectContractKept(await pool(many, limit));
  });
});
