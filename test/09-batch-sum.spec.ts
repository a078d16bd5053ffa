// No fake timers here: only the real event loop can show whether it was given a turn.
import { test } from '@jest/globals';
import {
  type BatchSum,
  expectContractKept,
  expectExactBatches,
  expectItemsSeen,
  expectStoppedByFailure,
  type Plan,
  runSum,
} from './scenarios/batch-sum';
import { expectCallsKeptApart, whyShared } from './scenarios/batch-sum-overlap';
import { whatIsNoTurn, whyNoTurn } from './scenarios/turns';
import {
  expectEachRefused,
  expectFailure,
  expectNothingLeft,
  expectThat,
  falsyValues,
  loadAnswer,
  play,
  range,
  resultOf,
  rule,
  schedules,
  showOnFailure,
} from './support';

const kata = loadAnswer<typeof import('katas/09-batch-sum/batch-sum')>();

/** Unless the plan says otherwise, the value of an item is the item itself. */
const sum = <T>(items: readonly T[], batchSize: number, plan?: Plan<T>) =>
  runSum(kata.batchSum, items, batchSize, plan);
const oneTo = (last: number) => range(last).map((index) => index + 1);
const parseError = new Error('unreadable document');

test('adds up the value of each item', async () => {
  const { call } = await sum(['a', 'few', 'words'], 3, { weigh: (word) => word.length });

  expectThat(resultOf(call), 'Is valueOf(item) added for every item, from 0?').toBe(9);
});

