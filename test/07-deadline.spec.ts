import { beforeEach, jest, test } from '@jest/globals';
import { type Plan, planFor, runCalls, userLeft } from './scenarios/deadline';
import {
  expectContractKept,
  expectOneOwner,
  expectSettledAt,
  expectSignalSpared,
  expectStartedOnce,
  expectWorkToldAt,
  isTimeout,
} from './scenarios/deadline-rules';
import {
  endingOf,
  expectFailure,
  expectNothingLeft,
  expectThat,
  falsyValues,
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
const networkError = new Error('connection refused');
const slowWork = [
  { ms: 30, workMs: 100 },
  { ms: 7, workMs: 45 },
  { ms: 1250, workMs: 4000 },
];

beforeEach(() => {
  jest.useFakeTimers(virtualClock);
});

test('resolves with the value of work that ends in time', async () => {
  const run = await attempt({ ms: 50, workMs: 10 });

  expectThat(resultOf(run.call), "Is the work's value returned?").toBe('connection');
  expectSettledAt(run, 10, 'Do you wait for the deadline as well as for the work?');
});

test('calls the work once, in the same turn of the event loop', async () => {
  const run = await attempt({ ms: 50, workMs: 10 });

  resultOf(run.call);
  expectStartedOnce(run);
});

test('passes on the failure of work that fails in time', async () => {
  const { call } = await attempt({ ms: 50, workMs: 10, fails: networkError });

  expectFailure(call, networkError, 'Is the failure dropped, wrapped, or taken for a timeout?');
});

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
  const { call, workSignal } = await attempt({ ms: 30, workMs: 100 });

  rule(
    isTimeout(call.reason),
    `The call should reject with an error whose name is TimeoutError.\nIt ${endingOf(call)}\n\nabort() with no argument makes an AbortError, and new Error() is named Error.`,
  );
  rule(
    workSignal?.reason === call.reason,
    `The work's signal should carry the very error that the call rejects with. It has another: ${show(workSignal?.reason)}\n\nMake one error, and pass it to abort() too.`,
  );
});

test("passes the caller's abort down to the work, with its reason", async () => {
  const run = await attempt({ ms: 50, workMs: 100, abortAt: 10, reason: userLeft });

  expectWorkToldAt(run, 10, "Has your own signal replaced the caller's? The work needs both.");
  rule(
    run.workSignal?.reason === userLeft,
    `The work's signal should carry the caller's reason. It has ${show(run.workSignal?.reason)}\n\nPass signal.reason on to abort().`,
  );
});

test("rejects with the caller's reason as soon as the caller aborts", async () => {
  const run = await attempt({ ms: 50, workMs: 100, abortAt: 10, reason: userLeft });

  expectSettledAt(run, 10, "Does the caller's abort end the wait, as the deadline does?");
  expectFailure(run.call, userLeft, "A caller's abort is not a timeout. Pass on signal.reason.");
});

test('keeps its own reason when the work answers the abort with another error', async () => {
  const cause =
    "The work failed only because it was told to stop. Is your rejection settled before the work's can arrive?";
  const plan = { ms: 30, workMs: 100, stopsWith: 'an error' } as const;

  const { call } = await attempt(plan);
  rule(isTimeout(call.reason), `The call should time out. It ${endingOf(call)}\n\n${cause}`);

  const aborted = await attempt({ ...plan, abortAt: 10, reason: userLeft });
  expectFailure(aborted.call, userLeft, cause);
});

test('starts no work if the signal has already aborted', async () => {
  const run = await attempt({ ms: 50, workMs: 10, abortAt: 'before the call', reason: userLeft });

  const cause = 'An abort event fires once, and this one is past. Check the signal first of all.';
  expectFailure(run.call, userLeft, cause);
  rule(run.workCalls === 0, `The work was started. ${cause}`);
});

test("releases a value that comes after the deadline, or after the caller's abort", async () => {
  for (const abortAt of [undefined, 10]) {
    const run = await attempt({ ms: 30, workMs: 100, abortAt });

    expectOneOwner(run);
    expectThat(run.released, `The call ${endingOf(run.call)}`).toEqual(['connection']);
  }
});

test('does not release a value that it returns', async () => {
  const run = await attempt({ ms: 50, workMs: 10, abortAt: 20 });

  resultOf(run.call);
  expectOneOwner(run);
});

test('drops a failure that comes after the deadline', async () => {
  const run = await attempt({ ms: 30, workMs: 100, fails: networkError });

  expectSettledAt(run, 30, 'The deadline came first.');
  expectOneOwner(run);
});

test("does not abort the work's signal after a success", async () => {
  const run = await attempt({ ms: 50, workMs: 10 });

  resultOf(run.call);
  expectSignalSpared(run);
});

test('leaves no timer or listener behind, however it ends', async () => {
  const succeeding = await attempt({ ms: 50, workMs: 10 });
  resultOf(succeeding.call);
  expectNothingLeft(succeeding.call, succeeding.callerSignal);

  for (const plan of [
    { workMs: 10, fails: networkError },
    { workMs: Infinity },
    { workMs: Infinity, abortAt: 10 },
  ]) {
    const { call, callerSignal } = await attempt({ ms: 50, ...plan });
    expectNothingLeft(call, callerSignal);
  }

  // It must go as the call ends, not at the deadline.
  const timeline = new Timeline('deadline 50 ms; the signal is inspected at 15 ms');
  const { signal } = newCaller();
  const work = () => timeline.work('work', 10, () => 'connection');

  const inspection = observe(() =>
    sleep(15).then(() => expectNothingLeft({ status: 'resolved' }, signal)),
  );
  resultOf(await play(() => kata.withDeadline(work, { ms: 50, signal, release: () => {} })));

  rule(
    inspection.status === 'resolved',
    "At 15 ms an abort listener was still on the caller's signal, though the call had ended at 10 ms. Remove it when the call settles.",
  );
});

