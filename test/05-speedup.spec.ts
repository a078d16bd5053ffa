import { isDeepStrictEqual } from 'node:util';
import { beforeEach, describe, expect, jest, test } from '@jest/globals';
import type { Runner, Task, Timing } from 'katas/05-speedup/speedup';
import { workFor } from './scenarios/fake-work';
import { expectLeftUnchanged, oddFailures, oddValues } from './scenarios/odd-values';
import { expectNestedCallAfresh } from './scenarios/repeated-calls';
import {
  clockFrom,
  handClock,
  type Plan,
  runBatch,
  type Schedule,
  slowdown,
} from './scenarios/speedup';
import {
  expectContractKept,
  expectNoSpeedup,
  expectNoTurnMeasured,
  expectOutcomesPassedOn,
  expectRunFailure,
  expectRunnerInCharge,
  expectSpeedup,
  expectThrowPassedOn,
  expectTiming,
} from './scenarios/speedup-rules';
import { expectArrayReadAfresh } from './scenarios/task-lists';
import {
  allLists,
  allOrders,
  Changes,
  endingOf,
  expectFailure,
  expectNothingLeft,
  here,
  ifItFails,
  lastWriteTo,
  loadAnswer,
  mentionOf,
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
  type Where,
} from './support';

const kata = loadAnswer<typeof import('katas/05-speedup/speedup')>();

/** Tasks are given by their durations, in ms of the injected clock. */
const measure = (plans: Plan[], schedule: Schedule = {}, clock = clockFrom()) =>
  runBatch(kata.measureBatch, plans, schedule, clock);

const runAll: Runner = (tasks) => Promise.allSettled(tasks.map(async (task) => task()));
const diskError = new Error('disk full');

function timing(wallMs: number, taskMs: number[]): Timing {
  const sumMs = taskMs.reduce((sum, ms) => sum + ms, 0);
  return { wallMs, taskMs, sumMs, meanMs: sumMs / (taskMs.length || 1) };
}

const useFakeTimers = () => void jest.useFakeTimers(virtualClock);

