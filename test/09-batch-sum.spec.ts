// No fake timers here: only the real event loop can show whether it was given a turn.
import { describe, test } from '@jest/globals';
import {
  type BatchSum,
  expectContractKept,
  expectExactBatches,
  expectItemsSeen,
  expectOnlyTheItem,
  expectStoppedByFailure,
  type Plan,
  runSum,
} from './scenarios/batch-sum';
import { expectCallsKeptApart, whyShared } from './scenarios/batch-sum-overlap';
import { oddFailures } from './scenarios/odd-values';
import { expectNestedCallAfresh } from './scenarios/repeated-calls';
import { expectYieldsTidied, whatIsNoTurn, whyNoTurn } from './scenarios/turns';
import {
  allOrders,
  expectEachRefused,
  expectFailure,
  expectNothingLeft,
  expectThat,
  falsyValues,
  isProbed,
  lastAwait,
  loadAnswer,
  play,
  range,
  resultOf,
  rule,
  schedules,
  showOnFailure,
  type Where,
} from './support';

const kata = loadAnswer<typeof import('katas/09-batch-sum/batch-sum')>();

/** Unless the plan says otherwise, the value of an item is the item itself. */
const sum = <T>(items: readonly T[], batchSize: number, plan?: Plan<T>) =>
  runSum(kata.batchSum, items, batchSize, plan);
const oneTo = (last: number) => range(last).map((index) => index + 1);
const parseError = new Error('unreadable document');
const changes: ((items: number[]) => unknown)[] = [
  (items) => items.push(100),
  (items) => items.fill(100),
  (items) => items.shift(),
  (items) => items.splice(0),
];

describe('step 1, the batches', () => {
  test('adds up the value of each item', async () => {
    const { call } = await sum(['a', 'few', 'words'], 3, { weigh: (word) => word.length });

    expectThat(resultOf(call), 'Is valueOf(item) added for every item, from 0?').toBe(9);
  });

  test('★ gives the event loop a turn between batches', async () => {
    for (const batchSize of [3, 2, 7]) {
      const { call, batches, seen, didTimerFire, overrun } = await sum(
        oneTo(5 * batchSize),
        batchSize,
      );

      resultOf(call);
      const longest = Math.max(0, ...batches);
      rule(
        longest < 2 * batchSize,
        `valueOf was called for ${longest} items in a row, and nothing else could run meanwhile. ${whyNoTurn(didTimerFire)}`,
        overrun,
      );
      rule(
        batches.length > 1,
        `The call ended after ${seen.length} of its ${5 * batchSize} items.`,
      );
    }
  });

  test('calls valueOf once per item, in order, and includes a short last batch', async () => {
    const run = await sum([1, 2, 3, 4, 5], 2);

    const result = resultOf(run.call);
    expectItemsSeen(run, 'Does each batch begin where the last ended, until no item is left?');
    expectThat(result, 'Is the sum carried from each batch to the next?').toBe(15);
  });

  test('takes exactly batchSize items between two turns', async () => {
    const run = await sum(oneTo(8), 3);

    resultOf(run.call);
    expectExactBatches(run);
  });

  test('sums 0 to 9,999 in batches of 1,000, and lets a waiting immediate run first', async () => {
    const events: string[] = [];
    const withImmediateWaiting: BatchSum = async (...args) => {
      setImmediate(() => events.push('immediate'));
      const total = await kata.batchSum(...args);
      events.push('end of the sum');
      return total;
    };

    const run = await runSum(withImmediateWaiting, range(10_000), 1000);

    expectThat(resultOf(run.call), 'Is every item added, once?').toBe(49_995_000);
    expectThat(events, whatIsNoTurn).toEqual(['immediate', 'end of the sum']);
    expectExactBatches(run);
  });
});

describe('step 2, surprises', () => {
  test('ignores what other code does to the array between batches', async () => {
    for (const meddle of changes) {
      const run = await sum([1, 2, 3, 4, 5], 2, { meddle });

      const cause =
        'Other code changed the array while you yielded. Do the items and the length both come from a copy?';
      resultOf(run.call, cause);
      expectItemsSeen(run, cause);
    }
  });

  test('sums what the array held at the call, even if it is changed straight after', async () => {
    const cause =
      'The caller changed the array as soon as it had your promise. Do you copy it before your first await, however short it is?';
    for (const length of [3, 1]) {
      for (const meddle of changes.slice(0, 2)) {
        const run = await sum(oneTo(length), 2, { meddle, meddlesWhen: 'straight after the call' });

        resultOf(run.call, cause);
        expectItemsSeen(run, cause, run.firstAwait);
      }
    }
  });

  test('ignores what valueOf itself does to the array', async () => {
    const cause =
      'valueOf changed the array. Do you copy it before the first call of valueOf, even if one batch is enough?';
    for (const batchSize of [2, 3, 10]) {
      for (const meddle of changes.slice(0, 2)) {
        const run = await sum([1, 2, 3], batchSize, { meddle, meddlesWhen: 'inside valueOf' });

        resultOf(run.call, cause);
        expectItemsSeen(run, cause);
      }
    }
  });

  test('rejects with what valueOf throws, and goes no further', async () => {
    for (const index of [2, 0]) {
      expectStoppedByFailure(await sum(oneTo(5), 2, { failure: { index, reason: parseError } }));
    }
  });
});

