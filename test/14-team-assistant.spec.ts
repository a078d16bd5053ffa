import { beforeEach, describe, expect, jest, test } from '@jest/globals';
import type { Services } from 'katas/14-team-assistant/team-assistant';
import { workFor } from './scenarios/fake-work';
import { expectNestedCallAfresh } from './scenarios/repeated-calls';
import { cancelled, Job, type Run, runJob, runPair } from './scenarios/team-assistant';
import { listening } from './scenarios/team-assistant-lines';
import { atOnce, type Plan, type ServicePlan } from './scenarios/team-assistant-plan';
import {
  expectContractKept,
  expectCounts,
  expectFinished,
  expectFirstReason,
  expectNoLongSlice,
  expectNoShortSlice,
  expectNoSleep,
  expectReadsTold,
  expectSlotsFilled,
  expectStopped,
} from './scenarios/team-assistant-rules';
import { globalGivesNoPromise, whatIsNoTurn } from './scenarios/turns';
import {
  afterThisTurn,
  endingOf,
  expectFailure,
  expectNothingLeft,
  expectThat,
  ifItFails,
  introduced,
  isSameList,
  loadAnswer,
  observe,
  play,
  range,
  resultOf,
  type Row,
  rule,
  schedules,
  show,
  type Thing,
  virtualClock,
} from './support';

const kata = loadAnswer<typeof import('katas/14-team-assistant/team-assistant')>();

/**
 * Numbers are durations in ms. Unless the plan says otherwise, each read takes 10 ms, the save
 * and the notice take no time, maxReads is 2, sliceMs is 10 and the deadline is far off.
 */
const job = (plan: Plan) => runJob(kata.summarize, plan);
const linesOf = (count: number, ms: number) => Array<number>(count).fill(ms);
const diskError = new Error('disk full');
const whyShared = 'Is any of your state declared outside the function?';

beforeEach(() => {
  jest.useFakeTimers(virtualClock);
});

