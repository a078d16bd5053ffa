import { beforeEach, describe, expect, jest, test } from '@jest/globals';
import type { Job } from 'katas/06-abortable-pipeline/abortable-pipeline';
import {
  cancellations,
  guardedSteps,
  type Moment,
  type Plan,
  runJob,
  stages,
  steps,
} from './scenarios/abortable-pipeline';
import { expectCallsKeptApart, expectJobsKeptApart } from './scenarios/abortable-pipeline-overlap';
import {
  callOf,
  expectCalledAsMethods,
  expectCloseCalled,
  expectClosedOnce,
  expectContractKept,
  expectNothingStartedLate,
  expectReached,
  expectRightEnding,
  expectSignalPassedDown,
  expectStepsInTurn,
  expectValuesHandedOn,
  gapCause,
} from './scenarios/abortable-pipeline-rules';
import { expectLeftUnchanged, oddErrors, oddSuccess } from './scenarios/odd-values';
import { expectNestedCallAfresh } from './scenarios/repeated-calls';
import {
  endingOf,
  expectFailure,
  expectNothingLeft,
  expectThat,
  falsyValues,
  ifItFails,
  loadAnswer,
  observe,
  type Outcome,
  play,
  range,
  resultOf,
  rule,
  schedules,
  show,
  showOnFailure,
  Timeline,
  timersFired,
  virtualClock,
} from './support';

const kata = loadAnswer<typeof import('katas/06-abortable-pipeline/abortable-pipeline')>();

/** Each step but commit takes 10 ms. The stages ignore their signal, and resolve all the same. */
const pipeline = (plan: Plan = {}) => runJob(kata, plan);
const diskError = new Error('disk full');
const userLeft = new Error('the user left');
const closeError = new Error('could not close');
/** An abort halfway through each stage, for stages of several lengths. */
const abortsMidStage = stages.flatMap((stage, index) =>
  [10, [2, 70, 900][index]].map((ms) => ({
    stage,
    plan: { abort: `during ${stage}`, ms } as const,
  })),
);

beforeEach(() => {
  jest.useFakeTimers(virtualClock);
});

describe('step 1, stop and close', () => {
  // The first two specs are plain Jest, to copy into your own projects.
  test('hands on the resource, and resolves with the result', async () => {
    const job = {
      disposed: false,
      open: () => new Promise((resolve) => setTimeout(resolve, 10, 'file')),
      prepare: async () => {},
      execute: (resource: unknown) => Promise.resolve(`summary of ${String(resource)}`),
      commit: jest.fn(),
      close: jest.fn<(resource: unknown) => Promise<void>>().mockResolvedValue(),
    };

    // Not awaited yet: open cannot end until the test moves the clock.
    const result = kata.runPipeline(job, new AbortController().signal);
    await jest.advanceTimersByTimeAsync(10_000);

    expect(job.commit).toHaveBeenCalledWith('summary of file');
    expect(job.close).toHaveBeenCalledWith('file');
    expect(await result).toBe('summary of file');
  });

  test('calls open, prepare, execute, commit and close in turn', async () => {
    const log = jest.fn();
    const slow = (step: string) => () => {
      log(step);
      return new Promise<void>((resolve) => setTimeout(resolve, 10));
    };
    const [prepare, execute, close] = ['prepare', 'execute', 'close'].map(slow);
    const open = () => slow('open')().then(() => 'file');
    const job = { disposed: false, open, prepare, execute, commit: () => log('commit'), close };

    const result = kata.runPipeline(job, new AbortController().signal);
    await jest.advanceTimersByTimeAsync(10_000);

    expect(log.mock.calls.flat()).toEqual(['open', 'prepare', 'execute', 'commit', 'close']);
    await result;
  });

  ifItFails(
    'hands on the resource, and resolves with the result',
    "open gives 'file', and execute makes a summary of what it is given. Is each awaited, and its value handed on?",
    'close should get the value that open resolved with.',
    'The call should resolve with the value that execute did.',
  );
  ifItFails(
    'calls open, prepare, execute, commit and close in turn',
    'Those are the calls of a job in which nothing fails. Each is made once.',
  );

  test('waits for each step to end, close too', async () => {
    const run = await pipeline();

    expectReached(run, 'commit');
    expectStepsInTurn(run);
    expectValuesHandedOn(run);
    expectClosedOnce(run);
  });

  test('★ goes no further after an abort, though the stage resolves', async () => {
    for (const { stage, plan } of abortsMidStage) {
      const run = await pipeline(plan);

      expectReached(run, stage);
      expectNothingStartedLate(run);
    }
  });

  test('★ still closes after an abort', async () => {
    for (const { stage, plan } of abortsMidStage.filter(({ stage }) => stage !== 'open')) {
      const run = await pipeline(plan);

      expectReached(run, stage);
      expectCloseCalled(
        run,
        'close was never called. A checkpoint only throws: it cleans up nothing. Does close run on every way out, with no check before it?',
      );
    }
  });

  test('opens nothing when the signal is already aborted', async () => {
    const run = await pipeline({ abort: 'before the call' });

    expectNothingStartedLate(run);
    expectRightEnding(run, 'Fail with signal.reason itself.');
  });

  test('lets the running stage end, closes, and only then fails', async () => {
    for (const stage of stages) {
      const run = await pipeline({ abort: `during ${stage}` });

      expectReached(run, stage);
      expectClosedOnce(
        run,
        'Is open awaited to its end, and the check after it inside your try block?',
      );
      expectRightEnding(run, 'Fail with signal.reason itself.');
    }
  });

  test("gives each stage a signal that aborts with the caller's", async () => {
    for (const stage of stages) {
      const run = await pipeline({ abort: `during ${stage}` });

      expectReached(run, stage);
      expectSignalPassedDown(run);
    }
  });
});

