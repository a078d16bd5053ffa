import { beforeEach, describe, expect, jest, test } from '@jest/globals';
import {
  type AbortPlan,
  type CallPlan,
  type Plan,
  planFor,
  runCalls,
  userLeft,
} from './scenarios/deadline';
import {
  expectContractKept,
  expectListenerGone,
  expectOneOwner,
  expectOwnReasonFirst,
  expectSameReason,
  expectSettledAt,
  expectSignalSpared,
  expectWorkToldAt,
  isTimeout,
} from './scenarios/deadline-rules';
import { expectLeftUnchanged, oddErrors, oddSuccess } from './scenarios/odd-values';
import { expectNestedCallAfresh } from './scenarios/repeated-calls';
import {
  endingOf,
  expectFailure,
  expectNothingLeft,
  expectThat,
  falsyValues,
  forgiveUnhandledRejection,
  ifItFails,
  isOnTime,
  loadAnswer,
  newCaller,
  observe,
  play,
  range,
  resultOf,
  rule,
  schedules,
  show,
  sleep,
  Timeline,
  timersFired,
  virtualClock,
} from './support';

const kata = loadAnswer<typeof import('katas/07-deadline/deadline')>();

/** The work takes `workMs` and resolves with 'connection'. Unless said, it ignores its signal. */
const attempt = async (plan: Plan) => (await runCalls(kata.withDeadline, [plan], plan))[0];
/** For a spec about something else. Other specs see to it that the work's failure is handled. */
const attemptFailing = (plan: Plan) => attempt(plan).finally(forgiveUnhandledRejection);
const apartCause =
  'Is any state kept outside the function, or is signal.onabort set? It holds only one listener.';

async function expectEachKept(plans: CallPlan[], abortPlan: AbortPlan) {
  for (const run of await runCalls(kata.withDeadline, plans, abortPlan)) {
    expectContractKept(run, apartCause);
  }
}
const networkError = new Error('connection refused');
const slowWork = [
  { ms: 30, workMs: 100 },
  { ms: 7, workMs: 45 },
];

beforeEach(() => {
  jest.useFakeTimers(virtualClock);
});

describe('step 1, the deadline', () => {
  // The first two specs are plain Jest, to copy into your own projects.
  test('resolves with the value of work that ends in time', async () => {
    const work = jest.fn(() => new Promise((resolve) => setTimeout(resolve, 10, 'connection')));
    const options = { ms: 50, signal: new AbortController().signal, release: jest.fn() };
    const onValue = jest.fn();

    // Not awaited yet: nothing can end until the test moves the clock.
    const call = Promise.resolve(kata.withDeadline(work, options)).then(onValue);
    await jest.advanceTimersByTimeAsync(11);

    expect(work).toHaveBeenCalledTimes(1);
    expect(onValue).toHaveBeenCalledWith('connection');
    await call;
  });

  test('gives up on work that never ends', async () => {
    const work = () => new Promise(() => {});
    const options = { ms: 30, signal: new AbortController().signal, release: jest.fn() };
    const onFailure = jest.fn();

    // The handler is there before the clock moves, or the rejection would be unhandled.
    Promise.resolve(kata.withDeadline(work, options)).catch(onFailure);

    await jest.advanceTimersByTimeAsync(29);
    expect(onFailure).not.toHaveBeenCalled();

    await jest.advanceTimersByTimeAsync(2);
    expect(onFailure).toHaveBeenCalled();
  });

  ifItFails(
    'resolves with the value of work that ends in time',
    'Call the work once, and keep its promise.',
    "The work gave 'connection' at 10 ms, with a deadline of 50 ms. Is its value returned, with no wait for the deadline?",
  );
  ifItFails(
    'gives up on work that never ends',
    'The call failed before its deadline, 30 ms. Is your timer set for ms?',
    'The deadline was 30 ms, and the work never ends. At 31 ms the call had not rejected. Your timer must last until the deadline, and must also end your wait.',
  );

  test('★ rejects at the deadline, even if the work ignores its signal', async () => {
    for (const plan of slowWork) {
      const timersBefore = timersFired().count;
      const run = await attempt(plan);

      expectSettledAt(
        run,
        plan.ms,
        timersFired().count === timersBefore
          ? 'No timer of yours fired. Is one set for ms, and not cleared too soon? In a try block, "return Promise.race(...)" needs an await, or finally runs at once.'
          : run.call.at === plan.workMs
            ? 'That is when the work ended. A signal only asks the work to stop, so the deadline must also end your wait.'
            : `The deadline is ${plan.ms} ms after the call.`,
        run.call.at === plan.workMs ? run.call : run.lines.timer,
      );
      rule(run.call.status === 'rejected', `The call should reject. It ${endingOf(run.call)}.`);
    }
  });

  test("★ aborts the work's signal at the deadline, since losing a race stops nothing", async () => {
    for (const plan of slowWork) {
      expectWorkToldAt(
        await attempt(plan),
        plan.ms,
        'Promise.race only stops waiting. Does your timer abort a controller, and is its signal the one that the work gets?',
      );
    }
  });

  test('gives the caller and the work the same TimeoutError', async () => {
    const run = await attempt({ ms: 30, workMs: 100 });

    rule(
      isTimeout(run.call.reason),
      `The call should reject with an error whose name is TimeoutError.\nIt ${endingOf(run.call)}\n\nabort() with no argument makes an AbortError, and new Error() is named Error.`,
      run.lines.abort,
    );
    expectSameReason(run);
  });
});

