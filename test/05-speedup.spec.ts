import { beforeEach, describe, jest, test } from '@jest/globals';
import type { Runner, Timing } from 'katas/05-speedup/speedup';
import { errorsOfEachKind } from './scenarios/errors';
import { workFor } from './scenarios/fake-work';
import {
  clockFrom,
  handClock,
  type Plan,
  runBatch,
  type Schedule,
  slowdown,
} from './scenarios/speedup';
import {
  exactly,
  expectContractKept,
  expectNoSpeedup,
  expectOutcomesPassedOn,
  expectRunnerInCharge,
  expectSpeedup,
  expectTiming,
} from './scenarios/speedup-rules';
import {
  afterThisTurn,
  allLists,
  allOrders,
  expectFailure,
  expectNothingLeft,
  expectThat,
  falsyValues,
  loadAnswer,
  observe,
  type Outcome,
  play,
  promiseForAnswer,
  range,
  resultOf,
  rule,
  schedules,
  showOnFailure,
  sleep,
  Timeline,
  virtualClock,
} from './support';

const kata = loadAnswer<typeof import('katas/05-speedup/speedup')>();

/** Tasks are given by their durations, in ms of the injected clock. */
const measure = (plans: Plan[], schedule: Schedule = {}, clock = clockFrom()) =>
  runBatch(kata.measureBatch, plans, schedule, clock);

const runAll: Runner = (tasks) => Promise.allSettled(tasks.map(async (task) => task()));
const diskError = new Error('disk full');

beforeEach(() => {
  jest.useFakeTimers(virtualClock);
});

