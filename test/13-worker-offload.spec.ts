// These specs use real threads, and so real timers: a fake clock cannot see another thread.
// None of them measures time. Each `work` crosses as text, so it uses nothing from outside itself.
import { types } from 'node:util';
import { test } from '@jest/globals';
import { exitWith, runHeldWork, runWork, shared, threadsStarted } from './scenarios/worker-offload';
import {
  endingOf,
  expectFailure,
  expectNothingLeft,
  expectThat,
  falsyValues,
  loadAnswer,
  newCaller,
  observe,
  type Outcome,
  resultOf,
  rule,
  show,
} from './support';

const kata = loadAnswer<typeof import('katas/13-worker-offload/worker-offload')>();

const userLeft = new Error('the user left');
const noReply = "Does the worker post its result, and is there a listener for 'message'?";
const notAlone = 'That is call B. Does each call keep its worker in a variable of its own?';
const checkFirst =
  "The 'abort' event does not fire a second time. Check the signal first, and fail with signal.reason itself.";

const counting = shared(() =>
  runWork(kata.runInWorker, {
    title: 'The work takes a Map of two documents, and returns a Map of their word counts.',
    work: (documents: Map<string, string>) =>
      new Map([...documents].map(([name, text]) => [name, text.split(' ').length])),
    input: new Map(Object.entries({ plan: 'ship it today', reply: 'not yet' })),
    ifStuck: noReply,
  }),
);

const throwing = shared(() =>
  runWork(kata.runInWorker, {
    title: 'The work throws an error of its own class, named ParseError.',
    work: (page: number) => {
      class ParseError extends Error {
        override name = 'ParseError';
      }
      throw new ParseError(`no page ${page}`);
    },
    input: 7,
    ifStuck: "What the work throws arrives as the worker's 'error' event. Does that reject?",
  }),
);

const exiting = [3, 0].map((code) => ({
  code,
  run: shared(() =>
    runWork(kata.runInWorker, {
      title: `The work calls process.exit(${code}), so it neither returns nor throws.`,
      work: exitWith,
      input: code,
      ifStuck: `Only the 'exit' event tells of this. Does it reject, with code ${code} too?`,
    }),
  ),
}));

const notCloneable = shared(() =>
  runWork(kata.runInWorker, {
    title: 'The input holds a function, which cannot be cloned.',
    work: () => 'ran',
    input: { onProgress: () => {} },
    ifStuck: 'Sending such an input throws. Where does that error go?',
  }),
);

const aborting = shared(() =>
  runHeldWork(kata.runInWorker, {
    title: 'The signal aborts while the work is running.',
    turns: 20,
    abortWith: userLeft,
    ifStuck: 'Ending the worker does not settle your promise. Does the abort reject it?',
  }),
);

const twoCalls = shared(async () => {
  const controller = newCaller();
  let callA!: Outcome<unknown>;
  const run = await runHeldWork(
    (work, input, signal) => {
      callA = observe(() => kata.runInWorker(work, input, controller.signal), 'call A');
      const callB = kata.runInWorker(work, input, signal);
      // As any other user of the signal may.
      controller.signal.onabort = null;
      controller.abort(userLeft);
      return callB;
    },
    {
      title: 'Calls A and B are made together, with the same work and input. A is aborted at once.',
      label: 'call B',
      turns: 3,
      ifStuck: notAlone,
    },
  );
  return { ...run, callA, signal: controller.signal };
});

const abortedBefore = (reason: unknown) =>
  runWork(
    kata.runInWorker,
    {
      title: 'The signal aborted before the call.',
      work: () => 'ran',
      input: 1,
      ifStuck: checkFirst,
    },
    AbortSignal.abort(reason),
  );

/** An error that crosses between threads is a copy, so it is compared by what it says. */
function expectError(call: Outcome<unknown>, wanted: string, pattern: RegExp, cause: string) {
  const { reason } = call;
  const isError = typeof (reason as Partial<Error> | undefined)?.message === 'string';
  rule(
    isError && pattern.test(show(reason)),
    `The call should fail with ${wanted}\nIt ${endingOf(call)}\n\n${cause}`,
  );
}

/** The abort comes only once the work is running on a worker. */
function expectWorkBegan(call: Outcome<unknown>, signal: AbortSignal) {
  if (!signal.aborted) resultOf(call, 'It failed before there was any abort.');
  rule(signal.aborted, 'The work never ran on a worker, so there was nothing to abort.');
}