describe('step 1, read and count', () => {
  // The first two specs are plain Jest, to copy into your own projects.
  test('saves the counts, announces them, and resolves with the id', async () => {
    const services = {
      // The injected clock follows Jest's fake one.
      clock: { now: () => Date.now() },
      read: () => new Promise<string>((resolve) => setTimeout(resolve, 10, 'Ship the build\nship')),
      isKeyword: (word: string) => word !== 'the',
      save: jest.fn<Services['save']>().mockResolvedValue('summary-7'),
      notify: jest.fn<Services['notify']>().mockResolvedValue(),
    };
    const limits = { maxReads: 2, sliceMs: 10, deadlineMs: 1000 };

    // Not awaited yet: no read can end until the test moves the clock.
    const id = kata.summarize(['A', 'B'], services, limits, new AbortController().signal);
    await jest.advanceTimersByTimeAsync(100);

    expect(await id).toBe('summary-7');
    expect(services.save.mock.calls.map(([counts]) => Object.fromEntries(counts))).toEqual([
      { ship: 4, build: 2 },
    ]);
    expect(services.notify).toHaveBeenCalledWith('summary-7');
  });

  test('counts nothing until every document has been read', async () => {
    const services = {
      clock: { now: () => Date.now() },
      read: (name: string) =>
        new Promise<string>((resolve) => setTimeout(resolve, name === 'slow' ? 50 : 10, name)),
      isKeyword: jest.fn(() => true),
      save: () => Promise.resolve('summary-7'),
      notify: async () => {},
    };
    const limits = { maxReads: 2, sliceMs: 10, deadlineMs: 1000 };
    const id = kata.summarize(['quick', 'slow'], services, limits, new AbortController().signal);

    await jest.advanceTimersByTimeAsync(49);
    expect(services.isKeyword).not.toHaveBeenCalled();

    await jest.advanceTimersByTimeAsync(100);
    await id;
    expect(services.isKeyword).toHaveBeenCalledTimes(2);
  });

  ifItFails(
    'saves the counts, announces them, and resolves with the id',
    'The call should resolve with the id that save gave.',
    "Those counts were saved, for two documents that each read 'Ship the build\\nship'. Does each line of each text go through countLine, into one Map?",
    'notify should get the id that save resolved with. Is the save awaited?',
  );
  ifItFails(
    'counts nothing until every document has been read',
    'One read takes 10 ms and the other 50, and counting began between them. Collect all the texts first.',
    'There are two documents of one word each. Is every line counted, once?',
  );

  test('counts every line of every document, and saves even if there are none', async () => {
    const texts = [
      'Ship the build\n\nbuild, ship\nbuild, ship',
      '',
      'the build\n',
      'the build\n',
      'constructor',
    ];
    const run = await job({ texts, isKeyword: (word) => word !== 'the' });

    resultOf(run.call);
    expectCounts(
      run,
      new Map(Object.entries({ ship: 3, build: 5, constructor: 1 })),
      'Does each line of each text go through countLine, into one Map, before the save?',
    );
    for (const none of [[], ['']]) {
      const empty = await job({ texts: none });
      expectFinished(empty);
      expectCounts(empty, new Map(), 'There are no keywords.');
    }
  });

  test('notifies after the save, however slow, and resolves with the id', async () => {
    expectFinished(await job({ save: 500, notify: 10 }));
  });

  test('★ runs maxReads reads side by side, and no more', async () => {
    for (const maxReads of [3, 2, 4]) {
      const { call, slots, overflow } = await job({
        reads: [10, ...linesOf(maxReads + 1, 50)],
        maxReads,
      });

      resultOf(call);
      const { peak } = slots;
      rule(
        peak <= maxReads,
        `${peak} reads ran at once. A read runs from the moment that it is called.`,
        overflow,
      );
      rule(
        peak === maxReads,
        `${maxReads} reads could run at once, but at most ${peak} did. Is one awaited before the next is called?`,
        slots.idle?.where,
      );
    }
  });

  test('starts each read once, in order, as soon as a slot is free', async () => {
    const run = await job({ reads: [80, 30, 30, 15] });

    resultOf(run.call);
    expectThat(
      run.started,
      'Is each name claimed, from the front, before any await?',
      run.lines.get('read A'),
    ).toEqual([...'ABCD']);
    expectSlotsFilled(run);
  });

  test('★ gives the event loop a turn during a long count', async () => {
    for (const [count, ms, sliceMs] of [
      [9, 4, 10],
      [8, 1, 2],
      [6, 30, 40],
    ]) {
      const { call, slices } = await job({
        lines: [linesOf(count, ms)],
        sliceMs,
        movesTimers: true,
      });

      resultOf(call);
      rule(
        slices.length > 1,
        `All ${count * ms} ms of counting ran in one turn, so no timer, read or abort could get in. Do you ` +
          `await a yield when services.clock shows that the slice is over? ${whatIsNoTurn} ${globalGivesNoPromise}`,
        slices[0]?.lines.await,
      );
    }
  });

  test('ends a slice by the clock, whatever the lines cost', async () => {
    const mixed = await job({ lines: [[...linesOf(8, 1), 6, 6, 25, 6, 6, 6]] });
    resultOf(mixed.call);
    expectNoLongSlice(mixed);

    expectNoLongSlice(
      await job({
        lines: [
          [4, 4],
          [4, 4],
          [4, 4],
        ],
      }),
    );
  });

  test('gives each slice its full time by clock.now(), and does not sleep between them', async () => {
    const run = await job({ lines: [linesOf(12, 2)], gapMs: 12 });

    resultOf(run.call);
    expectNoShortSlice(run);
    expectNoSleep(run);
    rule(
      !run.clock.wasDetached,
      'now() was called without its clock, which makes performance.now throw. Write clock.now().',
      run.readings.detached,
    );
  });
});