describe('step 2, clean up', () => {
  test('releases a value that comes after the deadline, and no other', async () => {
    const late = await attempt({ ms: 30, workMs: 100 });
    expectOneOwner(late);
    expectThat(late.released, `The call ${endingOf(late.call)}`).toEqual(['connection']);

    const inTime = await attempt({ ms: 50, workMs: 10 });
    resultOf(inTime.call);
    expectOneOwner(inTime);
  });

  test('passes on a failure that comes in time, and drops one that comes too late', async () => {
    const { call } = await attempt({ ms: 50, workMs: 10, fails: networkError });
    expectFailure(call, networkError, 'Is the failure dropped, wrapped, or taken for a timeout?');

    const late = await attempt({ ms: 30, workMs: 100, fails: networkError });
    expectSettledAt(late, 30, 'The deadline came first.');
    expectOneOwner(late);
  });

  test("does not abort the work's signal after a success", async () => {
    const run = await attempt({ ms: 50, workMs: 10 });

    resultOf(run.call);
    expectSignalSpared(run);
  });

  test('leaves no timer behind, whether the work succeeds or fails', async () => {
    const succeeding = await attempt({ ms: 50, workMs: 10 });
    resultOf(succeeding.call);
    expectNothingLeft(succeeding.call);

    expectNothingLeft((await attemptFailing({ ms: 50, workMs: 10, fails: networkError })).call);
  });
});

describe('step 3, the caller', () => {
  test("passes the caller's abort down to the work, with its reason", async () => {
    const run = await attempt({ ms: 50, workMs: 100, abortAt: 10, reason: userLeft });

    expectWorkToldAt(run, 10, "Has your own signal replaced the caller's? The work needs both.");
    rule(
      run.workSignal?.reason === userLeft,
      `The work's signal should carry the caller's reason. It has ${show(run.workSignal?.reason)}\n\nPass signal.reason on to abort().`,
      run.lines.abort,
    );
  });

  test("rejects with the caller's reason at once, and releases a value that still comes", async () => {
    const run = await attempt({ ms: 50, workMs: 100, abortAt: 10, reason: userLeft });

    expectSettledAt(run, 10, "Does the caller's abort end the wait, as the deadline does?");
    expectFailure(run.call, userLeft, "A caller's abort is not a timeout. Pass on signal.reason.");
    expectOneOwner(run);
  });

  test('starts no work if the signal has already aborted', async () => {
    const run = await attempt({ ms: 50, workMs: 10, abortAt: 'before the call', reason: userLeft });

    const cause = 'An abort event fires once, and this one is past. Check the signal first of all.';
    rule(run.workCalls === 0, `The work was started. ${cause}`, 'the beginning');
    expectFailure(run.call, userLeft, cause);
  });

  test('listens to the caller until the call ends, and leaves nothing behind', async () => {
    const aborted = await attempt({ ms: 50, workMs: Infinity, abortAt: 10 });
    expectSettledAt(aborted, 10, "Does the caller's abort end the wait, as the deadline does?");
    expectNothingLeft(aborted.call, aborted.callerSignal);

    for (const plan of [
      { ms: 50, workMs: 10 },
      { ms: 50, workMs: 10, fails: networkError },
      { ms: 10, workMs: Infinity },
    ]) {
      const run = await ('fails' in plan ? attemptFailing : attempt)({ ...plan, inspectAt: 15 });
      expectNothingLeft(run.call, run.callerSignal);
      expectListenerGone(run);
    }
  });
});

