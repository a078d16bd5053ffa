// The specs about order run on the real event loop: fake timers have no phases.
import { afterEach, describe, jest, test } from '@jest/globals';
import { logFromIoCallback } from './scenarios/loop-order';
import {
  arrangeAmongLandmarks,
  expectInItsGap,
  expectOnceForEachCall,
  steps,
} from './scenarios/loop-order-gaps';
import { expectSameLabels, expectSameOrder } from './scenarios/loop-order-predictions';
import * as pristine from './stubs/01-loop-order/loop-order';
import { isSameList, loadAnswer, rule, virtualClock } from './support';

const kata = loadAnswer<typeof import('katas/01-loop-order/loop-order')>();

type SnippetNumber = 1 | 2 | 3 | 4 | 5;

function predictionFor(number: SnippetNumber): string[] {
  const given = kata[`prediction${number}`];
  rule(
    Array.isArray(given),
    `prediction${number} must be an array of labels, like ['one', 'two'].`,
  );
  return [...given];
}

/** No answer is written down here. Node runs the stub's own snippet, and that is the answer. */
const loggedBy = (number: SnippetNumber) => logFromIoCallback(pristine[`snippet${number}`]);

async function checkPrediction(number: SnippetNumber): Promise<void> {
  const predicted = predictionFor(number);

  const actual = await loggedBy(number);
  const fromYourCopy = await logFromIoCallback(kata[`snippet${number}`]);

  rule(
    isSameList(fromYourCopy, actual),
    `snippet${number} has been changed, and no longer logs what it did. Undo that, or copy it back from test/stubs/01-loop-order/loop-order.ts.`,
  );
  expectSameOrder(`prediction${number}`, predicted, actual);
}

afterEach(() => {
  jest.useRealTimers();
});

describe('predicts', () => {
  test('★ snippet 1: a timer, a promise and plain code', () => checkPrediction(1));

  test('snippet 2: an async function that awaits', () => checkPrediction(2));

  test('★ snippet 3: an async function that spins', () => checkPrediction(3));

  test('snippet 4: every queue, from one I/O callback', () => checkPrediction(4));

  test('snippet 5: callbacks that queue more callbacks', () => checkPrediction(5));

  test('every label once, spelt as it is logged', async () => {
    for (const number of [1, 2, 3, 4, 5] as const) {
      expectSameLabels(`prediction${number}`, predictionFor(number), await loggedBy(number));
    }
  });
});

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
      ifEarly: 'nextTick goes ahead of the microtasks. How do you get in line behind one of them?',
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

  test('fifth after the late immediate, in the same turn', async () => {
    expectInItsGap(await arrangeAmongLandmarks(kata.arrange), 'fifth', {
      ifEarly:
        'The caller queues that immediate after arrange has returned. How can you queue yours later still?',
      ifLate:
        "A timer of yours is behind the caller's, and an immediate that is queued during the check phase waits for the next turn. What runs after the caller has ended, but before that phase?",
    });
  });

  test('every step of two calls from one caller', async () => {
    const calls = [' of call 1', ' of call 2'];
    const cause = 'Does each call queue its own steps, with no state outside the function?';

    const seen = await arrangeAmongLandmarks(kata.arrange, calls);

    for (const step of steps) {
      for (const call of calls) {
        expectInItsGap(seen, step + call, { ifEarly: cause, ifLate: cause });
      }
    }
  });

  test('each step by its name, whatever the order of the keys', async () => {
    const cause = 'This time the object listed its keys from fifth to first.';

    const seen = await arrangeAmongLandmarks(kata.arrange, [''], steps.toReversed());

    for (const step of steps) expectInItsGap(seen, step, { ifEarly: cause, ifLate: cause });
  });

  test('no step a second time, however much later', async () => {
    jest.useFakeTimers(virtualClock);

    await expectOnceForEachCall(kata.arrange, [0]);
  });

  test('the same steps afresh for each call', async () => {
    jest.useFakeTimers(virtualClock);

    await expectOnceForEachCall(kata.arrange, [0, 0, 100]);
  });
});