describe('step 2, abort', () => {
  test('★ saves nothing after an abort, though the read still succeeds', async () => {
    for (const [at, ...reads] of [
      [5, 20],
      [25, 10, 40, 30],
    ]) {
      const { call, saves, started, lines } = await job({ reads, isDeaf: true, abort: { at } });

      if (started.length === 0) resultOf(call, 'It never began to read.');
      rule(
        saves.length === 0,
        'The job was aborted, and it still saved. A read may ignore its signal. Do you check the signal again after awaiting it?',
        lines.get('save'),
      );
    }
  });

  test('starts nothing if the signal has already aborted', async () => {
    for (const reads of [[10], []]) {
      const run = await job({ reads, abort: 'beforehand' });

      const cause =
        "A listener never hears of an earlier abort. Do you check the caller's signal at the start?";
      rule(run.lateStarts.length === 0, `The job began all the same. ${cause}`, 'the beginning');
      expectFailure(run.call, cancelled, cause);
    }
  });

  test('stops the reads on an abort, and fails with its reason', async () => {
    expectStopped(await job({ reads: [10, 50, 50, 10], abort: { at: 25 } }));
    expectStopped(await job({ reads: [10, 50, 50, 10], abort: { at: 25 }, isDeaf: true }));
  });

  test('starts no slice after an abort', async () => {
    expectStopped(await job({ lines: [linesOf(12, 4)], abort: { afterSlice: 2 } }));
    expectStopped(await job({ lines: [linesOf(12, 4)], abort: { at: 5 }, isDeaf: true }));
  });

  test('finishes the job once the save has begun', async () => {
    expectFinished(await job({ reads: [atOnce], save: 40, abort: { at: 30 } }));
    expectFinished(await job({ notify: 40, abort: { at: 45 } }));
  });
});

describe('step 3, deadline, failure', () => {
  test('stops the reads at the deadline, and fails with a TimeoutError', async () => {
    const run = await job({ reads: [20, 20, 20, 20], maxReads: 1, deadlineMs: 50 });

    expectReadsTold(run);
    expectStopped(run);
    expectStopped(await job({ reads: [60, 70, 10], deadlineMs: 50, isDeaf: true }));
  });

  test('stops the counting at the deadline, but not the save or the notice', async () => {
    const lines = [linesOf(12, 4)];

    expectStopped(await job({ reads: [30], lines, deadlineMs: 50, movesTimers: true }));
    expectFinished(await job({ save: 40, deadlineMs: 30 }));
    expectFinished(await job({ reads: [atOnce], notify: 40, deadlineMs: 35 }));
  });

  test('stops the other reads when one fails', async () => {
    for (const isDeaf of [false, true]) {
      expectStopped(await job({ reads: [40, { ms: 10, fails: diskError }, 10, 10], isDeaf }));
    }
    expectStopped(await job({ reads: [40, 10, { ms: 0, throws: diskError }, 10], isDeaf: true }));
  });

  test('fails with whatever stopped it first', async () => {
    for (const [abortAt, deadlineMs, failsAt] of [
      [10, 20, 30],
      [30, 10, 20],
      [20, 30, 10],
    ]) {
      const reads = [40, { ms: failsAt, fails: diskError }];

      expectFirstReason(await job({ reads, abort: { at: abortAt }, deadlineMs, isDeaf: true }));
    }
  });

  test('leaves no timer or abort listener behind', async () => {
    const timedOut = await job({ deadlineMs: 5 });
    expectStopped(timedOut);
    expectNothingLeft(timedOut.call, timedOut.controller.signal);

    const succeeding = await job({});
    resultOf(succeeding.call);
    expectNothingLeft(succeeding.call, succeeding.controller.signal);

    const failing = await job({ reads: [{ ms: 10, fails: diskError }] });
    expectNothingLeft(failing.call, failing.controller.signal);
  });
});