describe('measureBatch', () => {
  test('calls run once, and leaves it to start the tasks', async () => {
    const batch = await measure([10, 10], { limit: 1, setUpMs: 5 });

    resultOf(batch.call);
    expectRunnerInCharge(batch);
  });

  test('times one task on the injected clock', async () => {
    const batch = await measure([40]);

    expectTiming(
      batch,
      { wallMs: 40 },
      'Read the clock before you call run and after you await it.',
    );
    expectTiming(batch, { taskMs: [40] }, 'Does the wrapper await its task between two readings?');
  });

  test('★ times four 40 ms tasks at 160 ms in series, 80 at limit 2', async () => {
    const cause =
      'The wall time depends on how the tasks overlap, so measure it: read the clock on both sides of run.';

    expectTiming(await measure([40, 40, 40, 40], { limit: 1 }), { wallMs: 160 }, cause);
    expectTiming(await measure([40, 40, 40, 40], { limit: 2 }), { wallMs: 80 }, cause);
    // The same mean and the same limit give another wall time.
    expectTiming(await measure([10, 10, 10, 130], { limit: 2 }), { wallMs: 140 }, cause);
    expectTiming(await measure([30, 30, 30, 30, 30], { limit: 3 }), { wallMs: 60 }, cause);
  });

  test('★ still sums their times to 160 ms at limit 2', async () => {
    const cause =
      "A task's time leaves out its wait for a slot. Is its start read inside its wrapper, into a variable of its own?";

    for (const { taskMs, limit, sumMs } of [
      { taskMs: [40, 40, 40, 40], limit: 2, sumMs: 160 },
      { taskMs: [10, 20, 30, 40, 50], limit: 3, sumMs: 150 },
    ]) {
      const batch = await measure(taskMs, { limit });

      expectTiming(batch, { taskMs }, cause);
      expectTiming(batch, { sumMs }, 'Add up taskMs. Time that tasks share counts for each.');
    }
  });

  test('keeps task times in input order, however they start and end', async () => {
    const cause = "Does each wrapper keep its own start, and store its time at its task's index?";

    for (const order of [range(3), [2, 0, 1]]) {
      expectTiming(
        await measure([30, 10, 20], { order, limit: 2 }),
        { taskMs: [30, 10, 20] },
        cause,
      );
    }
  });

  test('takes the mean over the task times', async () => {
    const batch = await measure([10, 20, 60]);

    expectTiming(batch, { meanMs: 30 }, 'It is sumMs, not wallMs, over the number of tasks.');
  });

  test("counts the runner's set-up and wind-down in the wall time", async () => {
    const batch = await measure([10, 20], { setUpMs: 5, windDownMs: 15 });

    expectTiming(batch, { wallMs: 40 }, 'It spans all of run, not first start to last end.');
  });

  test('gives a sum and a mean of 0 for no tasks, and still times run', async () => {
    const batch = await measure([], { setUpMs: 5 });

    resultOf(batch.call, 'Does your reduce have a starting value?');
    expectTiming(batch, { taskMs: [], sumMs: 0 }, 'With no tasks there are no times to add.');
    expectTiming(batch, { meanMs: 0 }, '0 / 0 is NaN, so this needs a case of its own.');
    expectTiming(batch, { wallMs: 5 }, 'run is called and timed even with no tasks.');
  });

  test("passes each task's value or failure on to run", async () => {
    const batch = await measure([10, { ms: 20, fails: diskError }]);

    resultOf(batch.call, 'This runner carries on after a failure, and resolves.');
    expectOutcomesPassedOn(batch);
  });

  test('times a task that fails', async () => {
    const batch = await measure([{ ms: 20, fails: diskError }, 10]);

    const cause = 'A rejection skips the lines after the await. Which block runs either way?';
    expectTiming(batch, { taskMs: [20, 10] }, cause);
  });

  test('rejects as run does', async () => {
    for (const fails of [...errorsOfEachKind, ...falsyValues]) {
      const { call } = await measure([{ ms: 0, fails: 'another' }, 10], { order: [0], fails });

      expectFailure(call, fails, "Pass run's failure on as it is, whatever its value.");
    }

    showOnFailure(() => 'run throws before it returns a promise');
    const throwing: Runner = () => {
      throw diskError;
    };
    const call = await play(() => kata.measureBatch([], throwing, handClock()));
    expectFailure(call, diskError, 'A throw from run counts as its rejection.');
  });

  test('counts work that is done before the first await', async () => {
    for (const ending of ['returns', 'throws']) {
      showOnFailure(() => `run computes for 3 ms, then its task computes for 7 ms and ${ending}`);
      const clock = handClock();
      const task = () => {
        clock.advance(7);
        if (ending === 'throws') throw diskError;
        return Promise.resolve();
      };
      const run: Runner = (tasks) => {
        clock.advance(3);
        return runAll(tasks);
      };

      const call = await play(() => kata.measureBatch([task], run, clock));

      const cause = 'A function starts work when it is called. Read the clock before the call.';
      const ifThrown =
        'The task threw before it returned a promise. Is the call itself inside your try block?';
      expectTiming({ call }, { wallMs: 10 }, cause);
      expectTiming({ call }, { taskMs: [7] }, ending === 'throws' ? ifThrown : cause);
    }
  });

  test('lets no turn of the event loop into a measurement', async () => {
    showOnFailure(() => 'a 10 ms task, with 500 ms of other work before and after its turn');
    const clock = handClock();
    const keepBusyAfterThisTurn = () => afterThisTurn(() => clock.advance(500));
    const at = { runStart: 0, taskStart: 0, runEnd: 0 };
    const task = () => {
      at.taskStart = clock.now();
      return Promise.resolve(clock.advance(10));
    };
    const run: Runner = async (tasks) => {
      at.runStart = clock.now();
      keepBusyAfterThisTurn();
      await runAll(tasks);
      at.runEnd = clock.now();
    };

    keepBusyAfterThisTurn();
    const call = await play(() => kata.measureBatch([task], run, clock));

    resultOf(call);
    const cause =
      'Other code ran inside your measurement. Do you wait for a timer or setImmediate there?';
    rule(
      at.taskStart === at.runStart,
      `The task started a turn after its wrapper was called. ${cause}`,
    );
    expectTiming({ call }, { taskMs: [10], wallMs: at.runEnd - at.runStart }, cause);
  });

  test('has the last time ready when run ends with its task', async () => {
    showOnFailure(() => "run returns its one wrapper's promise, so both end in the same microtask");
    const clock = handClock();
    const task = () =>
      promiseForAnswer<void>((resolve) => setTimeout(() => resolve(clock.advance(10)), 10));

    const call = await play(() => kata.measureBatch([task], ([wrapper]) => wrapper(), clock));

    const cause = "Is the time stored before the wrapper's own promise settles?";
    expectTiming({ call }, { taskMs: [10], sumMs: 10, meanMs: 10, wallMs: 10 }, cause);
  });

  test('rounds nothing, wherever the clock starts', async () => {
    for (const origin of [0, -10, -9000.5, 2 ** 40]) {
      expectContractKept(await measure([10, 0.25, 2 + 1 / 1024], { limit: 1 }, clockFrom(origin)));
    }

    showOnFailure(() => 'one task, which computes for a third of a millisecond');
    const clock = handClock(0);
    const task = () => Promise.resolve(clock.advance(1 / 3));
    const call = await play(() => kata.measureBatch([task], runAll, clock));
    expectTiming({ call }, { taskMs: [1 / 3], wallMs: 1 / 3 }, 'Keep every digit.', exactly);
  });

  test('calls now as a method of the clock', async () => {
    const clock = handClock();

    resultOf((await measure([0], {}, clock)).call);

    rule(
      !clock.wasDetached,
      'now was called without its clock, so "this" is lost inside it. With performance as the clock, that throws. Write clock.now().',
    );
  });

  test('shares nothing between calls, or between two listings of a task', async () => {
    const clock = clockFrom();
    const timeline = new Timeline('three calls on one array, [task, task]', () => clock.now());
    const durations = [40, 30, 20, 5, 15, 10];
    const task = () => timeline.work('task', (durations.shift() ?? 0) * slowdown, () => {});
    const tasks = [task, task];
    const calls: Outcome<Timing>[] = [];

    await play(
      async () => {
        for (const pauseMs of [10, 40, 20]) {
          calls.push(
            observe(() => kata.measureBatch(tasks, runAll, clock), `call ${calls.length + 1}`),
          );
          await sleep(pauseMs * slowdown);
        }
      },
      { label: '' },
    );

    const cause =
      'Is any of your state declared outside the function, or looked up by task and not by index?';
    expectTiming(
      { call: calls[0] },
      { taskMs: [40, 30], wallMs: 40, sumMs: 70 },
      `That is call 1. ${cause}`,
    );
    expectTiming({ call: calls[1] }, { taskMs: [20, 5], wallMs: 20 }, `That is call 2. ${cause}`);
    expectTiming({ call: calls[2] }, { taskMs: [15, 10], wallMs: 15 }, `That is call 3. ${cause}`);
  });

  test("leaves the caller's array unchanged, and no timer behind", async () => {
    const { call, isInputIntact } = await measure([20, 10]);

    resultOf(call);
    rule(isInputIntact, 'The array of tasks was changed. Make a new one for the wrappers.');
    expectNothingLeft(call);
    expectNothingLeft((await measure([10], { fails: diskError })).call);
  });

  test('keeps the contract for every order, with ties, at each limit', async () => {
    for (const plans of [0, 1, 2].flatMap((length) => allLists([10, 20.5, 0], length))) {
      for (const limit of plans.length < 2 ? [1] : [1, 2]) {
        expectContractKept(await measure(plans, { limit }));
      }
    }
    for (const order of allOrders(range(3))) {
      for (const runner of [
        { limit: 1 },
        { limit: 2, setUpMs: 0.5, windDownMs: 2 },
        { limit: 3 },
      ]) {
        expectContractKept(await measure([30, 10, 20.125], { order, ...runner }));
      }
    }
    const many = range(13).map((index) => 1 + ((index * 7) % 13) * 250);
    expectContractKept(await measure(many, { limit: 4 }));
  });

  test('keeps the contract for any value or failure, wherever it falls', async () => {
    for (const value of [diskError, ...falsyValues]) {
      const atOnce = { ms: 0, throws: value };
      const plans = [
        { ms: 20, fails: value },
        { ms: 10, gives: value },
        atOnce,
        { ms: 0, fails: value },
      ];
      expectContractKept(await measure(plans, { limit: 2 }));
      if (value === diskError) expectContractKept(await measure(plans.toReversed(), { limit: 1 }));
    }
    expectContractKept(await measure(errorsOfEachKind.map((fails) => ({ ms: 10, fails }))));
    // run rejects at 10 ms, with two tasks still running.
    expectContractKept(await measure([10, 20, { ms: 30, fails: 'late' }], { fails: diskError }));
  });

  test('keeps the contract when tasks end in one turn, a few microtasks apart', async () => {
    for (const { things, choose } of schedules({ things: [2, 5], seeded: 2 })) {
      expectContractKept(await measure(things.map(workFor), { limit: choose([Infinity, 2, 3]) }));
    }
  });
});

