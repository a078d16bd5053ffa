import { beforeEach, jest, test } from '@jest/globals';
import { workFor } from './scenarios/fake-work';
import { cancelled, Job, type Run, runJob } from './scenarios/team-assistant';
import { atOnce, type Plan } from './scenarios/team-assistant-plan';
import {
  expectContractKept,
  expectCounts,
  expectFinished,
  expectFirstReason,
  expectNoLongSlice,
  expectNoShortSlice,
  expectNoSleep,
  expectNothingStartedLate,
  expectReadsTold,
  expectSlotsFilled,
  expectStopped,
} from './scenarios/team-assistant-rules';
import { globalGivesNoPromise, whatIsNoTurn } from './scenarios/turns';
import {
  allOrders,
  expectFailure,
  expectNothingLeft,
  expectThat,
  loadAnswer,
  observe,
  play,
  range,
  resultOf,
  rule,
  schedules,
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

test('step 1: saves the counts of every line of every document', async () => {
  const run = await job({
    texts: ['Ship the build\n\nbuild, ship', '', 'the build\n', 'the build\n', 'constructor'],
    isKeyword: (word) => word !== 'the',
  });

  resultOf(run.call);
  expectCounts(
    run,
    new Map(Object.entries({ ship: 2, build: 4, constructor: 1 })),
    'Does each line of each text go through countLine, into one Map, before the save?',
  );
});

test('step 1: notifies after the save, however slow, and resolves with the id', async () => {
  expectFinished(await job({ save: 20, notify: 10 }));
  expectFinished(await job({ save: 500 }));
});

test('step 1: saves empty counts when there are no documents, or no keywords', async () => {
  for (const texts of [[], ['']]) {
    const run = await job({ texts });

    resultOf(run.call);
    expectCounts(run, new Map(), 'There are no keywords.');
    expectFinished(run);
  }
});

test('step 1: passes on a failure of the save or the notice', async () => {
  const unsaved = await job({ save: { ms: 10, fails: diskError } });
  expectFailure(unsaved.call, diskError, 'The save failed. Is it awaited?');
  rule(unsaved.notices.length === 0, 'The save failed, so there is nothing to announce.');

  const unsent = await job({ notify: { ms: 10, fails: diskError } });
  expectFailure(unsent.call, diskError, 'The notice failed. Is it awaited?');
});

test('★ step 2: runs maxReads reads side by side, and no more', async () => {
  for (const maxReads of [3, 2, 4]) {
    const { call, slots } = await job({ reads: [10, ...linesOf(maxReads + 1, 50)], maxReads });

    resultOf(call);
    const { peak } = slots;
    rule(
      peak <= maxReads,
      `${peak} reads ran at once. A read runs from the moment that it is called.`,
    );
    rule(
      peak === maxReads,
      `${maxReads} reads could run at once, but at most ${peak} did. Is one awaited before the next is called?`,
    );
  }
});

test('step 2: starts each read once, in order, as soon as a slot is free', async () => {
  const run = await job({ reads: [80, 30, 30, 15] });

  resultOf(run.call);
  expectThat(run.started, 'Is each name claimed, from the front, before any await?').toEqual([
    ...'ABCD',
  ]);
  expectSlotsFilled(run);
  rule(!run.hasCountedEarly, 'Counting began before every document had been read.');
});

test('★ step 3: gives the event loop a turn during a long count', async () => {
  for (const [count, ms, sliceMs] of [
    [15, 4, 10],
    [8, 1, 2],
    [6, 30, 40],
  ]) {
    const { call, slices } = await job({ lines: [linesOf(count, ms)], sliceMs, movesTimers: true });

    resultOf(call);
    rule(
      slices.length > 1,
      `All ${count * ms} ms of counting ran in one turn, so no timer, read or abort could get in. Do you ` +
        `await a yield when services.clock shows that the slice is over? ${whatIsNoTurn} ${globalGivesNoPromise}`,
    );
  }
});

test('step 3: ends a slice by the clock, whatever the lines cost', async () => {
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

test('step 3: gives each slice its full time, and does not sleep between them', async () => {
  const run = await job({ lines: [linesOf(12, 2)], gapMs: 12 });

  resultOf(run.call);
  expectNoShortSlice(run);
  expectNoSleep(run);
});

test('step 3: calls clock.now() as a method', async () => {
  const { call, clock } = await job({ lines: [linesOf(6, 4)] });

  resultOf(call);
  rule(
    !clock.wasDetached,
    'now() was called without its clock, which makes performance.now throw. Write clock.now().',
  );
});

test('step 4: starts nothing if the signal has already aborted', async () => {
  for (const reads of [[10], []]) {
    const run = await job({ reads, abort: 'beforehand' });

    expectFailure(
      run.call,
      cancelled,
      "A listener never hears of an earlier abort. Do you check the caller's signal at the start?",
    );
    expectNothingStartedLate(run);
  }
});

test('★ step 4: saves nothing after an abort, though the read still succeeds', async () => {
  for (const [at, ...reads] of [
    [5, 20],
    [25, 10, 40, 30],
  ]) {
    const { call, saves, started } = await job({ reads, isDeaf: true, abort: { at } });

    if (started.length === 0) resultOf(call, 'It never began to read.');
    rule(
      saves.length === 0,
      'The job was aborted, and it still saved. A read may ignore its signal. Do you check the signal again after awaiting it?',
    );
  }
});

test('step 4: stops the reads on an abort, and fails with its reason', async () => {
  expectStopped(await job({ reads: [10, 50, 50, 10], abort: { at: 25 } }));
  expectStopped(await job({ reads: [10, 50, 50, 10], abort: { at: 25 }, isDeaf: true }));
});

test('step 4: starts no slice after an abort', async () => {
  expectStopped(await job({ lines: [linesOf(12, 4)], abort: { afterSlice: 2 } }));
  expectStopped(await job({ lines: [linesOf(12, 4)], abort: { at: 5 }, isDeaf: true }));
});

test('step 4: finishes the job once the save has begun', async () => {
  expectFinished(await job({ save: 40, abort: { at: 30 } }));
  expectFinished(await job({ notify: 40, abort: { at: 45 } }));
});

test('step 5: stops the reads at the deadline, and fails with a TimeoutError', async () => {
  const run = await job({ reads: [20, 20, 20, 20], maxReads: 1, deadlineMs: 50 });

  expectReadsTold(run);
  expectStopped(run);
  expectStopped(await job({ reads: [60, 70, 10], deadlineMs: 50, isDeaf: true }));
});

test('step 5: stops the counting at the deadline', async () => {
  const lines = [linesOf(20, 4)];

  expectStopped(await job({ reads: [30], lines, deadlineMs: 50, movesTimers: true }));
});

test('step 5: lets the save and the notice outlast the deadline', async () => {
  expectFinished(await job({ save: 40, deadlineMs: 30 }));
  expectFinished(await job({ notify: 40, deadlineMs: 45 }));
});

test('step 6: stops the other reads when one fails', async () => {
  for (const isDeaf of [false, true]) {
    expectStopped(await job({ reads: [40, { ms: 10, fails: diskError }, 10, 10], isDeaf }));
  }
  expectStopped(await job({ reads: [40, 10, { ms: 0, throws: diskError }, 10], isDeaf: true }));
});

test('step 6: fails with whatever stopped it first', async () => {
  for (const [abortAt, deadlineMs, failsAt] of allOrders([10, 20, 30])) {
    const reads = [40, { ms: failsAt, fails: diskError }];

    expectFirstReason(await job({ reads, abort: { at: abortAt }, deadlineMs, isDeaf: true }));
  }
});

test('step 6: leaves no timer or abort listener behind', async () => {
  const succeeding = await job({});
  resultOf(succeeding.call);
  expectNothingLeft(succeeding.call, succeeding.controller.signal);

  const failure = { ms: 10, fails: diskError };
  const endings = [
    { reads: [failure] },
    { save: failure },
    { abort: { at: 5 } },
    { deadlineMs: 5 },
  ];
  for (const plan of endings) {
    const { call, controller } = await job(plan);
    expectNothingLeft(call, controller.signal);
  }
});

test('step 6: shares nothing between two jobs that overlap', async () => {
  for (const abort of [{ afterSlice: 2 }, { at: 12 }]) {
    const stopped = new Job({ reads: [5, 15, 35], lines: [linesOf(9, 4)], abort });
    const other = new Job({ reads: [10, 20, 30], lines: [[4, 4], linesOf(6, 4)] }, 'summary-8');
    other.timeline.title += ', beside another job that is aborted';

    const call = await play(() => {
      observe(() => stopped.start(kata.summarize));
      return other.start(kata.summarize);
    });

    resultOf(call, whyShared);
    expectCounts(Object.assign(other, { call }), other.keywords, whyShared);
    expectThat(stopped.started, whyShared).toEqual([...'ABC']);
    rule(!other.slots.idle, `A read waited, though its job had a free slot. ${whyShared}`);
  }
});

test('step 6: does each job in full, though their arguments are the same', async () => {
  const { given, services, limits, controller, timeline, started, saves, notices } = new Job({});
  timeline.title += ', for two jobs at once and a third after them';
  const start = () => kata.summarize(given, services, limits, controller.signal);

  const all = await play(() => Promise.all([start(), start()]).then(start), { ifStuck: whyShared });

  resultOf(all, whyShared);
  const calls = { read: started.length, save: saves.length, notify: notices.length };
  expectThat(calls, whyShared).toEqual({ read: 3, save: 3, notify: 3 });
  expectThat(saves, whyShared).toEqual(Array(3).fill(new Map([['a', 1]])));
});

test('step 6: stops two jobs that share a signal', async () => {
  const first = new Job({ reads: [20], abort: { at: 5 } });
  const second = new Job({ reads: [20] });
  second.timeline.title += ', after another job with the same signal, which aborts at 5 ms';

  const call = await play(() =>
    Promise.allSettled([
      first.start(kata.summarize),
      kata.summarize(second.given, second.services, second.limits, first.controller.signal),
    ]),
  );

  rule(
    first.saves.length + second.saves.length === 0,
    'One of the jobs missed the abort, and saved. Does each add a listener of its own? signal.onabort holds only one.',
  );
  rule(
    resultOf(call).every((end) => end.status === 'rejected' && end.reason === cancelled),
    "Both jobs should fail with the signal's reason.",
  );
});

test('keeps the contract with other limits, reads and lines', async () => {
  const plans: Plan[] = [
    { reads: [20, 10], maxReads: 8, id: '' },
    { reads: [10, 40, 20, 10], names: ['todo', '10', '', '__proto__'] },
    { reads: Array<number>(10).fill(10), maxReads: 9, isDeaf: true },
    { lines: [linesOf(9, 1), linesOf(3, 3)], sliceMs: 5 },
    { lines: [[12, 1, 12, 2, 2, 2], linesOf(7, 3)], sliceMs: 5 },
    { lines: [[1, 12, 12, 2, 2, 2], linesOf(15, 3)], sliceMs: 20 },
  ];
  for (const plan of plans) expectContractKept(await job(plan));
});

test('keeps the contract wherever a failure falls, whatever its value', async () => {
  const plans: Plan[] = [
    { reads: [{ ms: 0, throws: diskError }, 10, 10] },
    { save: { ms: 0, throws: diskError } },
    { notify: { ms: 0, throws: diskError } },
    { save: { ms: 40, fails: diskError }, abort: { at: 30 } },
    { notify: { ms: 40, fails: diskError }, deadlineMs: 45 },
    { abort: { at: 5 }, reason: null },
    // These errors can come from other work, while this job has not been stopped.
    { reads: [30, { ms: 10, fails: new DOMException('the disk gave up', 'AbortError') }] },
    { reads: [10, { ms: 30, fails: new DOMException('the disk is slow', 'TimeoutError') }] },
  ];
  for (const plan of plans) expectContractKept(await job(plan));

  const failure = { ms: 10, fails: undefined };
  const isKeyword = (word: string) => {
    if (word.length === 5) throw undefined;
    return true;
  };
  expectContractKept(await job({ reads: [30, { ms: 10, fails: null }, 10] }));
  expectContractKept(await job({ reads: [30, failure, 10] }));
  expectContractKept(await job({ lines: [linesOf(9, 4)], isKeyword }));
  expectContractKept(await job({ save: failure }));
  expectContractKept(await job({ notify: failure }));
});

test('keeps the contract whenever the abort or the deadline comes', async () => {
  const reads = [10, 30, 10, 20];
  const lines = [linesOf(3, 4), linesOf(4, 4)];
  const plans: Plan[] = [
    { reads, deadlineMs: 35, isDeaf: true },
    { reads, abort: { after: 'read A is called', microtasks: 0 } },
    { lines, abort: { afterSlice: 1 } },
    { lines, abort: { afterSlice: 3 }, save: 10 },
    { abort: { after: 'save is called', microtasks: 0 }, save: 10 },
    { abort: { after: 'save ends', microtasks: 0 }, save: 10 },
  ];
  for (const plan of plans) expectContractKept(await job(plan));

  await abortInEachMicrotask('the call', ({ started }) => started.includes('A'));
  await abortInEachMicrotask('the last line', ({ saves }) => saves.length > 0);
  await abortInEachMicrotask('the call', ({ saves }) => saves.length > 0, []);
});

test('keeps the contract when reads and an abort fall in one turn, a few microtasks apart', async () => {
  for (const { things, event, choose } of schedules({ things: [2, 4], seeded: 1 })) {
    // One more read is waiting, so that the pool has something to do as they end.
    const reads = [...things.map(workFor), atOnce];
    const abort = choose([undefined, { inTurn: event }]);
    const [maxReads, isDeaf] = [choose([2, 3, 1]), choose([false, true])];
    expectContractKept(await job({ reads, abort, maxReads, isDeaf }));
  }
  for (const { things, event } of schedules({ things: [1, 1], hasEvent: true, seeded: 0 })) {
    const reads = [...things.map(workFor), atOnce];
    expectContractKept(await job({ reads, abort: { inTurn: event }, maxReads: 1 }));
  }
});

/** Aborts one microtask later each time, until the next step has begun before the abort. */
async function abortInEachMicrotask(
  after: string,
  hasBegun: (run: Run) => boolean,
  reads = [10, 10],
) {
  for (const microtasks of range(16)) {
    const abort = { after, microtasks };
    const run = await job({ reads, maxReads: 1, isDeaf: true, abort });

    expectContractKept(run);
    if (hasBegun(run)) return;
  }
}