test('resolves with what the work returns', async () => {
  const { call } = await counting();

  const result = resultOf(
    call,
    'Does the worker get work.toString() and the input as it is, not as JSON, and post the result back?',
  );
  rule(
    show(result) === "Map(2) { 'plan' => 3, 'reply' => 2 }" && types.isMap(result),
    `The call should resolve with Map(2) { 'plan' => 3, 'reply' => 2 }\nIt resolved with ${show(result)}\n\n` +
      'Does the worker call the revived function with the input, and post what it returns as it is, not as JSON?',
  );
});

test('★ runs the work on another thread, while the main thread keeps turning', async () => {
  const { call } = await runHeldWork(kata.runInWorker, {
    title: 'The work goes on until the main thread has taken 3 turns beside it.',
    turns: 3,
    ifStuck: noReply,
  });

  const ending = resultOf(call);
  rule(
    ending !== 'ran on the main thread',
    'The work ran on the main thread, where it would hold up every request. A promise or a timer changes when it runs, not where. Is it called only inside a Worker?',
  );
  rule(
    // A changed input is a smaller fault, which the first spec reports.
    ending === 'let go' || ending === 'got a changed input',
    `The main thread took no turns while the work ran, and the call resolved with ${show(ending)}. Do you wait for the worker in a loop, and not for its events?`,
  );
});

test('rejects with the error that the work throws', async () => {
  const { call } = await throwing();

  expectError(
    call,
    'ParseError: no page 7',
    /^ParseError: no page 7$/,
    show(call.reason) === 'Error: no page 7'
      ? "The message arrived, but not the name. postMessage and new Error(message) both drop a name of one's own. The worker's 'error' event keeps it."
      : "It arrives as the worker's 'error' event. Is it passed on as it is, not wrapped or dropped?",
  );
});

for (const { code, run } of exiting) {
  test(`rejects when the worker exits with code ${code} and no result`, async () => {
    const { call } = await run();

    expectError(
      call,
      `an Error whose message holds the code, ${code}.`,
      new RegExp(`(?<!\\d)${code}(?!\\d)`),
      "An 'exit' event with no result before it is a failure, whatever its code.",
    );
  });
}

test('fails when the input cannot be cloned', async () => {
  const { call } = await notCloneable();

  expectError(
    call,
    "Node's DataCloneError.",
    /^DataCloneError/,
    'Hand the input to the worker as it is, and let that error through. JSON would drop the function without a word.',
  );
});

test('starts no thread when the signal has already aborted', async () => {
  for (const reason of [userLeft, ...falsyValues]) {
    const { call, signal } = await abortedBefore(reason);

    expectFailure(call, signal.reason, checkFirst);
    rule(threadsStarted() === 0, 'A worker was started. Check the signal before new Worker().');
  }
});

test("rejects with the signal's reason when it aborts", async () => {
  const { call, signal } = await aborting();

  expectWorkBegan(call, signal);
  expectFailure(
    call,
    userLeft,
    "Does an abort reject with signal.reason itself, and before the worker's 'exit' event can reject with something else?",
  );
});

test('stops the running work when the signal aborts', async () => {
  const { call, signal, ranToItsEnd } = await aborting();

  expectWorkBegan(call, signal);
  rule(
    !ranToItsEnd,
    'The work ran on after the abort. Rejecting stops nothing, and a busy worker reads no messages. Is worker.terminate() called at once?',
  );
});

test('aborts one call as it starts, and leaves another alone', async () => {
  const { callA, call: callB } = await twoCalls();

  expectFailure(
    callA,
    userLeft,
    'That is call A. Is there an await between your check of the signal and your listener, or state that the calls share? Listen with addEventListener: others may replace signal.onabort.',
  );
  expectThat(resultOf(callB, notAlone), notAlone).toBe('let go');
});

test('resolves with any result, even undefined', async () => {
  const likeAFailure = { ok: false, type: 'error', error: 'only data' };
  for (const result of [undefined, likeAFailure, new Error('a result like any other')]) {
    const { call } = await runWork(kata.runInWorker, {
      title: `The work returns ${show(result)}`,
      work: (input) => input,
      input: result,
      ifStuck: 'A message is a result, whatever it holds. Do you test its value?',
    });

    const cause =
      'Keep "has a result arrived?" apart from "what is it?". A result may look like anything.';
    expectThat(show(resultOf(call, cause)), cause).toBe(show(result));
  }
});

test('leaves no thread, timer or abort listener behind, however the call ends', async () => {
  resultOf((await counting()).call);

  const exits = exiting.map(({ run }) => run);
  const aborts = [() => abortedBefore(userLeft), aborting, twoCalls];
  for (const run of [counting, throwing, ...exits, notCloneable, ...aborts]) {
    const { call, signal } = await run();
    expectNothingLeft(call, signal);
  }
});
