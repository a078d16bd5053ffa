// The specs about order run on the real event loop: fake timers have no phases.
import { afterEach, describe, jest, test } from '@jest/globals';
import { logFromIoCallback } from './scenarios/loop-order';
import {
  arrangeAmongLandmarks,
  arrangeOneFunction,
  expectEachCallerInItsGaps,
  expectEachCallInItsGaps,
  expectInItsGap,
  expectNestedCallRun,
  expectOnceForEachCall,
  steps,
} from './scenarios/loop-order-gaps';
import { expectSameLabels, expectSameOrder } from './scenarios/loop-order-predictions';
import * as pristine from './stubs/01-loop-order/loop-order';
import {
  here,
  introduced,
  isSameList,
  loadAnswer,
  rule,
  virtualClock,
  type Where,
} from './support';

const kata = loadAnswer<typeof import('katas/01-loop-order/loop-order')>();

type SnippetNumber = 1 | 2 | 3 | 4 | 5;

function predictionFor(number: SnippetNumber): string[] {
  const given = kata[`prediction${number}`];
  rule(
    Array.isArray(given),
    `prediction${number} must be an array of labels, like ['one', 'two'].`,
    `const prediction${number}`,
  );
  return [...given];
}

const logged = new Map<SnippetNumber, string[]>();

/** No answer is written down here. Node runs the stub's own snippet, and that is the answer. */
async function loggedBy(number: SnippetNumber): Promise<string[]> {
  const labels = logged.get(number) ?? (await logFromIoCallback(pristine[`snippet${number}`]));
  logged.set(number, labels);
  return labels;
}

async function checkPrediction(number: SnippetNumber): Promise<void> {
  const predicted = predictionFor(number);

  const actual = await loggedBy(number);
  const lines: (Where | undefined)[] = [];
  const fromYourCopy = await logFromIoCallback((log) =>
    kata[`snippet${number}`]((label) => {
      lines.push(here());
      log(label);
    }),
  );

  rule(
    isSameList(fromYourCopy, actual),
    `snippet${number} has been changed, and no longer logs what it did. Undo that, or copy it back from test/stubs/01-loop-order/loop-order.ts.`,
    introduced(
      'These labels came out of their places:',
      ...lines.filter((_, at) => fromYourCopy[at] !== actual[at]).slice(0, 2),
    ),
  );
  expectSameOrder(`prediction${number}`, predicted, actual);
}

afterEach(() => {
  jest.useRealTimers();
});

describe('step 1, one thread', () => {
  describe('predicts', () => {
    test('★ snippet 1: a timer, a promise and plain code', () => checkPrediction(1));

    test('snippet 2: an async function that awaits', () => checkPrediction(2));

    test('★ snippet 3: an async function that spins', () => checkPrediction(3));
  });
});

describe('step 2, every queue', () => {
  describe('predicts', () => {
    test('snippet 4: every queue, from one I/O callback', () => checkPrediction(4));

    test('snippet 5: callbacks that queue more callbacks', () => checkPrediction(5));

    test('every label once, spelt as it is logged', async () => {
      for (const number of [1, 2, 3, 4, 5] as const) {
        expectSameLabels(`prediction${number}`, predictionFor(number), await loggedBy(number));
      }
    });
  });
});

describe('step 3, arrange', () => {
  describe('arranges', () => {
    test('first before the caller goes on', async () => {
      expectInItsGap(await arrangeAmongLandmarks(kata.arrange), 'first', {
        ifLate: 'Whatever is queued has to wait until the caller has ended. Does it need a queue?',
      });
    });

    test("second ahead of the caller's promise callback", async () => {
      expectInItsGap(await arrangeAmongLandmarks(kata.arrange), 'second', {
        ifLate:
          'That callback is already at the front of the microtask queue. Which queue does Node empty even sooner?',
      });
    });

    test('★ third after the promise callback, before the loop moves on', async () => {
      expectInItsGap(await arrangeAmongLandmarks(kata.arrange), 'third', {
        ifEarly:
          'nextTick goes ahead of the microtasks. How do you get in line behind one of them?',
        ifLate:
          'An immediate or a timer waits for the loop to move on. Which queue is the promise callback in?',
      });
    });

    test('fourth between the two immediates', async () => {
      expectInItsGap(await arrangeAmongLandmarks(kata.arrange), 'fourth', {
        ifEarly:
          'Microtasks and nextTick all run before the loop moves on, however many you chain. Which queue are the immediates in?',
        ifLate:
          'Immediates run in the order that they were queued, and the caller queues its late one as soon as arrange returns. Is this step in that queue by then?',
      });
    });
  });
});

describe('step 4, one puzzle', () => {
  describe('arranges', () => {
    test('fifth after the late immediate, in the same turn', async () => {
      expectInItsGap(await arrangeAmongLandmarks(kata.arrange), 'fifth', {
        ifEarly:
          'An immediate takes its place when setImmediate is called, and the caller calls it after arrange has returned. So call it later too, from a callback: see "Queueing later" in the lesson.',
        ifLate:
          "A timer of yours is behind the caller's, and an immediate that is queued during the check phase waits for the next turn. Call setImmediate after the caller has ended, but before that phase, as second and third run.",
      });
    });

    test('every step of three calls from one caller', () => expectEachCallInItsGaps(kata.arrange));

    test('every step of two callers in one turn', () => expectEachCallerInItsGaps(kata.arrange));

    test('each step by its name, whatever its place and its function', async () => {
      const cause = 'This time the object listed its keys from fifth to first.';

      const seen = await arrangeAmongLandmarks(kata.arrange, [''], steps.toReversed());

      for (const step of steps) expectInItsGap(seen, step, { ifEarly: cause, ifLate: cause });

      const again =
        'In a second call, from a later I/O callback, all five steps were one function.';
      const seenAgain = await arrangeOneFunction(kata.arrange);
      for (const step of steps) {
        expectInItsGap(seenAgain, step, { ifEarly: again, ifLate: again, where: 'shared state' });
      }
    });

    test('no step a second time, however much later', async () => {
      jest.useFakeTimers(virtualClock);

      await expectOnceForEachCall(kata.arrange, [0]);
    });

    test('the same steps afresh for each call', async () => {
      jest.useFakeTimers(virtualClock);

      await expectOnceForEachCall(kata.arrange, [0, 0, 100]);
      await expectNestedCallRun(kata.arrange);
    });
  });
});
