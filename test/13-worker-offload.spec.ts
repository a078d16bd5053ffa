// These specs use real threads, and so real timers: a fake clock cannot see another thread.
// None of them measures time. Each `work` crosses as text, so it uses nothing from outside itself.
import { types } from 'node:util';
import { describe, test } from '@jest/globals';
import {
  exitWith,
  runHeldWork,
  type Run,
  runWork,
  shared,
  threadsStarted,
} from './scenarios/worker-offload';
import { abortAndWatch, resultsWay, terminating, unheard } from './scenarios/worker-offload-lines';
import {
  afterMicrotasks,
  endingOf,
  expectFailure,
  expectNothingLeft,
  expectThat,
  falsyValues,
  isError,
  lastAwait,
  lastRunOf,
  loadAnswer,
  mentionOf,
  newCaller,
  observe,
  type Outcome,
  resultOf,
  rule,
  show,
  showOnFailure,
  type Where,
} from './support';

const kata = loadAnswer<typeof import('katas/13-worker-offload/worker-offload')>();

const userLeft = Object.assign(new Error('the user left', { cause: 'the tab was closed' }), {
  name: 'AbortError',
});
/** It has the fields of a failure, of an envelope and of a promise. */
const likeAFailure = {
  ok: false,
  type: 'error',
  error: 'only data',
  name: 'Error',
  message: 'only data',
  value: 1,
  result: 2,
  then: 'only data',
};
const errorAsResult = new Error('only data');
const noReply = "Does the worker post its result, and is there a listener for 'message'?";
const notAlone = 'That is call C. Does each call keep its worker in a variable of its own?';
const checkFirst =
  "The 'abort' event does not fire a second time. Check the signal first, and fail with signal.reason itself.";

const counting = shared(() =>
  runWork(kata.runInWorker, {
    title: 'The work takes a Map of two documents, and returns a Map of their word counts.',
    work: (documents: Map<string, string>) =>
      new Map([...documents].map(([name, text]) => [name, text.split(' ').length])),
    input: new Map(Object.entries({ plan: 'ship it today', reply: 'not yet' })),
    endsBy: 'message',
    ifStuck: noReply,
  }),
);

const throwing = shared(async () => {
  const input = Uint8Array.of(7);
  const run = await runWork(kata.runInWorker, {
    title: 'The work throws its own AbortError, with a code and a cause. Nothing aborts.',
    work: (pages: Uint8Array) => {
      class Refusal extends AggregateError {
        override name = 'AbortError';
        code = 'ABORT_ERR';
      }
      // The $' trips an answer that puts this text into a script with replace().
      const cause = new Error("no '$' in the index");
      throw new Refusal([cause], `no page ${pages[0]}`, { cause });
    },
    input,
    endsBy: 'error',
    ifStuck: "What the work throws arrives as the worker's 'error' event. Does that reject?",
  });
  return { ...run, input };
});