test('★ gives the event loop a turn between batches', async () => {
  for (const batchSize of [3, 2, 7]) {
    const { call, batches, seen, didTimerFire } = await sum(oneTo(5 * batchSize), batchSize);

    resultOf(call);
    const longest = Math.max(0, ...batches);
    rule(
      longest < 2 * batchSize,
      `valueOf was called for ${longest} items in a row, and nothing else could run meanwhile. ${whyNoTurn(didTimerFire)}`,
    );
    rule(batches.length > 1, `The call ended after ${seen.length} of its ${5 * batchSize} items.`);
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

test('resolves with 0 when there are no items', async () => {
  const { call } = await sum([], 2);

  const cause = 'The sum of nothing is 0. Does your sum, or your reduce, start from 0?';
  expectThat(resultOf(call, cause), cause).toBe(0);
});

test("leaves the caller's array unchanged", async () => {
  const { call, isInputIntact } = await sum([3, 1, 2, 5, 4], 2);

  resultOf(call);
  rule(
    isInputIntact,
    'The array of items was changed. splice() and shift() do that: use an index, or a copy.',
  );
});

test('shares nothing between calls', async () => {
  showOnFailure(() => 'two calls at once, on [ 1, 2, 3 ] and [ 10, 20, 30 ]');
  const both = await play(
    () =>
      Promise.all([kata.batchSum([1, 2, 3], Number, 1), kata.batchSum([10, 20, 30], Number, 2)]),
    { ifStuck: whyShared },
  );
  expectThat(resultOf(both, whyShared), whyShared).toEqual([6, 60]);

  const afterAnother: BatchSum = async (items, valueOf, batchSize) => {
    const other = kata.batchSum(oneTo(4), Number, 1);
    const [total] = await Promise.all([kata.batchSum(items, valueOf, batchSize), other]);
    return total;
  };
  const { batches } = await runSum(afterAnother, oneTo(7), 3);
  expectThat(batches, `These are its batches, beside another call. ${whyShared}`).toEqual([
    3, 3, 1,
  ]);

  showOnFailure(() => 'two calls at once and a third after them, all with the same arguments');
  const items = [5];
  let taken = 0;
  const valueOf = () => ++taken;
  const call = () => kata.batchSum(items, valueOf, 1);
  const all = await play(() => Promise.all([call(), call()]).then(call), { ifStuck: whyShared });
  resultOf(all, whyShared);
  rule(taken === 3, `valueOf should be called 3 times, not ${taken}. ${whyShared}`);
});

test('ignores what other code does to the array between batches', async () => {
  const changes: ((items: number[]) => unknown)[] = [
    (items) => items.push(100),
    (items) => items.fill(100),
    (items) => items.shift(),
    (items) => items.splice(0),
  ];
  for (const meddle of changes) {
    const run = await sum([1, 2, 3, 4, 5], 2, { meddle });

    const cause =
      'Other code changed the array while you yielded. Do the items and the length both come from a copy?';
    resultOf(run.call, cause);
    expectItemsSeen(run, cause);
  }
});

test('sums what the array held at the call, even if it is emptied straight after', async () => {
  const thenEmptyTheArray: BatchSum = (items, valueOf, batchSize) => {
    const promise = kata.batchSum(items, valueOf, batchSize);
    (items as unknown[]).length = 0;
    return promise;
  };

  const cause =
    'The caller emptied the array as soon as it had your promise. Do you copy it before your first await?';
  for (const batchSize of [2, 10]) {
    const { call } = await runSum(thenEmptyTheArray, [1, 2, 3, 4, 5], batchSize);

    expectThat(resultOf(call, cause), cause).toBe(15);
  }
});

test('rejects with what valueOf throws, and goes no further', async () => {
  for (const index of [2, 0]) {
    expectStoppedByFailure(await sum(oneTo(5), 2, { failure: { index, reason: parseError } }));
  }
});

test('refuses a batch size that is not a positive integer', async () => {
  for (const items of [[], [1, 2]]) {
    const tryWith = async (batchSize: number) => {
      const { call, seen } = await sum(items, batchSize);
      if (call.status === 'rejected') {
        rule(seen.length === 0, 'valueOf was called. Check the batch size before that.');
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

test('leaves nothing that keeps Node running', async () => {
  const succeeding = await sum([1, 2, 3], 2);
  resultOf(succeeding.call);
  expectNothingLeft(succeeding.call);

  const failing = await sum([1, 2, 3], 2, { failure: { index: 2, reason: parseError } });
  expectNothingLeft(failing.call);
});

test('takes any item, value or failure as it is, falsy ones too', async () => {
  const document = { words: 3 };
  const items = [...falsyValues, document, document, ['nested'], Promise.resolve('an item')];
  expectContractKept(await sum(items, 4, { weigh: () => 1 }));
  expectContractKept(await sum([0, 0, -3, 0.25, 2 ** 40], 2));
  expectContractKept(await sum([1, NaN, 2], 2));

  for (const reason of [...falsyValues, new RangeError('too many words')]) {
    expectContractKept(await sum([1, 2, 3], 2, { failure: { index: 1, reason } }));
  }
});

test('gives valueOf the item and nothing else', async () => {
  showOnFailure(() => "[ '10', '10', '10' ], with parseInt as valueOf");
  const call = await play(() => kata.batchSum(['10', '10', '10'], parseInt, 2));

  expectThat(
    resultOf(call),
    'parseInt takes a second argument for the base, and map(valueOf) passes the index there. Write valueOf(item).',
  ).toBe(30);
});

test('keeps the contract for every short list, at each batch size', async () => {
  for (const length of range(5)) {
    for (const batchSize of oneTo(length + 1)) {
      expectContractKept(await sum(oneTo(length).reverse(), batchSize));
    }
  }
});

test('keeps the contract for many batches, and for large ones', async () => {
  expectContractKept(await sum(oneTo(40), 1));
  for (const batchSize of [2048, 2 ** 32]) expectContractKept(await sum(oneTo(2100), batchSize));
});

test('takes an array that is too long to spread into a call', async () => {
  showOnFailure(() => '150,000 items, of which the first makes valueOf throw');
  const valueOf = () => {
    throw parseError;
  };

  const call = await play(() => kata.batchSum(Array(150_000).fill(1), valueOf, 1000));

  expectFailure(
    call,
    parseError,
    'A call such as push(...items) puts every item on the stack. [...items] and slice() do not.',
  );
});

test('keeps the contract wherever valueOf throws', async () => {
  for (const index of range(4)) {
    for (const batchSize of oneTo(4)) {
      expectContractKept(
        await sum(oneTo(4), batchSize, { failure: { index, reason: parseError } }),
      );
    }
  }
});

test('keeps calls apart when one begins as another ends, a few microtasks apart', async () => {
  for (const schedule of schedules({ things: [1, 1], hasEvent: true, seeded: 4 })) {
    await expectCallsKeptApart(kata.batchSum, schedule);
  }
});