describe('step 3, fine print', () => {
  test('resolves with 0 when there are no items', async () => {
    const { call } = await sum([], 2);

    const cause = 'The sum of nothing is 0. Does your sum, or your reduce, start from 0?';
    expectThat(resultOf(call, cause), cause).toBe(0);

    expectContractKept(
      await sum([], 2, { meddle: changes[0], meddlesWhen: 'straight after the call' }),
    );
  });

  test('refuses a batch size that is not a positive integer', async () => {
    for (const items of [[], [1]]) {
      const tryWith = async (batchSize: number) => {
        const { call, seen } = await sum(items, batchSize);
        if (call.status === 'rejected') {
          rule(
            seen.length === 0,
            'valueOf was called. Check the batch size before that.',
            'the beginning',
          );
          expectNothingLeft(call);
        }
        return call;
      };

      await expectEachRefused(
        [NaN, Infinity, 1.5, 0.5, 0, -1, -Infinity],
        'RangeError',
        tryWith,
        `These were batch sizes, for ${items.length} items. Check first of all, even with no items. Number.isInteger rules out fractions, NaN and Infinity.`,
      );
    }
  });

  test("leaves the caller's array unchanged", async () => {
    showOnFailure(() => 'a frozen array, [ 3, 1, 2 ], which throws at any attempt to change it');
    for (const batchSize of [2, 3]) {
      const call = await play(() => kata.batchSum(Object.freeze([3, 1, 2]), Number, batchSize));

      resultOf(call, 'splice(), shift() and reverse() change an array: use an index, or a copy.');
    }

    const { call, isInputIntact } = await sum([3, 1, 2, 5, 4], 2);

    resultOf(call);
    rule(
      isInputIntact,
      'The array of items was changed, or frozen. It belongs to the caller.',
      'the beginning',
    );
  });

  test('gives valueOf the item and nothing else', async () => {
    const run = await sum([1, 2, 3], 2);

    resultOf(run.call);
    expectOnlyTheItem(run);
  });

  test('shares nothing between calls', async () => {
    showOnFailure(() => 'three calls at once, on [ 1, 2, 3 ], [ 10, 20, 30 ] and [ 7, 8, 9 ]');
    const lists = [
      [1, 2, 3],
      [10, 20, 30],
      [7, 8, 9],
    ];
    const all = await play(
      () =>
        Promise.all(lists.map((list, index) => kata.batchSum(list, Number, index === 1 ? 2 : 1))),
      { ifStuck: whyShared, calls: 3 },
    );
    expectThat(resultOf(all, whyShared), whyShared, 'shared state').toEqual([6, 60, 24]);

    for (const order of allOrders([0, 1])) {
      const besideAnother: BatchSum = async (...args) => {
        const calls = [() => kata.batchSum(...args), () => kata.batchSum(oneTo(4), Number, 1)];
        const totals = await Promise.all(order.map((index) => calls[index]()));
        return totals[order.indexOf(0)];
      };
      const { batches } = await runSum(besideAnother, oneTo(7), 3, { calls: 2 });
      const cause = `These are its batches, beside another call. ${whyShared}`;
      expectThat(batches, cause, 'shared state').toEqual([3, 3, 1]);
    }

    showOnFailure(() => 'a call with 12 batches, and straight after it a call with one item');
    const seen: number[] = [];
    let waiting: Where | undefined;
    const note = (item: number) => seen.push(item);
    const both = () => {
      const calls = [kata.batchSum(oneTo(12), note, 1), kata.batchSum([0], note, 1)];
      waiting = lastAwait();
      return Promise.all(calls);
    };

    resultOf(await play(both, { ifStuck: whyShared, calls: 2 }), whyShared);

    rule(seen.at(-1) !== 0, `The short call began only after the long one. ${whyShared}`, waiting);
  });

  test('lets valueOf start a sum of its own', async () => {
    const cause = `valueOf called batchSum for each item. ${whyShared}`;
    for (const batchSize of [2, 3]) {
      const inner: Promise<number>[] = [];
      const weigh = (item: number) => {
        inner.push(kata.batchSum([10, 20, 30], Number, batchSize));
        return item;
      };
      const withInnerSums: BatchSum = async (...args) => {
        const outer = await kata.batchSum(...args);
        return (await Promise.all(inner)).reduce((total, each) => total + each, outer);
      };

      const run = await runSum(withInnerSums, [1, 2, 3], batchSize, { weigh, calls: 4 });

      const total = resultOf(run.call, cause);
      expectItemsSeen(run, cause, 'shared state');
      expectExactBatches(run);
      expectThat(total, `That is all four sums together. ${cause}`, 'shared state').toBe(
        6 + 3 * 60,
      );
    }
  });

  test('works afresh in each call, even with the same arguments', async () => {
    showOnFailure(() => 'two calls at once on [ 5 ], and a third after 7 is added to that array');
    const items = [5];
    const seen: number[] = [];
    const valueOf = (item: number) => seen.push(item);
    const call = () => kata.batchSum(items, valueOf, 1);
    const threeCalls = async () => {
      await Promise.all([call(), call()]);
      items.push(7);
      await call();
    };

    resultOf(await play(threeCalls, { ifStuck: whyShared, calls: 3 }), whyShared);

    expectThat(seen, `valueOf was called with those. ${whyShared}`, 'shared state').toEqual([
      5, 5, 5, 7,
    ]);

    await expectNestedCallAfresh('valueOf', (onCalled) => {
      const one = [5];
      return () => kata.batchSum(one, onCalled, 1);
    });
  });

  test('leaves nothing that keeps Node running', async () => {
    const succeeding = await sum([1, 2, 3], 2);
    resultOf(succeeding.call);
    expectYieldsTidied(succeeding.call, succeeding.yields[0]);

    const failing = await sum([1, 2, 3], 2, { failure: { index: 2, reason: parseError } });
    expectYieldsTidied(failing.call, failing.yields[0]);
  });

  test('takes any item, value or failure as it is, falsy ones too', async () => {
    const document = { words: 3 };
    const lookalikes = [{ done: true }, parseError, () => 'called', Promise.resolve('an item')];
    // Short lists, so that a failure can show them whole.
    for (const items of [falsyValues, [document, document, ['nested']], lookalikes]) {
      expectContractKept(await sum<unknown>(items, 2, { weigh: () => 1 }));
    }
    expectContractKept(await sum([0, 0, -3, 0.25, 2 ** 40], 2));
    expectContractKept(await sum([2 ** -30, 2 ** 20 + 1 + 2 ** -10], 2));
    for (const odd of [NaN, Infinity]) expectContractKept(await sum([1, odd, 2], 2));
    // Equal items need not have equal values, and equal batches need not have equal sums.
    let nextValue = 1;
    expectContractKept(await sum(Array(5).fill('same'), 2, { weigh: () => nextValue++ }));

    expectContractKept(await sum([1], 2, { failure: { index: 0, reason: undefined } }));
    for (const reason of [...oddFailures, new RangeError('too many words')]) {
      expectContractKept(await sum([1, 2], 1, { failure: { index: 1, reason } }));
    }
    expectContractKept(await sum([1, 2, 3], 2, { failure: { index: 1, reason: undefined } }));
  });

  test('takes an array that is too long to spread into a call', async () => {
    showOnFailure(() => 'a very long list of items, of which the first makes valueOf throw');
    const valueOf = () => {
      throw parseError;
    };

    const begin = () => kata.batchSum(Array(50_000).fill(1), valueOf, 1000);

    // With 80,000 arguments on the stack already, this list is as bad as one of 130,000, and quicker.
    const call = await play(
      () => Reflect.apply(begin, undefined, Array(80_000)) as Promise<number>,
    );

    expectFailure(
      call,
      parseError,
      'A call such as push(...items) puts every item on the stack. [...items] and slice() do not.',
    );
  });

  test('keeps the contract for every short list, at each batch size', async () => {
    for (const length of range(4)) {
      for (const batchSize of oneTo(length + 1)) {
        expectContractKept(await sum(oneTo(length).reverse(), batchSize));
      }
    }
  });

  test('keeps the contract for many batches, and for large ones', async () => {
    expectContractKept(await sum(oneTo(34), 1));
    // With probes in the answer, the largest batch could use up the CPU time of a turn.
    const largest = isProbed() ? 1000 : 10_000;
    expectContractKept(await sum(Array<number>(largest + 1).fill(1), largest));
    expectContractKept(await sum(oneTo(3), 2 ** 32));
  });

  test('keeps the contract wherever valueOf throws', async () => {
    for (const index of range(3)) {
      for (const batchSize of oneTo(3)) {
        expectContractKept(
          await sum(oneTo(3), batchSize, { failure: { index, reason: parseError } }),
        );
      }
    }
    expectContractKept(await sum([1], 1, { failure: { index: 0, reason: parseError } }));
  });

  test('keeps calls apart when one begins as another ends, a few microtasks apart', async () => {
    for (const schedule of schedules({ things: [1, 1], hasEvent: true, seeded: 2 })) {
      await expectCallsKeptApart(kata.batchSum, schedule);
    }
  });
});