describe('step 4, fine print', () => {
  test('passes on a failure of the save or the notice', async () => {
    const unsaved = await job({ reads: [atOnce], save: { ms: 10, fails: diskError } });
    expectFailure(unsaved.call, diskError, 'The save failed. Is it awaited?');
    rule(unsaved.notices.length === 0, 'The save failed, so there is nothing to announce.');

    const unsent = await job({ reads: [atOnce], notify: { ms: 10, fails: diskError } });
    expectFailure(unsent.call, diskError, 'The notice failed. Is it awaited?');
  });

  test('shares nothing between two jobs that overlap', async () => {
    for (const abort of [{ afterSlice: 2 }, { at: 12 }]) {
      const stopped = new Job({ reads: [5, 15, 35], lines: [linesOf(9, 4)], abort });
      const other = new Job({ reads: [10, 20, 30], lines: [[4, 4], linesOf(6, 4)] }, 'summary-8');
      other.timeline.title += ', beside another job that is aborted';

      const call = await play(() => {
        observe(() => stopped.start(kata.summarize));
        return other.start(kata.summarize);
      });

      rule(
        call.status === 'resolved',
        () => `The job that was not aborted ${endingOf(call)}\n\n${whyShared}`,
        'shared state',
      );
      expectCounts(Object.assign(other, { call }), other.keywords, whyShared, 'shared state');
      rule(
        isSameList(stopped.started, [...'ABC']),
        () =>
          `The aborted job should read A, B and C. It read ${show(stopped.started)}.\n\n${whyShared}`,
        'shared state',
      );
      rule(!other.slots.idle, `A read waited, though its job had a free slot. ${whyShared}`);
    }

    // These two pause in each stage together, and take turns to count.
    const plan = { reads: [atOnce, { ms: 10, microtasks: 0 }], save: 10, notify: 10 };
    const behind = new Job({ ...plan, lines: [[30, 30], [30]], sliceMs: 20 });
    // With clocks that agreed, one job could time its slice from the other's reading.
    behind.clock.advance(-1000);
    const [first, run] = await runPair(
      kata.summarize,
      behind,
      new Job({ ...plan, lines: [linesOf(7, 4)] }, 'summary-8'),
    );

    for (const { id, notices, call } of [first, run]) {
      const ids = [resultOf(call, whyShared), ...notices.map((notice) => notice.id)];
      rule(
        isSameList(ids, [id, id]),
        () =>
          `One job's result and notice should both be ${show(id)}. They are ${show(ids)}.\n\n${whyShared}`,
        'shared state',
      );
    }
    expectNoLongSlice(run);
    expectNoShortSlice(run);
    rule(
      first.slices.every(({ msBeforeLastLine }) => msBeforeLastLine <= first.limits.sliceMs),
      `The two jobs have a clock each, and the other job's slice ran past its time. ${whyShared}`,
      'shared state',
    );
    for (const each of [run, first]) expectCounts(each, each.keywords, whyShared, 'shared state');

    const slow = new Job({ reads: [atOnce], save: 1000 });
    const [, quick] = await runPair(kata.summarize, slow, new Job({ reads: [10] }));
    rule(
      (quick.call.at ?? 0) < 1000,
      `A job waited for another's slow save. ${whyShared}`,
      'shared state',
    );

    // Each of these has a reason of its own, though they share a signal.
    const failing = new Job({ reads: [30, { ms: 10, fails: diskError }], isDeaf: true });
    const late = new Job({ reads: [40], deadlineMs: 20, isDeaf: true }, '', failing.controller);
    const [failed, timedOut] = await runPair(kata.summarize, failing, late);

    rule(
      failed.call.reason === diskError &&
        (timedOut.call.reason as Error | undefined)?.name === 'TimeoutError',
      () =>
        `One job's read failed, and it ${endingOf(failed.call)}\n` +
        `The other's deadline passed, and it ${endingOf(timedOut.call)}\n\n` +
        `Each should fail with its own reason. ${whyShared}`,
      'shared state',
    );
    expectContractKept(timedOut);
  });

  test('counts each read, though they all give the same promise', async () => {
    const { services, limits, controller, saves, timeline } = new Job({ reads: [10, 10, 10] });
    timeline.title += ', whose reads give one promise';
    const reading = timeline.work('the promise', 10, () => 'ship');
    const starts: Row[] = [];
    const read = (name: string) => {
      starts.push(timeline.mark(`read ${name}`));
      return reading;
    };

    const call = await play(() =>
      kata.summarize([...'ABC'], { ...services, read }, limits, controller.signal),
    );

    const cause = 'Do you keep reads in a Set or a Map, by their promise?';
    resultOf(call, cause);
    expectThat(
      starts.map(({ start }) => start),
      `Those are the times at which reads began. ${cause}`,
      starts[2],
    ).toEqual([0, 0, 10]);
    expectThat(saves, cause, starts[0]).toEqual([new Map([['ship', 3]])]);
  });

  test('tells each running read to stop, though they give the same promise', async () => {
    const { services, limits, controller, timeline } = new Job({ reads: [10, 10] });
    timeline.title += ', whose reads give one promise';
    const reading = timeline.work('the promise', 10, () => 'ship');
    const signals: AbortSignal[] = [];
    let firstRead: Row | undefined;
    const read = (name: string, signal: AbortSignal) => {
      const row = timeline.mark(`read ${name}`);
      firstRead ??= row;
      signals.push(signal);
      return reading;
    };
    let told: boolean[] = [];
    setTimeout(() => {
      timeline.mark('abort');
      controller.abort(cancelled);
      afterThisTurn(() => (told = signals.map((signal) => signal?.aborted)));
    }, 5);

    const call = await play(() =>
      kata.summarize([...'AB'], { ...services, read }, limits, controller.signal),
    );

    const cause = 'Do you keep reads in a Set or a Map, by their promise?';
    expectFailure(call, cancelled, cause);
    expectThat(
      told,
      `That is whether each read's signal aborted. ${cause}`,
      introduced('read was called here:', firstRead),
    ).toEqual([true, true]);
  });

  test('does each job in full, though their arguments are the same', async () => {
    const { given, services, limits, controller, timeline, started, saves, notices } = new Job({});
    timeline.title += ', for two jobs at once and a third after them';
    const start = () => kata.summarize(given, services, limits, controller.signal);

    const all = await play(() => Promise.all([start(), start()]).then(start), {
      ifStuck: whyShared,
    });

    resultOf(all, whyShared);
    const calls = { read: started.length, save: saves.length, notify: notices.length };
    expectThat(calls, whyShared, 'shared state').toEqual({ read: 3, save: 3, notify: 3 });
    expectThat(saves, whyShared, 'shared state').toEqual(Array(3).fill(new Map([['a', 1]])));

    await expectNestedCallAfresh('read', (onCalled) => {
      const nesting = { ...services, read: () => Promise.resolve(`${onCalled()}`) };
      return () => kata.summarize(given, nesting, limits, controller.signal);
    });
  });

  test('stops two jobs that share a signal', async () => {
    const others = [new Job({ reads: [atOnce] }), new Job({ reads: [atOnce], save: 20 })];
    const first = new Job({ reads: [20], abort: { at: 15 } });
    const second = new Job({ reads: [20] });
    second.timeline.title += ', after another job with the same signal, which aborts at 15 ms';

    // By then a third job is over, and a fourth is saving. Neither may deafen these two.
    const { signal } = first.controller;
    for (const { given, services, limits } of others) {
      observe(() => kata.summarize(given, services, limits, signal));
    }

    const call = await play(() =>
      Promise.allSettled([
        first.start(kata.summarize),
        kata.summarize(second.given, second.services, second.limits, signal),
      ]),
    );

    rule(
      first.saves.length + second.saves.length === 0,
      'One of the jobs missed the abort, and saved. Does each add a listener of its own? signal.onabort holds only one.',
      listening(),
    );
    rule(
      resultOf(call).every((end) => end.status === 'rejected' && end.reason === cancelled),
      "Both jobs should fail with the signal's reason.",
    );
  });

  test('keeps the contract with other limits, reads and lines', async () => {
    const plans: Plan[] = [
      { reads: [20, 10], maxReads: 8, id: '' },
      { reads: [atOnce, 40, atOnce, atOnce], names: ['todo', '10', '', '__proto__'] },
      { reads: Array<ServicePlan>(10).fill({ ms: 10, microtasks: 0 }), maxReads: 9, isDeaf: true },
      // Several reads end in one turn, with several waiting.
      { reads: Array<ServicePlan>(6).fill({ ms: 10, microtasks: 0 }), maxReads: 3 },
      {
        reads: [atOnce, atOnce],
        lines: [[12, 1, 12, ...linesOf(7, 1)], linesOf(3, 3)],
        sliceMs: 5,
      },
      { lines: [[1, 12, 12, 2, 2, 2], linesOf(9, 3)], sliceMs: 20 },
      // Enough lines to show a yield that goes by their number.
      { reads: [atOnce], lines: [linesOf(205, 1 / 16)], sliceMs: 20 },
    ];
    for (const plan of plans) expectContractKept(await job(plan));

    const longest = await job({ reads: [atOnce], texts: [`${'\n'.repeat(1999)}last`] });
    const cause = 'The only word is on the last of 2,000 lines.';
    resultOf(longest.call, cause);
    expectCounts(longest, new Map([['last', 1]]), cause);
  });

  test('keeps the contract wherever a failure falls, whatever its value', async () => {
    const cause = new Error('only the cause');
    const noFile = Object.assign(new AggregateError([cause], 'no such file', { cause }), {
      code: 'ENOENT',
    });
    // These errors can come from other work, while this job has not been stopped.
    const gaveUp = Object.assign(new DOMException('the disk gave up', 'AbortError'), { cause });
    const tooSlow = new DOMException('the disk is slow', 'TimeoutError');
    // An edit to one of them would throw another error in its place.
    for (const error of [noFile, gaveUp, tooSlow]) Object.freeze(error);
    const plans: Plan[] = [
      { reads: [{ ms: 0, throws: 'busy' }] },
      { reads: [{ ms: 0, throws: diskError }, atOnce, atOnce] },
      { reads: [atOnce, { ms: 0, throws: undefined }], maxReads: 1 },
      { reads: [30, { ms: 0, throws: diskError }, { ms: 0, throws: noFile }], maxReads: 8 },
      {
        reads: [{ ms: 20, fails: diskError }, { ms: 10, fails: null }, 30],
        maxReads: 3,
        isDeaf: true,
      },
      { reads: [30, { ms: 10, fails: gaveUp }] },
      { reads: [atOnce, { ms: 30, fails: tooSlow }] },
      { reads: [{ ...atOnce, fails: noFile }] },
      { reads: [atOnce], save: { ms: 0, throws: undefined } },
      { reads: [atOnce], notify: { ms: 0, throws: 'busy' } },
      { reads: [atOnce], save: { ms: 40, fails: noFile }, abort: { at: 30 } },
      { reads: [atOnce], save: { ms: 40, fails: gaveUp }, deadlineMs: 35 },
      { reads: [atOnce], notify: { ms: 40, fails: noFile }, abort: { at: 30 } },
      { reads: [atOnce], notify: { ms: 40, fails: gaveUp }, deadlineMs: 35 },
      { abort: 'beforehand', reason: 0 },
      { abort: { at: 5 }, reason: null },
      { reads: [atOnce], lines: [linesOf(4, 6)], abort: { afterSlice: 1 }, reason: '' },
    ];
    for (const plan of plans) expectContractKept(await job(plan));

    const failure = { ...atOnce, fails: undefined };
    const isKeyword = (word: string) => {
      if (word === 'index') throw gaveUp;
      if (word.length === 5) throw undefined;
      return true;
    };
    expectContractKept(await job({ reads: [30, { ms: 10, fails: undefined }, 10] }));
    // The fifth of nine lines is in the second slice, from either end.
    expectContractKept(await job({ reads: [atOnce], lines: [linesOf(9, 4)], isKeyword }));
    // The line that throws is the first and the last.
    for (const text of ['notes', 'index']) {
      expectContractKept(await job({ reads: [atOnce], texts: [text], isKeyword }));
    }
    expectContractKept(await job({ reads: [atOnce], save: failure }));
    expectContractKept(await job({ reads: [atOnce], notify: failure }));
  });

  test('keeps the contract whenever the abort or the deadline comes', async () => {
    const reads = [10, 30, 10, 20];
    const lines = [linesOf(3, 4), linesOf(4, 4)];
    const plainAbort = new DOMException('the caller gave no reason', 'AbortError');
    const callersTimeout = new DOMException("the caller's own time is up", 'TimeoutError');
    const plans: Plan[] = [
      { reads, deadlineMs: 35, isDeaf: true },
      // Two stops in one synchronous stretch.
      { reads, deadlineMs: 5, abort: { after: 'read B is stopped', microtasks: 0 } },
      { reads, abort: { after: 'read A is called', microtasks: 0 }, reason: callersTimeout },
      {
        reads,
        maxReads: 8,
        abort: { after: 'read B is called', microtasks: 0 },
        reason: plainAbort,
      },
      { reads: [atOnce, atOnce], lines, abort: { after: 'the line "aa"', microtasks: 0 } },
      { reads: [atOnce, 10], lines, abort: { afterSlice: 3 }, save: 10 },
      { reads: [atOnce], abort: { after: 'save is called', microtasks: 0 }, save: 10 },
      { reads: [atOnce], abort: { after: 'save ends', microtasks: 0 }, save: 10 },
    ];
    for (const plan of plans) expectContractKept(await job(plan));

    await abortInEachMicrotask('the call', ({ started }) => started.includes('A'));
    await abortInEachMicrotask('the last line', ({ saves }) => saves.length > 0, [atOnce, atOnce]);
    await abortInEachMicrotask('the call', ({ saves }) => saves.length > 0, []);
  });

  test('keeps the contract when reads and an abort fall in one turn, a few microtasks apart', async () => {
    for (const { things, event, choose } of schedules({ things: [2, 4], seeded: 1 })) {
      if (things.length === 2 && !canRace(things)) continue;
      // More reads are waiting, so that the pool has something to do as they end.
      const reads = [...things.map(workFor), atOnce, atOnce];
      const abort = choose([undefined, { inTurn: event }]);
      const [maxReads, isDeaf] = [choose([2, 3, 1]), choose([false, true])];
      expectContractKept(await job({ reads, abort, maxReads, isDeaf }));
    }
    for (const { things, event } of schedules({ things: [1, 1], hasEvent: true, seeded: 0 })) {
      // By then the job has stopped, or is near its save, and other specs try both.
      if (event.microtasks > 5) continue;
      const reads = [...things.map(workFor), atOnce];
      expectContractKept(await job({ reads, abort: { inTurn: event }, maxReads: 1 }));
    }
  });
});

/** Two reads race when they end close together, or when a failure follows a success. */
function canRace(things: Thing[]): boolean {
  const [first, second] = things.toSorted((a, b) => a.microtasks - b.microtasks);
  const isAlike = first.isFailing === second.isFailing;
  if (isAlike && first !== things[0]) return false;
  return second.microtasks - first.microtasks <= 1 || (!isAlike && second.isFailing);
}

/** Aborts one microtask later each time, until the next step has begun before the abort. */
async function abortInEachMicrotask(
  after: string,
  hasBegun: (run: Run) => boolean,
  reads: ServicePlan[] = [10, 10],
) {
  for (const microtasks of range(16)) {
    const abort = { after, microtasks };
    const run = await job({ reads, maxReads: 1, isDeaf: true, abort });

    expectContractKept(run);
    if (hasBegun(run)) return;
  }
}