describe('step 2, failures', () => {
  test('closes when a later step fails, and passes the failure on', async () => {
    for (const step of ['prepare', 'execute', 'commit'] as const) {
      const run = await pipeline({ fails: { [step]: diskError } });

      expectFailure(run.call, diskError, 'Is the failure caught and dropped, or wrapped?');
      expectStepsInTurn(run);
      expectClosedOnce(run, 'A throw skips the lines after it. Which block runs on every way out?');
    }
  });

  test('closes nothing when open fails', async () => {
    const run = await pipeline({ fails: { open: diskError } });

    expectClosedOnce(run);
    expectFailure(run.call, diskError, "Pass open's failure on as it is.");
  });

  test('fails when close fails', async () => {
    const alone = await pipeline({ fails: { close: closeError } });
    expectRightEnding(alone, 'A failed close can mean lost data. Is its error dropped?');
    expectClosedOnce(alone);

    const both = await pipeline({ fails: { execute: diskError, close: closeError } });
    expectRightEnding(both, 'A plain finally is enough here.');
  });

  test("takes a step's own AbortError for a failure like any other", async () => {
    const error = new DOMException('its own request was aborted', 'AbortError');
    for (const step of steps) {
      const run = await pipeline({ fails: { [step]: error }, ms: 0 });

      expectFailure(
        run.call,
        error,
        "The caller's signal never aborted. Only signal.aborted tells you that, not an error's name.",
      );
      expectClosedOnce(run);
    }
  });
});

describe('step 3, dispose', () => {
  const cause = 'Throw a new DisposedError, the class that the stub exports.';

  test('stops and closes when the job is disposed during a stage', async () => {
    for (const stage of stages) {
      const run = await pipeline({ dispose: `during ${stage}` });

      expectNothingStartedLate(run);
      expectClosedOnce(run, 'A disposed job still needs its resource closed.');
      expectRightEnding(run, cause);
    }
  });

  test('opens nothing when the job is already disposed', async () => {
    const run = await pipeline({ dispose: 'before the call' });

    expectNothingStartedLate(run);
    expectRightEnding(run, cause);
  });

  test('fails with either error when it is both aborted and disposed', async () => {
    for (const moment of ['before the call', 'during prepare'] as const) {
      const run = await pipeline({ abort: moment, dispose: moment });

      expectNothingStartedLate(run);
      expectClosedOnce(run);
      expectRightEnding(run, 'Throw whichever you find first.');
    }
  });
});