describe('speedup', () => {
  function timing(wallMs: number, taskMs: number[]): Timing {
    const sumMs = taskMs.reduce((sum, ms) => sum + ms, 0);
    return { wallMs, taskMs, sumMs, meanMs: sumMs / (taskMs.length || 1) };
  }

  test('★ is 2 when 160 ms of wall time becomes 80', () => {
    const taskMs = [40, 40, 40, 40];
    const cause =
      'Divide the serial wall time by the concurrent one. The sums and means are equal, and show no gain.';

    expectSpeedup(kata.speedup, [timing(160, taskMs), timing(80, [...taskMs])], 2, cause);
    expectSpeedup(kata.speedup, [timing(90, [30, 30, 30]), timing(30, [30, 30, 30])], 3, cause);
  });

  test('★ compares wall times, even when overlap slows each task', () => {
    const cause = 'Only the two wall times say how long the user waited.';

    expectSpeedup(kata.speedup, [timing(160, [50, 50]), timing(80, [70, 70])], 2, cause);
    expectSpeedup(kata.speedup, [timing(500, [5, 9, 7]), timing(100, [90, 60, 80])], 5, cause);
  });

  test('is below 1 when concurrency made things worse', () => {
    const cause = 'A slowdown is a result too. Report it as it is.';

    expectSpeedup(kata.speedup, [timing(80, [40, 40]), timing(160, [150, 150])], 0.5, cause);
  });

  test('refuses timings of different numbers of tasks', () => {
    const cause =
      'A speedup needs the same tasks on both sides. First compare the lengths of taskMs.';

    for (const [serial, concurrent] of allLists([[], [40], [20, 20]], 2)) {
      if (serial.length === concurrent.length) continue;
      for (const serialMs of [90, 45, 0]) {
        expectNoSpeedup(kata.speedup, [timing(serialMs, serial), timing(45, concurrent)], cause);
      }
    }
  });

  test('refuses a concurrent wall time of 0', () => {
    const cause = 'Dividing by 0 throws nothing in JavaScript. Check first.';

    for (const serialMs of [40, 0]) {
      for (const taskMs of [[0], []]) {
        expectNoSpeedup(kata.speedup, [timing(serialMs, taskMs), timing(0, taskMs)], cause);
      }
    }
  });

  test('is the exact ratio for any other pair of wall times', () => {
    const cause =
      'Round nothing, and refuse only unequal numbers of tasks or a concurrent wall time of 0.';

    for (const taskMs of [[0, 0, 0], [0], []]) {
      for (const [serialMs, concurrentMs] of allLists([100, 3, 0.0001, 0], 2)) {
        if (concurrentMs === 0) continue;
        const [serial, concurrent] = [timing(serialMs, taskMs), timing(concurrentMs, taskMs)];
        expectSpeedup(kata.speedup, [serial, concurrent], serialMs / concurrentMs, cause);
      }
    }
  });

  test('finds each figure by its name, whatever the order of the keys', () => {
    const reordered = ({ wallMs, ...others }: Timing): Timing => ({ ...others, wallMs });
    const [serial, concurrent] = [timing(90, [30, 40]), timing(45, [35, 40])].map(reordered);

    expectSpeedup(kata.speedup, [serial, concurrent], 2, 'Here wallMs is the last key of each.');
  });

  test('changes neither timing', () => {
    const pair = (): [Timing, Timing] => [timing(60, [30, 10, 20]), timing(30, [30, 10, 20])];
    const timings = pair();

    expectSpeedup(kata.speedup, timings, 2, 'Divide the serial wall time by the concurrent one.');
    expectThat(timings, 'They belong to the caller. Only read them.').toEqual(pair());
  });
});
