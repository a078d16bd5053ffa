import { beforeEach, describe, expect, jest, test } from '@jest/globals';
import type { Clock, Limits } from 'katas/12-backpressure/backpressure';
import { isRefused, type Plan, runJobs, slotTaken } from './scenarios/backpressure';
import {
  expectContractKept,
  expectOwnFailure,
  expectTimes,
  refusalOf,
  whereTimed,
} from './scenarios/backpressure-rules';
import { perform, type Work, workFor } from './scenarios/fake-work';
import { expectLeftUnchanged, oddFailures, oddValues } from './scenarios/odd-values';
import { expectNestedCallAfresh } from './scenarios/repeated-calls';
import {
  allLists,
  callingLine,
  Changes,
  endingOf,
  endOfNextRun,
  expectNothingLeft,
  expectRefusal,
  expectThat,
  FakeClock,
  ifItFails,
  introduced,
  loadAnswer,
  mentionOf,
  play,
  range,
  type Readings,
  readingsOf,
  resultOf,
  rule,
  schedules,
  show,
  sleep,
  Timeline,
  timersFired,
  virtualClock,
  type Where,
} from './support';

const kata = loadAnswer<typeof import('katas/12-backpressure/backpressure')>();

/** Jobs are given by their durations in ms, and resolve with their names: A, B, C... */
const queue = (limits: Limits, plans: Plan[], clock?: Clock) =>
  runJobs(kata.createQueue, limits, plans, clock);
const firstOf = ({ all }: Readings) => introduced('Your code first read the clock here:', all[0]);
const diskError = new Error('disk full');

beforeEach(() => {
  jest.useFakeTimers(virtualClock);
});