describe('step 4, fine print', () => {
  test('calls the steps as methods of the job', async () => {
    const run = await pipeline();

    expectReached(run, 'open');
    expectCalledAsMethods(run);
  });

  test('closes a resource that is falsy', async () => {
    for (const resource of falsyValues) {
      const run = await pipeline({ resource, ms: 0 });

      expectReached(run, 'commit');
      expectClosedOnce(
        run,
        `It resolved with ${show(resource)}, which is falsy, and must be closed all the same. Do you test the value to learn whether open succeeded?`,
      );
      expectValuesHandedOn(run);
    }
    for (const plan of [
      { fails: { execute: diskError } },
      { abort: 'as open starts' },
      { dispose: 'as open starts' },
    ] as const) {
      expectClosedOnce(
        await pipeline({ ...plan, resource: undefined, ms: 0 }),
        'Do you test the value to learn whether open succeeded?',
      );
    }
  });

  test('fails with the reason itself, whatever it is', async () => {
    // With undefined, the signal makes up a reason of its own.
    const lookalikes = [new DOMException('late', 'TimeoutError'), new kata.DisposedError('gone')];
    const plans: Plan[] = [
      ...['too slow', ...falsyValues, ...oddErrors, ...lookalikes].map((reason, index): Plan => ({
        abort: `during ${stages[index % stages.length]}`,
        reason,
      })),
      ...[null, 0, ...oddErrors].map((reason): Plan => ({ abort: 'before the call', reason })),
      { abort: 'as open starts', reason: null, ms: 0 },
    ];
    for (const plan of plans) {
      const run = await pipeline(plan);

      const cause = `A reason can be anything. This one is ${show(run.signal.reason)}. Test signal.aborted, and throw signal.reason as it is.`;
      expectNothingStartedLate(run, cause);
      expectRightEnding(run, cause);
      expectClosedOnce(run);
      expectSignalPassedDown(run);
    }
  });

  test('ignores a cancellation once commit has been called', async () => {
    for (const how of cancellations) {
      for (const moment of ['as commit starts', 'during close', 'as close ends'] as const) {
        const run = await pipeline({ [how]: moment });

        expectRightEnding(
          run,
          'The result is committed, and a checkpoint cannot undo that. Is there a check after commit?',
        );
        expectClosedOnce(run);
      }
    }
  });

  test('leaves no timer or abort listener behind', async () => {
    const plans: Plan[] = [{}, { fails: { open: diskError } }, { fails: { close: closeError } }];
    for (const plan of [...plans, { dispose: 'during prepare' } as const]) {
      const run = await pipeline(plan);

      expectReached(run, 'open');
      expectNothingLeft(run.call, run.signal);
    }
    for (const how of cancellations) {
      const run = await pipeline({ [how]: 'before the call' });
      expectNothingLeft(run.call, run.signal);
    }
  });

  test('leaves no await between a check and the step that it guards', async () => {
    const undisturbed = await pipeline();
    expectReached(undisturbed, 'commit');

    for (const { step, checks } of undisturbed.calls) {
      if (step === 'close') continue;
      for (const how of cancellations) {
        for (const lag of [1, 'nextTick'] as const) {
          const lastCheck: Moment = `after your check no. ${checks[how]}`;
          expectNothingStartedLate(await pipeline({ [how]: lastCheck, lag }), gapCause);
        }
      }
    }
  });

  test('shares nothing between calls that overlap', async () => {
    const timeline = new Timeline('three calls on one job; the first two share a signal');
    const shared = new AbortController();
    const seen = {
      opened: 0,
      told: [] as number[],
      committed: [] as number[],
      closed: [] as number[],
    };
    const job: Job<number, number> = {
      disposed: false,
      open: () => Promise.resolve(++seen.opened),
      prepare: (id) => timeline.work(`prepare ${id}`, 100, () => {}),
      execute(id, signal) {
        if (id === 1) setTimeout(() => shared.abort(userLeft), 50);
        return timeline.work(`execute ${id}`, 100, () => {
          if (signal.aborted) seen.told.push(id);
          return id;
        });
      },
      commit: (id) => void seen.committed.push(id),
      close: (id) => timeline.work(`close ${id}`, 10, () => void seen.closed.push(id)),
    };
    shared.signal.addEventListener('abort', () => timeline.mark('abort 1 and 2'));
    const start = (signal: AbortSignal) => kata.runPipeline(job, signal);
    const aborted: Outcome<number>[] = [];

    const third = await play(
      () => {
        aborted.push(...range(2).map(() => observe(() => start(shared.signal))));
        return start(new AbortController().signal);
      },
      { label: 'call 3' },
    );

    const cause = 'Is any of your state kept outside the function, or on the job or the signal?';
    expectThat(resultOf(third, cause), cause, 'shared state').toBe(3);
    for (const call of aborted) {
      rule(
        call.reason === userLeft,
        () => `One of the two aborted calls ${endingOf(call)}\n\n${cause}`,
        'shared state',
      );
    }
    rule(
      seen.told.length === 2 && [1, 2].every((id) => seen.told.includes(id)),
      () =>
        `The stages of calls 1 and 2 should see the abort. Those of ${show(seen.told)} did. ${cause} signal.onabort holds only one listener.`,
      'shared state',
    );
    expectThat(seen.committed, `Those results were committed. ${cause}`, 'shared state').toEqual([
      3,
    ]);
    rule(
      seen.closed.length === 3 && [1, 2, 3].every((id) => seen.closed.includes(id)),
      () =>
        `Resources 1, 2 and 3 should each be closed once. close was given ${show(seen.closed)}. ${cause}`,
      'shared state',
    );
    const [first, last] = [timeline.all('prepare 1')[0], timeline.all('prepare 3')[0]];
    rule(last.start < (first.end ?? 0), `Call 3 waited for call 1. ${cause}`, 'shared state');
  });

  test('keeps jobs apart, even when they share a resource or one starts the others', async () => {
    await expectJobsKeptApart(kata.runPipeline, [
      undefined,
      { how: 'fail', step: 'prepare' },
      { how: 'dispose', step: 'prepare' },
      { how: 'abort', step: 'prepare' },
      { how: 'fail', step: 'close' },
      undefined,
    ]);
    await expectJobsKeptApart(kata.runPipeline, [undefined, undefined], 'commit');
    await expectJobsKeptApart(
      kata.runPipeline,
      [{ how: 'dispose', step: 'open' }, undefined],
      'open',
    );
  });

  test('starts afresh when it is called again with the same job', async () => {
    showOnFailure(() => 'calls in a row on one job and signal; the first fails in prepare');
    const controller = new AbortController();
    const { signal } = controller;
    const closed: number[] = [];
    let opened = 0;
    const job: Job<number, number> = {
      disposed: false,
      open: () => Promise.resolve(++opened),
      prepare: (id) => (id === 1 ? Promise.reject(diskError) : Promise.resolve()),
      execute: (id) => Promise.resolve(id),
      commit: () => {},
      close: (id) => Promise.resolve(void closed.push(id)),
    };
    const again = () => play(() => kata.runPipeline(job, signal));

    const cause = 'Is anything remembered from an earlier call?';
    expectFailure(await again(), diskError, "Pass prepare's failure on as it is.");
    for (const id of [2, 3]) expectThat(resultOf(await again(), cause), cause).toBe(id);
    controller.abort(userLeft);
    expectFailure(await again(), userLeft, `The signal aborted after call 3. ${cause}`);
    expectThat(closed, `Those resources were closed. ${cause}`, 'shared state').toEqual([1, 2, 3]);

    await expectNestedCallAfresh('open', (onCalled) => {
      const done = () => Promise.resolve();
      const stages = { prepare: done, execute: done, commit() {}, close: done };
      const nesting = { ...stages, disposed: false, open: () => Promise.resolve(onCalled()) };
      const live = new AbortController().signal;
      return () => kata.runPipeline(nesting, live);
    });
  });

  test('keeps the contract wherever a failure falls', async () => {
    const stockErrors = [
      new TypeError('fetch failed'),
      new DOMException('its own request timed out', 'TimeoutError'),
      'not an Error',
      new kata.DisposedError('another job was disposed'),
      new kata.DisposedError('the resource was disposed'),
    ];
    for (const [index, step] of steps.entries()) {
      const fails = { [step]: diskError };
      expectContractKept(await pipeline({ fails, failsAtOnce: true }));
      expectContractKept(
        await pipeline({ fails: { close: closeError, ...fails }, failsAtOnce: true, ms: 0 }),
      );
      expectContractKept(
        await pipeline({ fails: { [step]: undefined }, failsAtOnce: true, ms: 0 }),
      );
      for (const error of [undefined, falsyValues[index + 1], stockErrors[index], ...oddErrors]) {
        expectContractKept(await pipeline({ fails: { [step]: error }, ms: 0 }));
      }
      await expectLeftUnchanged((error) => pipeline({ fails: { [step]: error }, ms: 0 }));
      // Two failures, of which one is falsy.
      const pair =
        index % 2 ? { close: closeError, [step]: undefined } : { close: undefined, ...fails };
      expectContractKept(await pipeline({ fails: pair, ms: 0 }));
      for (const how of cancellations) {
        const cancelled = { [how]: `as ${step} starts` };
        expectContractKept(await pipeline({ ...cancelled, fails, ms: 0 }));
        // With no result to go by, an answer must still know whether it has committed.
        expectContractKept(
          await pipeline({ ...cancelled, result: undefined, fails: { close: closeError }, ms: 0 }),
        );
      }
    }
    const mirrors = new AggregateError([diskError], 'every mirror failed');
    for (const close of [closeError, mirrors]) {
      expectContractKept(await pipeline({ fails: { execute: mirrors, close }, ms: 0 }));
    }
    for (const how of cancellations) {
      const cancelled = { [how]: 'as prepare starts', failsAtOnce: true, ms: 0 };
      expectContractKept(await pipeline({ ...cancelled, fails: { close: closeError } }));
    }
    const fails = { prepare: diskError, close: closeError };
    expectContractKept(
      await pipeline({ abort: 'during prepare', dispose: 'as close starts', fails }),
    );
  });

  test('keeps the contract for any result, and for instant or slow steps', async () => {
    for (const value of [...falsyValues, diskError, oddSuccess]) {
      expectContractKept(await pipeline({ resource: value, result: value, ms: 0 }));
    }
    await expectLeftUnchanged(
      (value) => pipeline({ resource: value, result: value, ms: 0 }),
      (reason) => pipeline({ abort: 'as prepare starts', reason, ms: 0 }),
    );
    const timersIn = async (ms: number) => {
      const before = timersFired().count;
      expectContractKept(await pipeline({ ms }));
      return timersFired().count - before;
    };
    // An answer may poll for disposal, and an hour of that would look like an endless loop.
    const isPolling = (await timersIn(0)) < (await timersIn(1000));
    const ms = isPolling ? 1000 : 3_600_000;
    for (const plan of [
      {},
      { abort: 'during prepare' },
      { dispose: 'during open' },
      { fails: { prepare: diskError } },
    ] as const) {
      expectContractKept(await pipeline({ ...plan, ms }));
    }
    for (const stage of stages) {
      expectContractKept(await pipeline({ abort: `as ${stage} starts`, ms: 0 }));
      expectContractKept(await pipeline({ dispose: `as ${stage} starts`, ms: 0 }));
    }
  });

  test('keeps the contract in whichever microtask a cancellation lands', async () => {
    const moments = ['after the call', ...stages.map((stage) => `as ${stage} ends`)];
    for (const [index, nextStep] of guardedSteps.entries()) {
      for (const how of cancellations) {
        expectContractKept(await pipeline({ [how]: moments[index], lag: 'nextTick' }), gapCause);
        for (const lag of range(16)) {
          const run = await pipeline({ [how]: moments[index], lag });

          expectContractKept(run, gapCause);
          // The next step got in first, so the whole gap before it has been tried.
          if (callOf(run, nextStep)) break;
        }
      }
    }
  });

  test('keeps the contract when a stage succeeds or fails in the turn of a cancellation', async () => {
    for (const { things, event, choose } of schedules({
      things: [1, 1],
      hasEvent: true,
      seeded: 8,
    })) {
      const [end] = things;
      // By then the failure is on its way out, as in the specs of step 2.
      if (end.isFailing && event.microtasks > end.microtasks + 4) continue;
      const step = choose(stages.toReversed());
      const fails = end.isFailing ? { [step]: diskError } : {};
      const cancelled = { [choose(cancellations)]: `as ${step} starts`, lag: event };

      expectContractKept(
        await pipeline({ ...cancelled, timed: { step, end }, fails, ms: 0 }),
        gapCause,
      );
    }
  });

  test('keeps calls with the same arguments apart when they end in one turn', async () => {
    for (const { things } of schedules({ things: [2, 4], seeded: 2 })) {
      // The calls are alike, so a pair that ends in the other order shows nothing new.
      if (things.length === 2 && things[0].microtasks > things[1].microtasks) continue;
      await expectCallsKeptApart(kata.runPipeline, things);
    }
  });
});