// 1 is also the code of a worker that has thrown, or has been terminated.
const exiting = [1, 0].map((code) => ({
  code,
  run: shared(() =>
    runWork(kata.runInWorker, {
      title: `The work calls process.exit(${code}), so it neither returns nor throws.`,
      work: exitWith,
      input: code === 0 ? undefined : [code],
      endsBy: 'exit',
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

const holding = shared(() =>
  runHeldWork(kata.runInWorker, {
    title: 'The work goes on until the main thread has taken 3 turns beside it.',
    turns: 3,
    result: likeAFailure,
    endsBy: 'message',
    ifStuck: noReply,
  }),
);

/** One call ends. Two more on its signal are aborted as they start, beside two on other signals. */
const severalCalls = shared(async () => {
  const caller = newCaller();
  const sameInput = {};
  const first = await runHeldWork(
    kata.runInWorker,
    {
      title: "The work returns undefined. 'exit' follows 'message' with no microtask between.",
      exitsAtOnce: true,
      input: sameInput,
      turns: 1,
      result: undefined,
      endsBy: 'message',
      ifStuck: 'A message is a result, whatever it holds. Do you test its value?',
    },
    caller,
  );
  let aborted: Outcome<unknown>[] = [];
  let pausedAt: Where | undefined;
  let onAbort: Where | undefined;
  const run = await runHeldWork(
    (work, input, signal) => {
      aborted = ['call A', 'call B'].map((label) =>
        observe(() => kata.runInWorker(work, input, caller.signal), label),
      );
      const callC = kata.runInWorker(work, input, signal);
      const later = newCaller();
      aborted.push(observe(() => kata.runInWorker(work, input, later.signal), 'call D'));
      afterMicrotasks(1, () => later.abort(null));
      // As any other user of the signal may.
      caller.signal.onabort = null;
      pausedAt = lastAwait();
      onAbort = abortAndWatch(caller, null);
      return callC;
    },
    {
      title:
        "Four calls have one work and input. A and B share a signal, which aborts at once. D's aborts a microtask later.",
      label: 'call C',
      input: sameInput,
      turns: 3,
      result: errorAsResult,
      ifStuck: notAlone,
    },
  );
  return { ...run, first, aborted, pausedAt, onAbort, signal: caller.signal };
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
function expectError(
  { call, waitedAt }: Run,
  wanted: string,
  pattern: RegExp,
  cause: string,
  where?: Where,
) {
  const { reason } = call;
  rule(
    isError(reason) && pattern.test(show(reason)),
    `The call should fail with ${wanted}\nIt ${endingOf(call)}\n\n${cause}`,
    where ?? waitedAt,
  );
}

/** The call took its result for a failure. That is fine print, so only one spec reports it. */
const misreadsResult = ({ status, reason }: Outcome<unknown>) =>
  status === 'rejected' && show(reason).includes('only data');

/** The abort comes only once the work is running on a worker. */
function expectWorkBegan(call: Outcome<unknown>, signal: AbortSignal) {
  if (!signal.aborted) resultOf(call, 'It failed before there was any abort.');
  rule(signal.aborted, 'The work never ran on a worker, so there was nothing to abort.');
}

describe('step 1, the worker', () => {
  test('resolves with what the work returns', async () => {
    const run = await counting();

    const { call, events } = run;
    const cause =
      'Does the worker get work.toString() and the input as it is, not as JSON, and post the result back?';
    // A worker that ran and did not throw leaves no error of its own to point at.
    const ranWell = events.length > 0 && events.every(({ name }) => name !== 'error');
    rule(
      call.status === 'resolved',
      `The call should resolve.\nIt ${endingOf(call)}\n\n${cause}`,
      (ranWell && resultsWay(run.listenerFor)) || (isError(call.reason) ? call.reason : call),
    );
    const result = resultOf(call);
    rule(
      show(result) === "Map(2) { 'plan' => 3, 'reply' => 2 }" && types.isMap(result),
      `The call should resolve with Map(2) { 'plan' => 3, 'reply' => 2 }\nIt resolved with ${show(result)}\n\n` +
        'Does the worker call the revived function with the input, and post what it returns as it is, not as JSON?',
      resultsWay(run.listenerFor),
    );
  });

  test('★ runs the work on another thread, while the main thread keeps turning', async () => {
    const { call, ranToItsEnd } = await holding();

    if (!misreadsResult(call)) resultOf(call);
    rule(
      call.value !== 'ran on the main thread',
      'The work ran on the main thread, where it would hold up every request. A promise or a timer changes when it runs, not where. Is it called only inside a Worker?',
    );
    rule(
      // A changed input is a smaller fault, which the first spec reports.
      (ranToItsEnd && call.at === 3) || call.value === 'got a changed input',
      `The call resolved with ${show(call.value)} before the main thread had taken 3 turns beside the work. Do you wait for the worker's events, and not in a loop?`,
    );
  });
});

describe('step 2, failures', () => {
  test('rejects with the error that the work throws', async () => {
    const run = await throwing();

    expectError(
      run,
      'AbortError: no page 7',
      /^AbortError: no page 7$/,
      show(run.call.reason) === 'Error: no page 7'
        ? "The message arrived, but not the name. postMessage and new Error(message) both drop a name of one's own. The worker's 'error' event keeps it."
        : "It arrives as the worker's 'error' event. Is it passed on as it is, not wrapped or dropped? Only signal.aborted tells of an abort, not an error's fields.",
      run.events.some(({ name }) => name === 'error')
        ? run.listenerFor('error')
        : resultsWay(run.listenerFor),
    );
  });

  for (const { code, run } of exiting) {
    test(`rejects when the worker exits with code ${code} and no result`, async () => {
      const ended = await run();

      rule(
        ended.call.value !== 'got a changed input',
        `The input was ${code === 0 ? 'undefined' : `[ ${code} ]`}, and the work got something else. Pass it on as it is, as the one argument.`,
        resultsWay(ended.listenerFor),
      );
      expectError(
        ended,
        `an Error whose message holds the code, ${code}.`,
        // A DataCloneError quotes the work, digits and all.
        new RegExp(`^(?!DataCloneError)[^]*(?<!\\d)${code}(?!\\d)`),
        "An 'exit' event with no result before it is a failure, whatever its code.",
        ended.listenerFor('exit'),
      );
    });
  }

  test('fails when the input cannot be cloned', async () => {
    const run = await notCloneable();

    expectError(
      run,
      "Node's DataCloneError.",
      /^DataCloneError/,
      'Hand the input to the worker as it is, and let that error through. JSON would drop the function without a word.',
      lastRunOf(['workerData', 'postMessage'], 'Your code sent the job here:'),
    );
  });
});

describe('step 3, abort', () => {
  test('starts no thread when the signal has already aborted', async () => {
    for (const reason of [userLeft, 'too late', ...falsyValues]) {
      const { call, signal } = await abortedBefore(reason);

      rule(
        threadsStarted() === 0,
        `A worker was started, though the signal had aborted. ${checkFirst}`,
        'the beginning',
      );
      expectFailure(call, signal.reason, checkFirst);
    }
  });

  test("rejects with the signal's reason when it aborts", async () => {
    const { call, signal, onAbort } = await aborting();

    expectWorkBegan(call, signal);
    rule(
      call.reason === userLeft,
      `The call should fail with ${show(userLeft)}\nIt ${endingOf(call)}\n\n` +
        "Does an abort reject with signal.reason itself, and before the worker's 'exit' event can reject with something else?",
      onAbort,
    );
  });

  test('stops the running work when the signal aborts', async () => {
    const { call, signal, ranToItsEnd, sleep, onAbort } = await aborting();

    expectWorkBegan(call, signal);
    rule(
      !sleep,
      'The work ran on after the abort, while your code waited for a timer. Is worker.terminate() called at once?',
      sleep,
    );
    rule(
      !ranToItsEnd,
      'The work ran on after the abort. Rejecting stops nothing, and a busy worker reads no messages. Is worker.terminate() called at once?',
      terminating() ??
        lastRunOf(
          ['postMessage'],
          'Your code posted a message here, and never calls terminate():',
        ) ??
        onAbort,
    );
  });

  test('survives work that throws just before an abort', async () => {
    const { call, signal, events, listenerFor } = await aborting();

    expectWorkBegan(call, signal);
    // No spec can make that race happen every time, so each half of it is looked at alone.
    const stoppedListening = events.some((each) => each.name === 'exit' && !each.hadErrorListener);
    rule(
      !stoppedListening || (await throwing()).events.every(({ name }) => name !== 'error'),
      "After the abort, nothing listened for the worker's 'error' event. If the work had just thrown, that event would still come, and crash Node. Keep a listener until 'exit'.",
      lastRunOf(
        ['removeAllListeners', 'removeListener', 'off'],
        'Your code removed a listener here:',
      ) ?? listenerFor('error'),
    );
  });
});

describe('step 4, fine print', () => {
  test('resolves with any result, even undefined', async () => {
    const cause =
      'Keep "has a result arrived?" apart from "what is it?". A result may look like anything, and the exit may come straight after it.';
    const expectResult = (run: Run, result: unknown) => {
      const { call, timeline } = run;
      showOnFailure(() => timeline.depict());
      rule(
        call.status === 'resolved' && show(call.value) === show(result),
        `The work returned ${show(result)}\nThe call ${endingOf(call)}\n\n${cause}`,
        resultsWay(run.listenerFor),
      );
    };

    const several = await severalCalls();
    expectResult(several.first, undefined);
    // Any other failure of call C is the next spec's to report.
    if (several.call.status === 'resolved' || misreadsResult(several.call)) {
      rule(
        several.call.status !== 'resolved' || several.events.length > 0,
        'Call C resolved with no word from any worker. An earlier call had the same work and input object. Is its result kept?',
        'shared state',
      );
      expectResult(several, errorAsResult);
    }
    expectResult(await holding(), likeAFailure);
  });

  test('aborts two calls as they start, and leaves another alone', async () => {
    const { aborted, call, pausedAt, onAbort, timesEnded } = await severalCalls();

    for (const [index, each] of aborted.entries()) {
      const missed = `Call ${'ABD'[index]} should fail with the signal's reason, which is null.\nIt ${endingOf(each)}`;
      rule(
        each.status === 'rejected',
        `${missed}\n\nIs there an await between your check of the signal and your listener? Does each call add a listener of its own? Others may replace signal.onabort.`,
        onAbort ?? unheard(pausedAt),
      );
      rule(
        each.reason === null,
        `${missed}\n\nA reason can be any value. Pass it on as it is.`,
        isError(each.reason) ? each.reason : onAbort,
      );
    }
    rule(
      call.status === 'resolved' || misreadsResult(call),
      `Nothing aborted call C, but it ${endingOf(call)}\n\nDoes each call keep its worker in a variable of its own?`,
      'shared state',
    );
    rule(
      timesEnded <= 1,
      'Calls A, B and D were aborted as they began, but such work still ran to its end. terminate() works on a thread that is not online yet. Is it called on every abort?',
      terminating() ?? pausedAt,
    );
  });

  test('still hears an abort after another call on its signal has ended', async () => {
    let quick: Outcome<unknown>[] = [];
    const quickInputs = [null, 0];
    let turnsWaited = 0;
    const { call, signal, events, ranToItsEnd } = await runHeldWork(
      (work, input, signal) => {
        quick = quickInputs.map((each) =>
          observe(() => kata.runInWorker((given) => given, each, signal), 'quick call'),
        );
        return kata.runInWorker(work, input, signal);
      },
      {
        title: 'Three calls share a signal. The quick ones end, and then the signal aborts.',
        label: 'slow call',
        turns: 20,
        abortWith: 'too late',
        // A thread starts in far fewer turns. If a quick call is stuck, the slow one must still end.
        isReady: () => quick.every(({ status }) => status !== 'pending') || ++turnsWaited > 3000,
        ifStuck: notAlone,
      },
    );

    expectThat(
      quick.map((each) =>
        resultOf(
          each,
          'Nothing stopped that quick call. Is any result heard, however many calls run?',
        ),
      ),
      'The quick work returns its input. Pass both on as they are.',
    ).toEqual(quickInputs);
    rule(
      events.every((event) => event.name !== 'exit' || event.threadsStarted > quickInputs.length),
      "The slow call had no thread until the quick one's had gone. Do calls wait in a queue?",
      'shared state',
    );
    rule(
      !ranToItsEnd,
      `The abort should stop the slow call. It ${endingOf(call)}\n\nDid the quick call remove a listener that the slow one needed too?`,
      lastRunOf(['removeEventListener', 'onabort'], 'Your code last changed its listeners here:'),
    );
    expectFailure(call, 'too late', 'A reason can be any value. Pass it on as it is.');
    expectNothingLeft(call, signal);
  });

  test('leaves no thread, timer or abort listener behind, however the call ends', async () => {
    resultOf((await counting()).call);

    const exits = exiting.map(({ run }) => run);
    const aborts = [() => abortedBefore(userLeft), aborting, severalCalls];
    for (const run of [counting, throwing, ...exits, notCloneable, ...aborts]) {
      const { call, signal } = await run();
      expectNothingLeft(call, signal);
    }
    rule(
      (await throwing()).input.length === 1,
      "The caller's Uint8Array is empty after the call. The input must be cloned, not transferred.",
      mentionOf('transferList', 'Your code transfers it here:'),
    );
  });
});