test('treats work that throws like work that rejects', async () => {
  const { call, callerSignal } = await attempt({ ms: 50, workMs: 0, throws: networkError });

  expectFailure(call, networkError, 'The work threw before it returned a promise.');
  rule(
    call.leftover === undefined,
    `The work threw before it returned a promise. That skips your clean-up if work() is called outside the try block, or with none.\n\n${call.leftover}`,
  );
  expectNothingLeft(call, callerSignal);
});

test('keeps calls apart, even when they share one signal', async () => {
  const timeline = new Timeline('three calls on one signal, which aborts at 40 ms');
  const caller = new AbortController();
  const start = (name: string, workMs: number, ms: number) =>
    kata.withDeadline(() => timeline.work(`work ${name}`, workMs, () => name), {
      ms,
      signal: caller.signal,
      release: () => {},
    });
  const cause = 'Is any state declared outside the function, or do you set signal.onabort?';

  const [a, b, c] = [
    observe(() => start('A', 60, 50), 'call A'),
    observe(() => start('B', 60, 20), 'call B'),
    observe(() => start('C', 30, 50), 'call C'),
  ];
  await play(() => sleep(40).then(() => caller.abort(userLeft)), { label: '' });

  expectFailure(a, userLeft, `That is call A. ${cause}`);
  rule(isTimeout(b.reason), `Call B should time out at 20 ms. ${cause}`);
  expectThat(resultOf(c, `That is call C. ${cause}`), cause).toBe('C');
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

  expectThat(started, `That is how often the work was called. ${cause}`).toBe(3);
  expectThat(resultOf(calls[0], cause), `That is call 1. ${cause}`).toBe(1);
  rule(
    isTimeout(calls[1].reason) && isOnTime(calls[1].at, 45),
    () => `Call 2 should time out at 45 ms. It ${endingOf(calls[1])}\n\n${cause}`,
  );
  expectThat(resultOf(calls[2], cause), `That is call 3. ${cause}`).toBe(3);
  expectThat(released, `Those values were released. ${cause}`).toEqual([2]);
});

test('passes on any value, failure or reason, falsy ones too', async () => {
  for (const value of falsyValues) {
    expectContractKept(await attempt({ ms: 20, workMs: 10, gives: value }));
    expectContractKept(await attempt({ ms: 20, workMs: 30, gives: value }));
    expectContractKept(await attempt({ ms: 20, workMs: 10, fails: value }));
    for (const abortAt of [10, 'before the call'] as const) {
      expectContractKept(await attempt({ ms: 20, workMs: 30, abortAt, reason: value }));
    }
  }
  // An error's name does not say where it came from.
  for (const name of ['TimeoutError', 'AbortError']) {
    const error = new DOMException('from somewhere else', name);
    expectContractKept(await attempt({ ms: 20, workMs: 10, fails: error }));
    expectContractKept(await attempt({ ms: 20, workMs: 10, gives: error }));
    expectContractKept(await attempt({ ms: 20, workMs: 30, abortAt: 10, reason: error }));
  }
});

test('keeps the contract for every order of work, deadline and abort, with ties', async () => {
  for (const abortAt of [undefined, 10, 20, 30]) {
    // Work that ends long before the abort is no different from work that ends just before it.
    for (const workMs of [0, 10, 20, 30].filter((ms) => ms >= (abortAt ?? 0) - 10)) {
      const isStopped = workMs >= Math.min(20, abortAt ?? 20);
      const stops = isStopped ? (['an error', 'a value'] as const) : [];
      const manners = [{}, { fails: networkError }, ...stops.map((stopsWith) => ({ stopsWith }))];
      for (const manner of manners) {
        expectContractKept(await attempt({ ms: 20, workMs, abortAt, ...manner }));
      }
    }
    expectContractKept(await attempt({ ms: 20, workMs: Infinity, abortAt }));
  }
  expectContractKept(await attempt({ ms: 1, workMs: 10 }));
  for (const workMs of [59_995, 60_005]) expectContractKept(await attempt({ ms: 60_000, workMs }));
});

test('keeps the contract in whichever microtask the caller aborts', async () => {
  for (const manner of [
    {},
    { stopsWith: 'an error' },
    { throws: networkError, workMs: 0 },
  ] as const) {
    expectContractKept(await attempt({ ms: 20, workMs: 10, abortAt: 'inside work()', ...manner }));
  }
  for (const microtasks of range(6)) {
    expectContractKept(await attempt({ ms: 20, workMs: 10, abortAt: { ms: 0, microtasks } }));
  }

  for (const { things, event } of schedules({ things: [1, 1], hasEvent: true, seeded: 0 })) {
    expectContractKept(await attempt({ ...planFor(things[0], 0, 30), abortAt: event }));
  }
  // Further from the work's end than the schedules go, for answers with long chains of promises.
  for (const gap of [-2, -3, -4, 9, 10, 11]) {
    for (const manner of [{}, { fails: networkError }]) {
      const abortAt = { ms: 10, microtasks: 4 + gap };
      expectContractKept(await attempt({ ms: 20, workMs: 10, microtasks: 4, abortAt, ...manner }));
    }
  }
});

test('keeps the contract when calls on one signal end in one turn', async () => {
  for (const { things, event, choose } of schedules({ things: [2, 3], seeded: 4 })) {
    const ms = choose([30, 10, 20]);
    const plans = things.map((thing, index) => planFor(thing, index, ms));
    const abortAt = choose([undefined, event, event]);

    for (const run of await runCalls(kata.withDeadline, plans, { abortAt })) {
      expectContractKept(run);
    }
  }
});