describe('step 1, the queue', () => {
  // The first two specs are plain Jest, to copy into your own projects.
  test('runs one job and reports its value', async () => {
    const clock = { now: () => jest.now() };
    const submit = kata.createQueue({ maxRunning: 1, maxWaiting: 1 }, clock);
    const job = jest.fn(() => new Promise((resolve) => setTimeout(resolve, 10, 'A')));

    // Not awaited yet: nothing can end until the test moves the clock.
    const report = submit(job);
    await jest.advanceTimersByTimeAsync(100);

    expect(job).toHaveBeenCalledTimes(1);
    expect(await report).toMatchObject({ value: 'A' });
  });

  test('makes a job wait until a slot is free', async () => {
    const clock = { now: () => jest.now() };
    const submit = kata.createQueue({ maxRunning: 1, maxWaiting: 5 }, clock);
    const job = jest.fn(() => new Promise((resolve) => setTimeout(resolve, 10)));

    const reports = Promise.all([submit(() => job()), submit(() => job())]);

    await jest.advanceTimersByTimeAsync(9);
    expect(job).toHaveBeenCalledTimes(1);

    await jest.advanceTimersByTimeAsync(100);
    expect(job).toHaveBeenCalledTimes(2);
    await reports;
  });

  ifItFails(
    'runs one job and reports its value',
    'One job was submitted to an idle queue. A job is a function: its work starts when you call it, with ().',
    "The job gave 'A' after 10 ms. Is it awaited, and the result { value, waitMs, runMs }?",
  );
  ifItFails(
    'makes a job wait until a slot is free',
    'Two jobs of 10 ms were submitted with maxRunning 1, and that many had started after 9 ms. Does a job hold its slot until its promise settles?',
    'Two jobs of 10 ms were submitted with maxRunning 1, and that many had started after 109 ms. When a job ends, is the next in line woken?',
  );

  test('runs as many jobs at once as maxRunning allows, and no more', async () => {
    const plans = [10, 30, 30, 30, { ms: 30, at: 20 }];
    const { peak, places } = await queue({ maxRunning: 2, maxWaiting: 9 }, plans);

    expectThat(
      peak,
      peak < 2
        ? 'That is the most jobs that ran at once. Does a job wait for another although a slot is free?'
        : 'That is the most jobs that ran at once. Does each hold a slot from its call until its promise settles, also one that had to wait? Does a job that ends wake just one other?',
      places.overflow ?? places.idling,
    ).toBe(2);
  });

  test('★ refuses at once when the queue is full', async () => {
    for (const [maxRunning, maxWaiting] of [
      [1, 2],
      [2, 8],
      [3, 4],
    ]) {
      const burst = range(maxRunning + maxWaiting + 3).map(() => 10);
      const { jobs } = await queue({ maxRunning, maxWaiting }, burst);

      // Whether the count is exact is left to a later spec.
      for (const job of jobs.slice(0, maxWaiting - 1)) {
        const { name, call } = job;
        rule(
          !isRefused(job),
          `Job ${name} was refused, though the queue had room. Is the line's length compared with maxWaiting?`,
          refusalOf(job),
        );
        resultOf(call, `That is the call for job ${name}, which found room in the queue.`);
      }
      const { name, call, places } = jobs[jobs.length - 1];
      rule(
        call.status === 'rejected' && call.at === 0,
        `Job ${name} found the queue full, and should be refused at 0 ms. Is maxWaiting checked as the job is submitted? Making it wait for room is just a longer queue.`,
        places.waiting,
      );
    }
  });

  test('★ tells waiting from running: a quick job can be slow for its user', async () => {
    const isNear = (ms: unknown, due: number) => typeof ms === 'number' && Math.abs(ms - due) < 5;
    for (const [ahead, runMs] of [
      [[80], 5],
      [[60, 40], 20],
      [[300, 200, 250], 500],
    ] as const) {
      const { jobs } = await queue({ maxRunning: ahead.length, maxWaiting: 9 }, [...ahead, runMs]);

      const { name, call, places, startedAt = 0 } = jobs[ahead.length];
      const report = resultOf(call, `That is the call for job ${name}.`);
      rule(
        startedAt > 0,
        `Job ${name} found every slot taken, and should wait for one.`,
        places.calling,
      );
      rule(
        isNear(report?.waitMs, startedAt) && isNear(report.runMs, runMs),
        `Job ${name} waited ${startedAt} ms, then ran for ${runMs} ms. It reports waitMs ${show(report?.waitMs)} and runMs ${show(report?.runMs)}. Do you read the clock three times: at submit, once the job has a slot, and when it has ended?`,
        whereTimed(jobs[ahead.length], isNear(report?.waitMs, startedAt)),
      );
    }
  });

  test('accepts exactly maxRunning + maxWaiting jobs', async () => {
    for (const maxWaiting of [1, 2, 0]) {
      const { jobs } = await queue({ maxWaiting, maxRunning: 2 }, [10, 10, 10, 10, 10]);

      const accepted = jobs.filter(({ call }) => call.status === 'resolved').length;
      expectThat(
        accepted,
        accepted > 2 + maxWaiting
          ? 'That is how many jobs were accepted. The line is full once it holds maxWaiting jobs, even if that is 0.'
          : 'That is how many jobs were accepted. Do you look for a free slot before you check the line? A job that finds one does not count as waiting, even if it starts a microtask later. Or is a comparison off by one?',
        accepted > 2 + maxWaiting
          ? jobs[2 + maxWaiting].places.waiting
          : refusalOf(jobs[accepted] ?? jobs[0]),
      ).toBe(2 + maxWaiting);
    }
  });

  test('refuses the newcomer with a QueueFullError, and never calls it', async () => {
    const { jobs, started } = await queue({ maxRunning: 1, maxWaiting: 1 }, [10, 10, 10]);

    expectRefusal(jobs[2].call, 'QueueFullError', 'Job C came last, to a full queue.');
    expectThat(
      started,
      'Those jobs were called. Does the refusal end the call?',
      jobs[2].places.calling,
    ).toEqual(['A', 'B']);
  });

  test('starts waiting jobs in the order that they came', async () => {
    const { jobs, started } = await queue({ maxRunning: 1, maxWaiting: 3 }, [10, 30, 20, 10]);

    expectThat(
      started,
      'Do you take the next job from the front of the line?',
      mentionOf('pop', 'Your code takes from the end of a list here:') ?? slotTaken(jobs[3]),
    ).toEqual([...'ABCD']);
  });

  test('accepts jobs again as soon as there is room', async () => {
    const later = [15, 50, 50].map((at) => ({ ms: 10, at }));
    const { jobs } = await queue({ maxRunning: 1, maxWaiting: 1 }, [10, 10, 10, ...later]);

    expectThat(
      jobs.filter(isRefused).map(({ name }) => name),
      'Those jobs were refused. Only C found the queue full. Does a job that ended or was refused still count?',
      refusalOf(jobs.slice(3).find(isRefused) ?? jobs[2]),
    ).toEqual(['C']);
  });

  test("counts a job's wait from its own submission", async () => {
    const { jobs } = await queue({ maxRunning: 1, maxWaiting: 2 }, [
      40,
      { ms: 10, at: 10 },
      { ms: 5, at: 30 },
    ]);

    const cause = 'Does each call keep its own readings, in variables that no other call shares?';
    expectTimes(jobs[0], 0, 40, cause);
    expectTimes(jobs[1], 30, 10, cause);
    expectTimes(jobs[2], 20, 5, cause);
  });
});