describe('step 4, fine print', () => {
  test('keeps its own reason when the work answers the abort with another error', async () => {
    const plan = { ms: 30, workMs: 100, stopsWith: 'an error' } as const;

    const late = await attemptFailing(plan);
    expectOwnReasonFirst(late);
    rule(isTimeout(late.call.reason), `The call should time out. It ${endingOf(late.call)}`);

    const aborted = await attemptFailing({ ...plan, abortAt: 10, reason: userLeft });
    expectOwnReasonFirst(aborted);
    expectFailure(aborted.call, userLeft, 'The caller aborted first. Pass on signal.reason.');
  });

  test('treats work that throws like work that rejects', async () => {
    const { call, callerSignal, lines } = await attemptFailing({
      ms: 50,
      workMs: 0,
      throws: networkError,
    });

    expectFailure(call, networkError, 'The work threw before it returned a promise.');
    rule(
      call.leftover === undefined,
      `The work threw before it returned a promise. That skips your clean-up if work() is called outside the try block, or with none.\n\n${call.leftover}`,
      lines.work,
    );
    expectNothingLeft(call, callerSignal);
  });

  test('keeps calls apart, whether or not they share a signal', async () => {
    const overlapping = [
      { ms: 50, workMs: 60 },
      { ms: 20, workMs: 60 },
      { ms: 50, workMs: 30 },
      { ms: 50, workMs: 45, hasOwnSignal: true },
      { ms: 50, workMs: 60 },
    ];
    const oneAfterAnother = [0, 30, 50].map((startAt) => ({ ms: 50, workMs: 20, startAt }));

    const throwing = { ms: 50, workMs: 0, throws: networkError };
    const amongThrows = [throwing, overlapping[0], throwing, overlapping[0], throwing];

    for (const plans of [overlapping, oneAfterAnother, amongThrows]) {
      await expectEachKept(plans, { abortAt: 40 });
    }
  });

  test('gives each call its own work and deadline, though their arguments are the same', async () => {
    const timeline = new Timeline('the same arguments at 0, 10 and 20 ms; deadline 35 ms');
    const durations = [30, 50, 30];
    const released: unknown[] = [];
    let started = 0;
    const work = () => {
      const id = ++started;
      return timeline.work(`work ${id}`, durations[id - 1] ?? 30, () => id);
    };
    const options = {
      release: (id: number) => released.push(id),
      signal: newCaller().signal,
      ms: 35,
    };
    const cause = 'Is anything kept from one call for the next, or shared between them?';

    const calls = [0, 10, 20].map((at, index) =>
      observe(() => sleep(at).then(() => kata.withDeadline(work, options)), `call ${index + 1}`),
    );
    await play(() => sleep(80), { label: '' });

    expectThat(started, `That is how often the work was called. ${cause}`, 'shared state').toBe(3);
    expectThat(resultOf(calls[0], cause), `That is call 1. ${cause}`).toBe(1);
    rule(
      isTimeout(calls[1].reason) && isOnTime(calls[1].at, 45),
      () => `Call 2 should time out at 45 ms. It ${endingOf(calls[1])}\n\n${cause}`,
    );
    expectThat(resultOf(calls[2], cause), `That is call 3. ${cause}`).toBe(3);
    expectThat(released, `Those values were released. ${cause}`).toEqual([2]);
  });

  test('releases a late value for each call, even if it is the same one', async () => {
    const timeline = new Timeline(
      'four calls get the very same promise; only the last waits for it',
    );
    const pooled = { name: 'a pooled connection' };
    const connecting = timeline.work('work', 30, () => pooled);
    const work = () => connecting;
    const { signal } = newCaller();
    const release = jest.fn();
    const start = (ms: number) => kata.withDeadline(work, { ms, signal, release });

    for (const ms of [10, 10, 20]) observe(() => start(ms));
    const last = await play(() => start(50), { label: 'last call' });

    const cause = 'Each call counts for itself. Do you remember values or promises between calls?';
    rule(resultOf(last, cause) === pooled, `The last call should get the value. ${cause}`);
    expectThat(
      release.mock.calls,
      `Those are the calls of release. ${cause}`,
      'shared state',
    ).toEqual([[pooled], [pooled], [pooled]]);
  });

  test('keeps the contract when the work, release or the caller calls back in', async () => {
    const slow = { ms: 20, workMs: 50 };
    const cues = [
      'inside work()',
      'as the work is told',
      'as it settles',
      'inside release()',
    ] as const;
    await expectEachKept([slow, ...cues.map((startAt) => ({ ms: 10, workMs: 20, startAt }))], {});
    for (const abortAt of ['as the work is told', 'inside release()'] as const) {
      await expectEachKept([slow, { ms: 70, workMs: 60 }], { abortAt });
    }

    await expectNestedCallAfresh('work', (onCalled) => {
      const work = () => Promise.resolve(onCalled());
      const options = { ms: 50, signal: new AbortController().signal, release() {} };
      return () => kata.withDeadline(work, options);
    });
  });

  test('passes on any value, failure or reason, falsy ones too', async () => {
    // An error's name does not say where it came from.
    const lookalikes = ['TimeoutError', 'AbortError'].map(
      (name) => new DOMException('from somewhere else', name),
    );
    const values = [...falsyValues, 'timeout', lookalikes[0], oddSuccess, ['a', 'list'], () => {}];
    const failures = [undefined, null, 0, 'timeout', ...lookalikes, ...oddErrors];
    for (const gives of values) expectContractKept(await attempt({ ms: 20, workMs: 0, gives }));
    await expectLeftUnchanged(
      (gives) => attempt({ ms: 20, workMs: 0, gives }),
      (fails) => attempt({ ms: 20, workMs: 0, fails }),
      (reason) => attempt({ ms: 20, workMs: 10, abortAt: 5, reason }),
    );
    for (const value of failures) {
      expectContractKept(await attempt({ ms: 20, workMs: 0, fails: value }));
      expectContractKept(
        await attempt({ ms: 20, workMs: 10, abortAt: 5, reason: value, gives: value }),
      );
    }
    for (const plan of [
      { workMs: 30, gives: undefined },
      { workMs: 30, fails: undefined },
      ...[undefined, 'timeout', oddErrors[0]].map((throws) => ({ workMs: 0, throws })),
      ...[null, 0, lookalikes[0], oddErrors[1]].map(
        (reason) => ({ workMs: 30, abortAt: 'before the call', reason }) as const,
      ),
    ] as const) {
      expectContractKept(await attempt({ ms: 20, ...plan }));
    }
    await expectEachKept(
      values.map((gives) => ({ ms: 20, workMs: 30, microtasks: 0, gives })),
      {},
    );
  });

  test('keeps the contract for every order of work, deadline and abort, with ties', async () => {
    const fails = { fails: networkError };
    const heeds = [{ stopsWith: 'an error' }, { stopsWith: 'a value' }] as const;
    // The deadline is 20 ms. Earlier specs have tried the orders in which nothing meets.
    for (const [times, manners] of [
      [{ workMs: 30 }, heeds],
      [{ workMs: 10, abortAt: 20 }, [{}]],
      [{ workMs: 10, abortAt: 10 }, [{}, fails, ...heeds]],
      [{ workMs: 15, abortAt: 10 }, [fails]],
      [{ workMs: 20, abortAt: 10 }, [fails, ...heeds]],
      [{ workMs: 20 }, [{}, fails]],
      [{ workMs: 20, abortAt: 20 }, [{}, fails]],
      [{ workMs: 30, abortAt: 20 }, [{}, heeds[0]]],
      [{ workMs: 40, abortAt: 30 }, [{}]],
      [{ workMs: 3_600_000, abortAt: 10 }, [{}]],
    ] as const) {
      for (const manner of manners) {
        expectContractKept(await attempt({ ms: 20, ...times, ...manner }));
      }
    }
    for (const [ms, workMs] of [
      [1, 3_600_000],
      [60_000, 60_005],
      [2 ** 31 - 1, 3_600_000],
    ]) {
      expectContractKept(await attempt({ ms, workMs }));
    }
  });

  test('keeps the contract in whichever microtask the caller aborts', async () => {
    for (const manner of [
      {},
      { workMs: Infinity },
      { workMs: 0 },
      { reason: null },
      { stopsWith: 'an error' },
      { throws: networkError, workMs: 0 },
    ] as const) {
      expectContractKept(
        await attempt({ ms: 20, workMs: 10, abortAt: 'inside work()', ...manner }),
      );
    }
    for (const microtasks of range(6)) {
      expectContractKept(await attempt({ ms: 20, workMs: 10, abortAt: { ms: 0, microtasks } }));
    }

    for (const { things, event } of schedules({ things: [1, 1], hasEvent: true, seeded: 0 })) {
      expectContractKept(await attempt({ ...planFor(things[0], 0, 30), abortAt: event }));
    }
    // Further from the work's end than the schedules go, for answers with long chains of promises.
    for (const gap of [-2, -3, -4, 9, 10, 11]) {
      const abortAt = { ms: 10, microtasks: 4 + gap };
      expectContractKept(await attempt({ ms: 20, workMs: 10, microtasks: 4, abortAt }));
    }
  });

  test('keeps the contract when calls on one signal end in one turn', async () => {
    for (const { things, event, choose } of schedules({ things: [3, 3], seeded: 3 })) {
      const ms = choose([30, 10, 20]);
      const plans = things.map((thing, index) => planFor(thing, index, ms));

      await expectEachKept(plans, { abortAt: choose([undefined, event, event]) });
    }
    // These end together or a few microtasks apart, with every pair of endings.
    const ends = [1, 0, 0, 1, 3, 2].map((microtasks, at) => ({
      ms: 10,
      microtasks,
      isFailing: at > 1 && at < 5,
    }));
    await expectEachKept(
      ends.map((end, at) => planFor(end, at, 30)),
      {},
    );
  });
});