describe('step 1, the two times', () => {
  describe('measureBatch', () => {
    beforeEach(useFakeTimers);

    // The first two specs are plain Jest, to copy into your own projects.
    test('calls run once, with a wrapper for each task', async () => {
      const task = () => new Promise((resolve) => setTimeout(resolve, 10));
      const run = jest.fn<Runner>((wrappers) => Promise.all(wrappers.map((wrapper) => wrapper())));

      // Not awaited yet: nothing can end until the test moves the timers.
      const measuring = kata.measureBatch([task, () => task()], run, { now: () => 0 });
      await jest.advanceTimersByTimeAsync(100);

      expect(run).toHaveBeenCalledTimes(1);
      expect(run.mock.calls[0][0]).toEqual([expect.any(Function), expect.any(Function)]);
      await measuring;
    });

    test('takes the wall time from the injected clock', async () => {
      // This clock moves only when the test says so.
      let time = 5000;
      const clock = { now: () => time };
      const task = async () => {
        await new Promise((resolve) => setTimeout(resolve, 10));
        time += 40;
      };

      const measuring = kata.measureBatch([task], async ([wrapper]) => await wrapper(), clock);
      await jest.advanceTimersByTimeAsync(100);

      expect(await measuring).toMatchObject({ wallMs: 40 });
    });

    ifItFails(
      'calls run once, with a wrapper for each task',
      'There were two tasks. Hand all their wrappers to run, in one call.',
      'That is what run was given for two tasks. A wrapper is a function that calls its task, not a promise.',
    );
    ifItFails('takes the wall time from the injected clock', [
      'The one task moved the injected clock on by 40 ms. Read clock.now(), not a global clock, before you call run and after you await it. Does the wrapper wait for its task?',
      () =>
        mentionOf('performance', 'This is a global clock:') ??
        mentionOf('Date', 'This is a global clock:') ??
        lastWriteTo('wallMs', 'Your code set wallMs here:'),
    ]);

    test('leaves it to run to start the tasks', async () => {
      const batch = await measure([10, 10], { limit: 1, setUpMs: 5 });

      resultOf(batch.call);
      expectRunnerInCharge(batch);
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
        "A task's time leaves out its wait for a slot. Does its wrapper read its own start, await it, and read its end?";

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
  });

  describe('speedup', () => {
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
  });
});

describe('step 2, failures', () => {
  describe('measureBatch', () => {
    beforeEach(useFakeTimers);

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

    test('times a task that throws before it returns a promise', async () => {
      const batch = await measure([{ busyMs: 7, ms: 0, throws: diskError }]);

      const cause = 'Task A threw at once. Is the call itself inside your try block?';
      expectTiming(batch, { taskMs: [7] }, cause);
      expectOutcomesPassedOn(batch);
    });

    test('rejects as run does', async () => {
      expectRunFailure(await measure([{ ms: 10, fails: 'another' }, 10], { fails: diskError }));

      await expectThrowPassedOn(kata.measureBatch, diskError);

      const timeline = new Timeline('run waits 10 ms for its task, then rejects');
      const endless = () => new Promise(() => timeline.begin('task A'));
      const run: Runner = ([wrapper]) =>
        Promise.race([
          wrapper(),
          timeline.work('run', 10, () => {
            throw diskError;
          }),
        ]);
      const cause = 'Once run has rejected, there is nothing more to wait for.';

      const gaveUp = await play(() => kata.measureBatch([endless], run, handClock()), {
        ifStuck: cause,
      });

      expectFailure(gaveUp, diskError, cause);
    });

    test('leaves the wrappers working after run has rejected', async () => {
      new Timeline('run rejects, and 10 ms later it calls a wrapper, as a pool may');
      let late: Outcome<unknown> = { status: 'pending' };
      const run: Runner = ([wrapper]) => {
        setTimeout(() => (late = observe(wrapper, 'the wrapper')), 10);
        return Promise.reject(diskError);
      };

      await play(() => kata.measureBatch([() => Promise.resolve('A')], run, handClock()));

      rule(
        late.value === 'A',
        `The task resolves with 'A', but its wrapper ${endingOf(late)}. Only run decides which tasks start.`,
        late,
      );
    });
  });

  describe('speedup', () => {
    test('refuses timings of different numbers of tasks', () => {
      const cause =
        'A speedup needs the same tasks on both sides. First compare the lengths of taskMs.';

      for (const [serial, concurrent] of allLists([[], [40], [20, 20]], 2)) {
        if (serial.length === concurrent.length) continue;
        for (const serialMs of [90, 45, 0]) {
          expectNoSpeedup(
            kata.speedup,
            [timing(serialMs, serial), timing(45, concurrent)],
            cause,
            'the beginning',
          );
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
  });
});

describe('step 3, fine print', () => {
  describe('measureBatch', () => {
    beforeEach(useFakeTimers);

    test('gives a sum and a mean of 0 for no tasks, and still times run', async () => {
      const batch = await measure([], { setUpMs: 5 });

      resultOf(batch.call, 'Does your reduce have a starting value?');
      expectTiming(batch, { taskMs: [], sumMs: 0 }, 'With no tasks there are no times to add.');
      expectTiming(batch, { meanMs: 0 }, '0 / 0 is NaN, so this needs a case of its own.');
      expectTiming(batch, { wallMs: 5 }, 'run is called and timed even with no tasks.');
      await expectArrayReadAfresh(
        async (tasks) => (await kata.measureBatch(tasks, runAll, handClock())).taskMs,
      );
    });

    test('counts work that is done before the first await', async () => {
      const tasks = [
        { busyMs: 7, ms: 0 },
        { busyMs: 5, ms: 10 },
      ];
      const batch = await measure(tasks, { busyMs: 3, limit: 1 });

      const cause = 'A function starts work when it is called. Read the clock before the call.';
      expectTiming(batch, { wallMs: 25 }, cause);
      expectTiming(batch, { taskMs: [7, 15] }, cause);
    });

    test('lets no turn of the event loop into a measurement', async () => {
      for (const ending of ['gives', 'fails', 'throws']) {
        await expectNoTurnMeasured(kata.measureBatch, { ms: 0, [ending]: diskError });
      }
    });

    test('has the last time ready when run ends with its task', async () => {
      showOnFailure(
        () => "run returns its one wrapper's promise, so both end in the same microtask",
      );
      const clock = handClock();
      let where: Where | undefined;
      const task = () => {
        where = here();
        return promiseForAnswer<void>((resolve) =>
          setTimeout(() => resolve(clock.advance(10)), 10),
        );
      };

      const call = await play(() => kata.measureBatch([task], ([wrapper]) => wrapper(), clock));

      const cause = "Is the time stored before the wrapper's own promise settles?";
      expectTiming({ call, where }, { taskMs: [10], sumMs: 10, meanMs: 10, wallMs: 10 }, cause);
    });

    test('rounds nothing, wherever the clock starts', async () => {
      for (const origin of [0, -10, -9000.5, 2 ** 40]) {
        expectContractKept(
          await measure([10, 0.25, 2 + 1 / 1024], { limit: 1 }, clockFrom(origin)),
        );
      }
      expectContractKept(await measure([{ busyMs: 1 / 3, ms: 0 }], {}, handClock(0)));
    });

    test('calls now as a method of the clock', async () => {
      const { call, readings } = await measure([0, { ms: 0, fails: diskError }]);

      resultOf(call);
      rule(
        !readings.detached,
        'now was called without its clock, so "this" is lost inside it. With performance as the clock, that throws. Write clock.now().',
        readings.detached?.where,
      );
    });

    test('times each place in the list, even with the same function or promise', async () => {
      expectTiming(
        await measure([40, 30, 20], { isOneFunction: true, limit: 2 }),
        { taskMs: [40, 30, 20] },
        'One function was listed three times. Do you look tasks up by identity, with indexOf or a Map?',
      );

      const clock = clockFrom();
      const timeline = new Timeline('3 tasks return one promise', () => clock.now());
      let request: Promise<void> | undefined;
      let where: Where | undefined;
      const tasks = ['A', 'B', 'C'].map((name) => () => {
        where = timeline.mark(`task ${name}`, 'called');
        return (request ??= timeline.work('promise', 30 * slowdown, () => {}));
      });
      const run: Runner = (wrappers) =>
        runAll(
          [0, 10, 40].map((ms, index) => () => sleep(ms * slowdown).then(() => wrappers[index]())),
        );

      const call = await play(() => kata.measureBatch(tasks, run, clock));

      const cause = 'Each is timed from its own call. Do you look a task up by its promise?';
      expectTiming({ call, where }, { taskMs: [30, 20, 0] }, cause);
    });

    test('shares nothing between calls, even with the same array', async () => {
      const clock = clockFrom();
      const timeline = new Timeline('three calls on one array, [task, task]', () => clock.now());
      const durations = [40, 30, 20, 5, 15, 10];
      const task = () => timeline.work('task', (durations.shift() ?? 0) * slowdown, () => {});
      const tasks = [task, task];
      const clocks = [clock, clockFrom(0), clock];
      const calls: Outcome<Timing>[] = [];

      await play(
        async () => {
          for (const pauseMs of [10, 40, 20]) {
            calls.push(
              observe(
                () => kata.measureBatch(tasks, runAll, clocks[calls.length]),
                `call ${calls.length + 1}`,
              ),
            );
            await sleep(pauseMs * slowdown);
          }
        },
        { label: '' },
      );

      const where = 'shared state';
      const cause = 'Is any of your state declared outside the function?';
      expectTiming(
        { call: calls[0], where },
        { taskMs: [40, 30], wallMs: 40, sumMs: 70 },
        `That is call 1. ${cause}`,
      );
      expectTiming(
        { call: calls[1], where },
        { taskMs: [20, 5], wallMs: 20 },
        `That is call 2. ${cause}`,
      );
      expectTiming(
        { call: calls[2], where },
        { taskMs: [15, 10], wallMs: 15 },
        `That is call 3. ${cause}`,
      );

      new Timeline('two calls that end in one turn');
      const atOnce = () => kata.measureBatch([], runAll, clock);
      const [one, other] = resultOf(await play(() => Promise.all([atOnce(), atOnce()])));
      rule(one !== other, `Two calls resolved with the very same object. ${cause}`, where);
    });

    test('times every task afresh after a call with the same arguments has failed', async () => {
      new Timeline('run rejects after two 10 ms tasks; in the next call they take 30 ms');
      const clock = handClock();
      let isRetry = false;
      const task = () => Promise.resolve(clock.advance(isRetry ? 30 : 10));
      const tasks = [task, () => task()];
      const run: Runner = async (wrappers) => {
        for (const wrapper of wrappers) await wrapper();
        if (!isRetry) throw diskError;
      };
      const cause = 'Does anything outlive a call that fails, such as its times or its start?';

      await play(() => kata.measureBatch(tasks, run, clock));
      isRetry = true;
      const call = await play(() => kata.measureBatch(tasks, run, clock), { ifStuck: cause });

      expectTiming(
        { call, where: 'shared state' },
        { taskMs: [30, 30], wallMs: 60, sumMs: 60 },
        cause,
      );

      await expectNestedCallAfresh('run', (onCalled) => {
        const none = Object.freeze([]);
        const runner = () => Promise.resolve(onCalled());
        return () => kata.measureBatch(none, runner, clock);
      });
    });

    test('lets a task measure a batch of its own, and outlives its failure', async () => {
      const clock = clockFrom();
      const timeline = new Timeline('a task measures two batches; the first fails', () =>
        clock.now(),
      );
      const task =
        (name: string): Task =>
        () =>
          timeline.work(name, 10 * slowdown, () => {});
      const failing: Runner = (tasks) => runAll(tasks).then(() => Promise.reject(diskError));
      const outer = async () => {
        await Promise.allSettled([kata.measureBatch([task('inner A')], failing, clock)]);
        await kata.measureBatch([task('inner B')], runAll, clock);
      };
      const cause = 'Is any of your state, such as a lock, declared outside the function?';

      const call = await play(() => kata.measureBatch([task('outer'), outer], runAll, clock), {
        ifStuck: cause,
      });

      expectTiming({ call, where: 'shared state' }, { taskMs: [10, 20], wallMs: 20 }, cause);
    });

    test("leaves the caller's array unchanged, and no timer behind", async () => {
      const { call, isInputIntact, whereChanged } = await measure([20, 10]);

      resultOf(call);
      rule(
        isInputIntact,
        'The array of tasks was changed. Make a new one for the wrappers.',
        whereChanged,
      );
      expectNothingLeft(call);
      expectNothingLeft((await measure([10], { fails: diskError })).call);
      const frozen = await play(() =>
        kata.measureBatch(Object.freeze([() => sleep(0)]), runAll, handClock()),
      );
      resultOf(frozen, 'This array was frozen. Do you change it, even for a while?');
    });

    test('keeps the contract for every order, with ties, at each limit', async () => {
      for (const plans of [[20.5], [0], ...allLists([10, 20.5, 0], 2)]) {
        expectContractKept(await measure(plans));
      }
      for (const plans of allLists([10, 0], 2)) {
        expectContractKept(await measure(plans, { limit: 1 }));
      }
      // Even a lone task's time is not the wall time.
      expectContractKept(await measure([{ busyMs: 5, ms: 0 }], { busyMs: 3 }));
      const three = [30, 10, 20.125];
      for (const order of allOrders(range(3))) {
        expectContractKept(await measure(three, { order, limit: 2, setUpMs: 0.5, windDownMs: 2 }));
      }
      for (const limit of [1, 3]) {
        expectContractKept(await measure(three, { order: [1, 2, 0], limit }));
      }
      const many = range(20).map((index) => 1 + ((index * 7) % 4) * 1000);
      expectContractKept(await measure(many, { limit: 6 }));
    });

    test('keeps the contract for any value or failure, wherever it falls', async () => {
      for (const value of [diskError, undefined]) {
        const plans = [
          { ms: 20, fails: value },
          { ms: 10, gives: value },
          { ms: 0, throws: value },
        ];
        expectContractKept(
          await measure(value ? plans.toReversed() : plans, { limit: value ? 1 : 2 }),
        );
      }
      for (const ending of ['gives', 'fails', 'throws']) {
        const values = ending === 'gives' ? oddValues : oddFailures;
        const plans = values.map((value) => ({ busyMs: 3, ms: 0, [ending]: value }));
        expectContractKept(await measure(plans, { limit: 1 }));
      }
      await expectLeftUnchanged(
        (fails) => measure([{ ms: 0, fails }]),
        (fails) => measure([], { fails }),
      );
      // What run resolves with means nothing, even if it looks like a failure.
      for (const gives of [undefined, diskError, [{ status: 'rejected', reason: diskError }]]) {
        expectContractKept(await measure([0], { gives }));
      }
      for (const fails of oddFailures) {
        expectContractKept(await measure([{ ms: 0, fails: 'another' }, 0], { order: [0], fails }));
        await expectThrowPassedOn(kata.measureBatch, fails);
      }
      expectRunFailure(await measure([], { fails: diskError }));
      // run rejects at 10 ms, with two tasks still running.
      expectContractKept(await measure([10, 20, { ms: 30, fails: 'late' }], { fails: diskError }));
    });

    test('keeps the contract when tasks end in one turn, a few microtasks apart', async () => {
      for (const { things, choose } of schedules({ things: [2, 5], seeded: 2 })) {
        // Each task is timed alone, and the gaps come in both orders: one of a pair failing is enough.
        if (things.length === 2 && things[1].isFailing) continue;
        expectContractKept(await measure(things.map(workFor), { limit: choose([Infinity, 2, 3]) }));
      }
    });
  });

  describe('speedup', () => {
    test('is the exact ratio of any other wall times, whatever the order of the keys', () => {
      const cause =
        'Round nothing, and refuse only unequal numbers of tasks or a concurrent wall time of 0.';

      for (const taskMs of [[0, 0, 0], [0], []]) {
        for (const [serialMs, concurrentMs] of allLists([100, 3, 1e-20, 0], 2)) {
          if (concurrentMs === 0) continue;
          const [serial, concurrent] = [timing(serialMs, taskMs), timing(concurrentMs, taskMs)];
          expectSpeedup(kata.speedup, [serial, concurrent], serialMs / concurrentMs, cause);
        }
      }

      expectSpeedup(kata.speedup, [timing(8, [0, 8]), timing(4, [4, 4])], 2, cause);

      const reordered = ({ wallMs, ...others }: Timing): Timing => ({ ...others, wallMs });
      const [serial, concurrent] = [timing(90, [30, 40]), timing(45, [35, 40])].map(reordered);

      expectSpeedup(kata.speedup, [serial, concurrent], 2, 'Here wallMs is the last key of each.');
    });

    test('goes by what the timings hold now, even if both are one object', () => {
      const [serial, concurrent] = [timing(90, [30]), timing(45, [30])];
      const cause = 'These objects have been given before. Is a result kept, or a check skipped?';

      expectSpeedup(kata.speedup, [serial, concurrent], 2, 'Divide the wall times.');
      concurrent.wallMs = 30;
      expectSpeedup(kata.speedup, [serial, concurrent], 3, cause);
      expectSpeedup(kata.speedup, [serial, serial], 1, cause);
      serial.wallMs = 0;
      expectNoSpeedup(kata.speedup, [serial, serial], cause);
    });

    test('changes neither timing', () => {
      const pair = (): [Timing, Timing] => [timing(60, [30, 10, 20]), timing(30, [30, 10, 20])];
      const changes = new Changes();
      const timings = pair();
      const [serial, concurrent] = timings.map((each) =>
        changes.watch(Object.assign(each, { taskMs: changes.watch(each.taskMs) })),
      );

      expectSpeedup(
        kata.speedup,
        [serial, concurrent],
        2,
        'Divide the serial wall time by the concurrent one.',
      );
      rule(
        isDeepStrictEqual(timings, pair()),
        'A timing was changed. They belong to the caller: only read them.',
        changes.where,
      );
    });
  });
});