describe('step 2, failures', () => {
  /** The job that fails has had to wait, or has found a slot free. */
  async function expectFailurePassedOn(failing: Plan) {
    for (const ahead of [[10], []]) {
      const { jobs } = await queue({ maxRunning: 1, maxWaiting: 2 }, [...ahead, failing, 10]);

      const [failed, next] = jobs.slice(ahead.length);
      expectOwnFailure(failed, `Job ${failed.name} failed. Is its failure dropped or wrapped?`);
      resultOf(
        next.call,
        `That is the call for job ${next.name}, which ${failed.name}'s failure should not touch.`,
      );
    }
  }

  test("passes on a job's failure, and gives its slot to the next", () =>
    expectFailurePassedOn({ ms: 10, fails: diskError }));

  test('treats a job that throws like one that rejects', () =>
    expectFailurePassedOn({ ms: 0, throws: diskError }));
});

describe('step 3, fine print', () => {
  test('fills a free slot in the same turn of the event loop', async () => {
    const { jobs, idling, places } = await queue(
      { maxRunning: 2, maxWaiting: 2 },
      [50, 10, 10, 10],
    );

    resultOf(jobs[0].call);
    const cause =
      timersFired().count > 0
        ? 'Does it wait for a timer or setImmediate? Those end in a later turn.'
        : 'Does it wait for one job in particular, or for all of them? Any free slot will do.';
    rule(idling === undefined, `${idling} ${cause}`, places.idling);
  });

  test('reads only the clock that it was given, and does not round', async () => {
    const notSet = 'Do you take a reading of 0, or one below it, for "not set"?';
    for (const [origin, rate, question] of [
      [1e9, 2, 'Do you read Date or performance?'],
      [0.5, 1 / 1024, 'Do you round a reading, or a time?'],
      [0, 1, notSet],
      [-10, 1, notSet],
    ] as const) {
      const clock = new FakeClock(origin, rate);
      const { jobs, places } = await queue({ maxRunning: 1, maxWaiting: 1 }, [10, 20], clock);

      const cause = `This clock starts at ${origin}, and moves by ${rate} in each ms of the timeline. ${question}`;
      expectTimes(jobs[0], 0, 10 * rate, cause);
      expectTimes(jobs[1], 10 * rate, 20 * rate, cause);
      rule(
        !clock.wasDetached,
        'now was called apart from its clock, which a real clock such as performance refuses. Write clock.now() each time.',
        places.detachedNow,
      );
    }
  });

  test("counts a job's synchronous work as its own run time", async () => {
    const clock = new FakeClock();
    const readings = readingsOf(clock);
    const submit = kata.createQueue({ maxRunning: 1, maxWaiting: 1 }, clock);
    let calling: Where | undefined;
    const computeThenSleep = () => {
      calling = callingLine();
      clock.advance(7);
      return sleep(10);
    };
    const timesOf = async (...jobs: (() => Promise<void>)[]) => {
      const reports = resultOf(await play(() => Promise.all(jobs.map((job) => submit(job)))));
      return reports.map((report) => ({ waitMs: report?.waitMs, runMs: report?.runMs }));
    };

    clock.advance(50);
    const [first, second] = await timesOf(() => sleep(10), computeThenSleep);
    const [alone] = await timesOf(computeThenSleep);

    expectThat(
      first.waitMs,
      'That is the wait of a job that came 50 ms after the queue was made, and found it idle.',
      firstOf(readings),
    ).toBe(0);
    const own =
      'This job computes for 7 ms, then sleeps for 10. Read the clock before you call it.';
    expectThat(second, own, calling).toEqual({ waitMs: 10, runMs: 17 });
    expectThat(alone, own, calling).toEqual({ waitMs: 0, runMs: 17 });
    expectThat(
      first,
      'This job sleeps for 10 ms, and the next computes for 7. Read the clock before the next can start.',
      calling,
    ).toEqual({ waitMs: 0, runMs: 10 });
  });

  test("counts a failed job's synchronous work as the next one's wait", async () => {
    const clock = new FakeClock();
    const readings = readingsOf(clock);
    const submit = kata.createQueue({ maxRunning: 1, maxWaiting: 2 }, clock);
    const computeThenThrow = () => {
      clock.advance(7);
      throw diskError;
    };
    let reading: Where | undefined;
    const last = () => {
      reading = readings.all.at(-1);
      return sleep(10);
    };

    const call = await play(() =>
      Promise.all([
        submit(() => sleep(10)),
        submit(computeThenThrow).catch(() => {}),
        submit(last),
      ]),
    );

    const [, , report] = resultOf(call);
    expectThat(
      { waitMs: report?.waitMs, runMs: report?.runMs },
      'A slept for 10 ms, B computed for 7 and threw, and this job slept for 10. Is the clock read afresh for each job?',
      reading,
    ).toEqual({ waitMs: 17, runMs: 10 });
  });

  test('reads the clock afresh, however much is computed within one turn', async () => {
    const timeline = new Timeline(
      'maxRunning 2; after A and B, each job computes for 3 ms and sleeps for 10',
    );
    const clock = new FakeClock();
    const readings = readingsOf(clock);
    const submit = kata.createQueue({ maxRunning: 2, maxWaiting: 2 }, clock);
    const job = (name: string, computeMs: number) => () => {
      clock.advance(computeMs);
      return timeline.work(`job ${name}`, 10, () => {});
    };
    const submitAll = () => {
      const calls = [submit(job('A', 0)), submit(job('B', 0)), submit(job('C', 3))];
      clock.advance(100);
      return Promise.all([...calls, submit(job('D', 3))]);
    };

    const [, , c, d] = resultOf(await play(submitAll));

    // Each may count the 3 ms of the other as its wait, or as its run.
    const isNear = (ms: number, least: number) => ms >= least && ms <= least + 3;
    rule(
      isNear(c?.waitMs, 110) && isNear(d?.waitMs, 10) && isNear(c.runMs, 13) && isNear(d.runMs, 13),
      `The caller computed for 100 ms between submitting C and D. So C waited about 110 ms, D about 10, and each ran for 13 to 16.\nThey report ${show(c)} and ${show(d)}\n\nDoes each job have readings of its own?`,
      d?.waitMs > 100 ? firstOf(readings) : undefined,
    );
  });

  test('has room again by the time that a caller hears its outcome', async () => {
    const endings: Work[] = [{ ms: 10 }, { ms: 0, fails: diskError }, { ms: 0, throws: diskError }];
    // The job is alone, has one behind it, or has had to wait itself.
    for (const [ahead, behind] of [
      [0, 0],
      [0, 1],
      [1, 0],
    ]) {
      for (const work of endings) {
        const limits = { maxRunning: 1, maxWaiting: ahead + behind };
        const submit = kata.createQueue(limits, new FakeClock());
        const others = (count: number) =>
          Promise.all(range(count).map(() => submit(() => sleep(10))));
        let ending: Where | undefined;
        const job = () =>
          perform(work, () => {
            ending = endOfNextRun('When the job had ended, your code ran up to here:');
          });
        const refill = () => others(ahead + 1);

        const call = await play(() =>
          Promise.all([others(ahead), submit(job).then(refill, refill), others(behind)]),
        );

        rule(
          call.status === 'resolved',
          `A caller heard the outcome of its job, and at once submitted a job for each free place. One ${endingOf(call)}\n\nIs the place given up only in a later microtask than the one that settles the caller's promise?`,
          ending,
        );
      }
    }
  });

  test('leaves nothing behind that keeps Node running', async () => {
    const { jobs, played } = await queue({ maxRunning: 1, maxWaiting: 1 }, [10, 10, 10]);

    resultOf(jobs[0].call);
    expectNothingLeft(played);
  });

  test('takes the same function as a new job each time that it is submitted', async () => {
    const submit = kata.createQueue({ maxRunning: 2, maxWaiting: 2 }, new FakeClock());
    const job = () => sleep(10);
    const cause =
      'One function was submitted four times. Do you keep jobs in a Set, or as Map keys?';

    const call = await play(() => Promise.all(range(4).map(() => submit(job))), { ifStuck: cause });

    expectThat(
      resultOf(call, cause).map((report) => report?.waitMs),
      `Those are the waits, with two slots and jobs of 10 ms. ${cause}`,
    ).toEqual([0, 0, 10, 10]);

    // It comes at different times, is refused once, and comes again.
    const same = [0, 3, 5, 7, 25].map((at) => ({ ms: 20, at, isSameFunction: true }));
    expectContractKept(await queue({ maxRunning: 1, maxWaiting: 2 }, same));

    await expectNestedCallAfresh('the job', (onCalled) => {
      const nesting = () => Promise.resolve(onCalled());
      return () => submit(nesting);
    });
  });

  test('tells jobs apart that return the same promise', async () => {
    const same = { ms: 10, gives: 'same', isSamePromise: true };
    const later = [4, 4, 4, 15].map((at) => ({ ms: 10, at }));

    expectContractKept(
      await queue({ maxRunning: 2, maxWaiting: 2 }, [
        same,
        { ...same, at: 2 },
        ...later,
        { ...same, at: 60 },
      ]),
    );
  });

  test('shares nothing between queues', async () => {
    const timeline = new Timeline('two queues, each with one slot and one place to wait');
    const changes = new Changes();
    const limits = changes.watch({ maxRunning: 1, maxWaiting: 1 });
    const [left, right] = [1, 100].map((rate) => kata.createQueue(limits, new FakeClock(0, rate)));
    const job = (name: string, ms: number) => () => timeline.work(name, ms, () => name);
    const cause =
      'Both were made from one limits object. Do you keep anything in that, or outside createQueue?';

    const call = await play(
      () => Promise.all(range(2).flatMap(() => [left(job('left', 30)), right(job('right', 10))])),
      { ifStuck: cause },
    );

    const where = changes.where ?? 'shared state';
    rule(
      call.status === 'resolved',
      `Each queue had room, but a call ${endingOf(call)}\n\n${cause}`,
      where,
    );
    expectThat(
      resultOf(call).map((report) => report?.waitMs),
      `Those are the waits: left, right, left, right. The right queue's clock runs 100 times as fast. ${cause}`,
      where,
    ).toEqual([0, 0, 30, 1000]);
  });

  test('passes on any value as a result or a failure, falsy ones too', async () => {
    const full = new kata.QueueFullError('from another queue');
    const report = { value: 'from another queue', waitMs: 1, runMs: 2 };
    const plans = [
      ...[...oddValues, full, report].map((gives) => ({ ms: 0, gives })),
      ...[...oddFailures, full].map((fails) => ({ ms: 0, fails })),
      ...[undefined, 0, full].map((throws) => ({ ms: 0, throws })),
    ];
    // First each has to wait, a few to a queue so that a failure stays small. Then each finds a slot.
    for (let start = 0; start < plans.length; start += 7) {
      const line = [10, ...plans.slice(start, start + 7), 0];
      expectContractKept(await queue({ maxRunning: 1, maxWaiting: 8 }, line));
    }
    expectContractKept(await queue({ maxRunning: plans.length, maxWaiting: 0 }, plans));
    await expectLeftUnchanged((error) =>
      queue({ maxRunning: 1, maxWaiting: 1 }, [
        { ms: 0, gives: error },
        { ms: 0, fails: error },
      ]),
    );
  });

  test('keeps the contract for every mix of limits, arrivals and failures', async () => {
    const kinds: Plan[] = [10, 20, { ms: 10, fails: diskError }, { ms: 0, throws: diskError }];
    const latecomers = [0, 10, 15, 90, 90, 90].map((at) => ({ ms: at === 15 ? 0 : 10, at }));
    for (const maxRunning of [1, 2]) {
      for (const [index, plans] of allLists(kinds, 2).entries()) {
        // Each kind meets each length of line.
        const maxWaiting = index % 3;
        // With one slot, the length of the second job makes no difference.
        if (maxRunning === 1 && plans[1] === 20) continue;
        // With two slots both start at once, so one order of each pair is enough.
        if (maxRunning === 2 && kinds.indexOf(plans[0]) > kinds.indexOf(plans[1])) continue;
        expectContractKept(await queue({ maxRunning, maxWaiting }, [...plans, ...latecomers]));
      }
    }
    expectContractKept(await queue({ maxRunning: 1, maxWaiting: 1 }, [3_600_000, 10]));
    // A job throws with nobody behind it, last in line or alone. Later ones then need every place.
    for (const line of [[10, kinds[3]], [kinds[3]]]) {
      const plans = [...line, ...latecomers.slice(-3)];
      expectContractKept(await queue({ maxRunning: 1, maxWaiting: 1 }, plans));
    }
    // Two jobs fail in one turn, and so do the two that take over, with more behind them.
    const failing = { ms: 10, microtasks: 0, fails: diskError };
    const failures = [failing, failing, kinds[3], kinds[3], 10, 10, 10];
    expectContractKept(await queue({ maxRunning: 2, maxWaiting: 5 }, failures));
    const crowd = range(41).map(() => ({ ms: 10, microtasks: 0 }));
    expectContractKept(await queue({ maxRunning: 20, maxWaiting: 20 }, crowd));
    const many = range(26).map((index) => ({ ms: 30 + (index % 3) * 20, at: index * 4 }));
    expectContractKept(await queue({ maxRunning: 4, maxWaiting: 7 }, many));
  });

  test('keeps the contract in whichever microtask a job arrives', async () => {
    const moments = ['inside A' as const, ...range(10).map((n) => ({ microtasksAfterA: n }))];
    for (const at of moments) {
      expectContractKept(await queue({ maxRunning: 1, maxWaiting: 1 }, [10, { ms: 10, at }]));
    }
    for (const at of ['inside A', 'inside B', { microtasksAfterA: 9 }] as const) {
      const plans = [10, 10, { ms: 10, at }, { ms: 10, at }];
      expectContractKept(await queue({ maxRunning: 1, maxWaiting: 1 }, plans));
      expectContractKept(await queue({ maxRunning: 1, maxWaiting: 2 }, plans));
    }
    // Two jobs both submit more, and one of them then throws.
    const nested = (['inside A', 'inside B', 'inside B'] as const).map((at) => ({ ms: 10, at }));
    const plans = [10, { ms: 0, throws: diskError }, ...nested, { ms: 10, at: 5 }];
    expectContractKept(await queue({ maxRunning: 2, maxWaiting: 2 }, plans));
  });

  test('keeps the contract when jobs end in one turn, a few microtasks apart', async () => {
    for (const { things, event, choose } of schedules({
      things: [1, 4],
      hasEvent: true,
      seeded: 12,
    })) {
      // Two jobs end in either order, so it is enough that the second fails. To come before both
      // is no different from coming before one.
      if (things.length === 2 && (things[0].isFailing || event.microtasks === 0)) continue;
      // The small cases have a slot for each of these jobs, and three places in all.
      const maxRunning = choose([things.length, 1, 2]);
      const limits = { maxRunning, maxWaiting: choose([Math.abs(3 - maxRunning), 0, 1, 3]) };
      // One job waits behind them, and more newcomers than there is room for arrive as they end.
      const waiter = { ms: 10, microtasks: 0 };
      const newcomers = range(3).map(() => ({ ...waiter, at: event }));
      expectContractKept(await queue(limits, [...things.map(workFor), waiter, ...newcomers]));
    }
  });
});
