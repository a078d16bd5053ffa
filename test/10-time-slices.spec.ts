// No fake timers here: only the real event loop can show whether it was given a turn. Time is not
// real, though. The answer is handed a clock, and each visit moves it on by that word's cost.
import { describe, test } from '@jest/globals';
import { oddErrors, oddFailures } from './scenarios/odd-values';
import { expectNestedCallAfresh } from './scenarios/repeated-calls';
import { type Plan, runWords } from './scenarios/time-slices';
import { expectAbortRaceHandled, plainSource } from './scenarios/time-slices-overlap';
import {
  expectContractKept,
  expectEitherFailure,
  expectNoSliceTooLong,
  expectNoSliceTooShort,
  expectStoppedByAbort,
  expectStreamed,
  expectTidy,
  expectVisited,
  whyTooLong,
} from './scenarios/time-slices-rules';
import { whyNoTurn } from './scenarios/turns';
import {
  allLists,
  allOrders,
  expectFailure,
  expectThat,
  FakeClock,
  isProbed,
  loadAnswer,
  newCaller,
  play,
  range,
  resultOf,
  rule,
  type Schedule,
  schedules,
  show,
  showOnFailure,
} from './support';

const kata = loadAnswer<typeof import('katas/10-time-slices/time-slices')>();

/** Unless the plan says otherwise, the budget is 10 ms and words cost nothing. */
const read = (chunks: string[], plan?: Plan) => runWords(kata.forEachWord, chunks, plan);
/** One chunk of the words w1, w2, w3..., whose visits take these times in ms. */
const readCosting = (costs: number[], plan?: Plan) =>
  read([costs.map((_, index) => `w${index + 1} `).join('')], { costs, ...plan });
const times = (count: number, ms: number) => Array<number>(count).fill(ms);
const reason = new Error('no longer wanted');

describe('step 1, the slices', () => {
  test('visits each word once, in order', async () => {
    const run = await read(['to be or not to be ']);

    resultOf(run.call);
    expectVisited(
      run,
      'Is each word passed to visit, and nothing else? An empty string is no word.',
    );
  });

  test('★ gives the event loop a turn when the budget is spent, whatever words cost', async () => {
    for (const budgetMs of [10, 2.5, 20]) {
      const costs = [...times(32, budgetMs / 40), ...times(10, budgetMs * 0.6)];
      const { call, slices, visited, didTimerFire } = await readCosting(costs, { budgetMs });

      resultOf(call);
      const longest = Math.max(0, ...slices.map(({ ms }) => ms));
      rule(
        longest <= 2.5 * budgetMs,
        `Nothing else could run for ${longest} ms. ${slices.length > 1 ? whyTooLong : whyNoTurn(didTimerFire)}`,
        slices.find(({ ms }) => ms === longest)?.overrun,
      );
      rule(
        slices.length > 1,
        `The call ended after ${visited.length} of its ${costs.length} words.`,
      );
    }
  });

  test('★ lets cheap words share a slice', async () => {
    for (const [words, budgetMs] of [
      [12, 3],
      [40, 10],
      [64, 80],
    ]) {
      const { call, slices } = await readCosting(times(words, budgetMs / words / 2), { budgetMs });

      resultOf(call);
      rule(slices.length > 0, 'No word was visited.');
      rule(
        slices.length <= 2,
        `${words} words that fit in one budget took ${slices.length} slices. Do you yield by count, or after every word? Let clock.now() decide, measured from its reading at the start.`,
        slices[0].ending,
      );
    }
  });

  test('fills each slice and overruns by at most one word, with costs mixed', async () => {
    const run = await readCosting([6, 6, 1, 1, 1, 1, 1, 1, 1, 1, 1, 3, 25, 6, 6, 1]);

    resultOf(run.call);
    expectNoSliceTooLong(run, whyTooLong);
    expectNoSliceTooShort(run, 'Does every yield start a new slice, with the whole budget?');
  });

  test('does not charge a slice for what other code did during the yield', async () => {
    const run = await readCosting(times(9, 4), { otherWorkMs: 15 });

    resultOf(run.call);
    expectNoSliceTooShort(run, 'Other code ran for 15 ms. Do you read the clock after the yield?');
  });

  test('carries a slice on from one chunk to the next', async () => {
    const run = await read(['a ', 'b ', 'c ', 'd ', 'e ', 'f '], { costs: times(6, 4) });

    resultOf(run.call);
    const cause = 'These chunks were ready at once, so awaiting one was no turn.';
    expectNoSliceTooLong(run, `${cause} Does each chunk restart your budget?`);
    expectNoSliceTooShort(
      run,
      'Do you yield at the end of each chunk? Only the budget ends a slice.',
    );
  });
});

describe('step 2, chunk edges', () => {
  test('joins a word that is split across two chunks', async () => {
    const run = await read(['the ev', 'ent ', 'loop', ' turns ']);

    resultOf(run.call);
    expectVisited(run, 'Keep what follows the last white space, and put it before the next chunk.');
  });

  test('visits the last word, though no white space follows it', async () => {
    const run = await read(['the end']);

    resultOf(run.call);
    expectVisited(run, 'When the chunks end, what becomes of the piece that you kept?');
  });

  test('keeps to the budget for that last word too', async () => {
    const run = await read(['the very end'], { costs: [6, 6, 6] });

    resultOf(run.call);
    expectNoSliceTooLong(
      run,
      'Is the last word visited after your loop, with no look at the clock?',
    );
  });

  test('takes any white space as a separator, and never visits an empty word', async () => {
    for (const chunks of [[], [''], [' \n'], ["  It's\t0,\r\nnaïve\u00a0x-ray\fa\u2003b  "]]) {
      const run = await read(chunks);

      resultOf(run.call);
      expectVisited(
        run,
        'White space is what /\\s/ matches. Splitting on it can leave empty strings: skip those.',
      );
    }
  });

  test('visits the whole words that it has before it asks for another chunk', async () => {
    const run = await read(['one two ', 'three fo', 'ur'], { isSourceSlow: true });

    resultOf(run.call);
    expectStreamed(run);
    expectVisited(run, 'These chunks came slowly. Is each one awaited?');
  });

  // Before the specs that stop several calls early, which leftover state would confuse.
  test('shares nothing between calls', async () => {
    const cause = 'Another call ran at the same time. Is any of your state outside the function?';
    // Both calls pause with half a word kept, and both yield in the middle of a chunk.
    async function* otherChunks(): AsyncGenerator<string> {
      for (const chunk of ['a b ot', 'her much longer te', 'xt ']) {
        yield await Promise.resolve(chunk);
      }
    }
    for (const order of allOrders([0, 1])) {
      const otherWords: string[] = [];
      const besideAnother: typeof kata.forEachWord = async (chunks, visit, options) => {
        const clock = new FakeClock(1_000_000, 0);
        const visitOther = (word: string) => {
          otherWords.push(word);
          clock.advance(20);
          return false; // What visit returns means nothing.
        };
        const calls = [
          () => kata.forEachWord(chunks, visit, options),
          () => kata.forEachWord(otherChunks(), visitOther, { ...options, clock }),
        ];
        await Promise.all(order.map((index) => calls[index]()));
      };

      const chunks = ['on', 'e two a b c d th', 'ree '];
      const run = await runWords(besideAnother, chunks, { costs: times(7, 6), calls: 2 });

      resultOf(run.call, cause);
      expectVisited(run, cause, 'shared state');
      expectThat(otherWords.join(' '), cause, 'shared state').toBe('a b other much longer text');
      expectNoSliceTooLong(run, cause, 'shared state');
      expectNoSliceTooShort(run, cause, 'shared state');
    }

    // The first call's source waits for the second call to visit a word.
    const oneAfterAnother: typeof kata.forEachWord = async (chunks, visit, options) => {
      let give: (word: string) => void = () => {};
      const gift = new Promise<string>((resolve) => (give = resolve));
      async function* waitingChunks(): AsyncGenerator<string> {
        yield `${await gift} `;
      }
      const first = kata.forEachWord(waitingChunks(), visit, options);
      await Promise.all([first, kata.forEachWord(chunks, give, options)]);
    };
    const ifStuck = `One call's source had to wait for another call. Do calls wait in line? ${cause}`;
    expectVisited(await runWords(oneAfterAnother, ['word '], { ifStuck, calls: 2 }), cause);

    await read(['a b c d'], { visitThrowsAt: 1, reason });
    const afterFailure = 'An earlier call failed. Is any of your state outside the function?';
    const next = await read(['one two three ']);
    resultOf(next.call, afterFailure);
    expectVisited(next, afterFailure, 'shared state');
  });
});

describe('step 3, stopping', () => {
  test('stops within one slice of an abort', async () => {
    const run = await readCosting(times(25, 4), { abort: { inFirstTurnFromMs: 15 }, reason });

    expectNoSliceTooLong(
      run,
      `An abort was due at 15 ms, and needs a turn to arrive. ${whyTooLong}`,
    );
    expectStoppedByAbort(run);
    rule(run.signal.aborted, 'The call ended before the abort was due. Is every word visited?');
  });

  test('visits nothing when the signal is already aborted', async () => {
    expectStoppedByAbort(await read(['one two '], { abort: 'before the call', reason }));
  });

  test('stops in the middle of a slice when visit itself aborts', async () => {
    for (const afterWord of [0, 1]) {
      const abort = { afterWord, microtasks: 0 };
      expectStoppedByAbort(await read(['a b c '], { costs: [1, 1, 1], abort, reason }));
    }
  });

  test('rejects with what visit or the source throws, and goes no further', async () => {
    const failure = new Error('disk full');
    for (const plan of [{ visitThrowsAt: 1 }, { sourceFailsAtEnd: true }]) {
      const run = await read(['one two ', 'three fo'], { ...plan, reason: failure });

      expectFailure(run.call, failure, 'Is the failure caught and dropped, or replaced?');
      expectVisited(run, 'After a failure nothing is visited, not even the piece that you kept.');
    }
  });
});

describe('step 4, fine print', () => {
  test('reads any async iterable, not only a generator', async () => {
    const fromPlainSource: typeof kata.forEachWord = (_, visit, options) =>
      kata.forEachWord(
        plainSource(() => Promise.resolve('one two ')),
        visit,
        options,
      );

    const run = await runWords(fromPlainSource, ['one two ']);

    const cause =
      'This source has only [Symbol.asyncIterator](), to be called once, and its iterator has only next(). for await copes with that.';
    resultOf(run.call, cause);
    expectVisited(run, cause);

    // Unlike a generator's, its next() can throw at once. Here it does so after a yield.
    const throwAtOnce = () => {
      throw reason;
    };
    const failing = plainSource(() => Promise.resolve('one two '), throwAtOnce);
    const plan = { costs: [11, 1], sourceFailsAtEnd: true, reason };
    const { call } = await runWords(
      (_, ...rest) => kata.forEachWord(failing, ...rest),
      ['one two '],
      plan,
    );
    expectFailure(
      call,
      reason,
      "The source's next() threw that at once. Is it called inside a try?",
    );
  });

  test('reads afresh in each call, even with the same arguments', async () => {
    const cause = 'Is any of your state outside the function?';
    showOnFailure(() => 'two calls at once and a third after them, all with the same arguments');
    const source = plainSource(() => Promise.resolve('word '));
    const visited: string[] = [];
    const visit = (word: string) => void visited.push(word);
    const options = { signal: newCaller().signal, clock: new FakeClock(0, 0), budgetMs: 10 };
    const call = () => kata.forEachWord(source, visit, options);
    const all = () => Promise.all([call(), call()]).then(call);
    resultOf(await play(all, { ifStuck: cause, calls: 3 }), cause);
    rule(
      visited.length === 3,
      `Each call should read the source and visit 'word', but the visits were ${show(visited)}. ${cause}`,
      'shared state',
    );

    await expectNestedCallAfresh('the source', (onCalled) => {
      const nesting = {
        async *[Symbol.asyncIterator]() {
          yield await Promise.resolve(`${onCalled()}`);
        },
      };
      const limits = { budgetMs: 10, clock: new FakeClock(), signal: new AbortController().signal };
      return () => kata.forEachWord(nesting, String, limits);
    });
  });

  test('yields for a turn, and does not sleep for the length of the budget', async () => {
    const run = await readCosting([70_000, 1], { budgetMs: 60_000 });

    resultOf(run.call);
    expectNoSliceTooLong(run, whyTooLong);
  });

  test('works with any clock: any origin, fractions of a ms, and now() as a method', async () => {
    for (const origin of [0, -12, 0.75, 2 ** 40]) {
      const run = await readCosting(times(7, 0.125), { budgetMs: 0.3125, origin });

      resultOf(run.call);
      const cause = `The clock began at ${origin}. Does the first slice start from a reading of it? Do you round a time, or the budget?`;
      expectNoSliceTooLong(run, cause);
      expectNoSliceTooShort(run, cause);
      rule(
        !run.clock.wasDetached,
        'now() was called without its clock, which makes performance.now throw. Write clock.now().',
        run.places.detachedNow,
      );
    }
  });

  test('closes the source, and leaves no timer or abort listener', async () => {
    const finished = await readCosting([12, 1]);
    resultOf(finished.call);
    expectTidy(finished);

    expectTidy(await readCosting([12, 1], { abort: { inFirstTurnFromMs: 0 }, reason }));
    expectTidy(await readCosting([12, 1], { visitThrowsAt: 1, reason }));
  });

  test('fails, and leaves nothing behind, when closing the source fails too', async () => {
    const closingFailure = new Error('could not close');
    for (const plan of [{ visitThrowsAt: 0 }, { abort: { afterWord: 0, microtasks: 0 } }]) {
      const run = await read(['one two ', 'three'], { ...plan, reason, closingFailure });

      expectEitherFailure(run, [reason, closingFailure], 'It stopped early, and closing failed.');
      expectThat(run.visited, 'Nothing is visited once the call has to stop.').toEqual(['one']);
      expectTidy(run);
    }
  });

  test('fails when visit aborts and then throws, even at the last word', async () => {
    for (const index of [0, 1]) {
      const abort = { afterWord: index, microtasks: 0 };
      const run = await read(['one two'], { abort, visitThrowsAt: index, reason });

      expectEitherFailure(run, [reason, run.signal.reason], 'visit aborted, and then threw.');
      expectThat(run.visited, 'Nothing is visited once the call has to stop.').toEqual(run.wanted);
      expectTidy(run);
    }
  });

  test('knows each kind of white space, at the end of a chunk too', async () => {
    const spaces = '\t\n\v\f\r \u00a0\u1680\u2000\u200a\u2028\u2029\u202f\u205f\u3000\ufeff';
    // The last chunk holds three characters that only look like white space.
    expectContractKept(
      await read([...[...spaces].map((space) => `a${space}`), 'a\0\u0085\u200bz ']),
    );
  });

  test('keeps the contract wherever the chunks are cut', async () => {
    const pairs = allLists(['', 'a', ' ', 'b c'], 2);
    // Each pair is a whole text, and then comes in the middle of a word and between two words.
    const inContext = ['x', ' '].map((before) => pairs.flatMap((pair) => [before, ...pair]));
    for (const chunks of [['0'], ['b c'], ...pairs, ...inContext]) {
      expectContractKept(await read(chunks));
    }
    expectContractKept(await read('a😀 Be\u0301'.split('')));
    expectContractKept(await read([...'incomprehensibilities']));
    // With probes in the answer, the largest chunk could use up the CPU time of a turn.
    const largest = ` ${'x'.repeat(255)}`.repeat(isProbed() ? 2 : 256);
    expectContractKept(await read([largest, 'end']));
    for (const isSourceSlow of [false, true]) {
      expectContractKept(await read([...'ab c  def g'], { costs: [11, 6, 6, 1], isSourceSlow }));
    }
  });

  test('keeps the contract for every mix of costs', async () => {
    const pairs = allLists([1, 5, 11], 2);
    for (const pair of pairs) {
      expectContractKept(await read(['a b', ' c d'], { costs: [...pair, 5], otherWorkMs: 7 }));
    }
    expectContractKept(await readCosting(pairs.flat(), { otherWorkMs: 7 }));
    // Just under the budget, and then just over it. An empty chunk changes nothing.
    expectContractKept(await read(['a ', '', 'b ', '', 'c'], { costs: [10 - 1 / 64, 1 / 32] }));
    // The time that a source takes may count or not, but it is no turn.
    const run = await read([...'a b c d '], { costs: times(4, 6), readMs: 11 });
    resultOf(run.call);
    expectNoSliceTooLong(
      run,
      'Each chunk took 11 ms to make, with no turn. Does that start a new slice?',
      run.places.readings,
    );
    // However many words were cheap, the next may be costly.
    expectContractKept(await readCosting([...times(300, 0), ...times(6, 11)]));
    expectContractKept(await readCosting(times(6, 30), { budgetMs: 100 }));
  });

  test('keeps the contract wherever an abort or a failure falls', async () => {
    const chunks = ['a b ', 'c d'];
    const costs = [11, 1, 11, 1];
    for (const index of range(4)) {
      expectContractKept(await read(chunks, { costs, visitThrowsAt: index, reason }));
      // Abort one microtask later each time. Only the first two words are followed by no yield.
      for (const microtasks of range(index < 2 ? 15 : 3)) {
        const abort = { afterWord: index, microtasks };
        const run = await read(chunks, { costs: [1, 1, 11, 1], abort, reason });
        expectContractKept(run);
        if (run.visited.length > index + 1) break;
      }
    }
    for (const inFirstTurnFromMs of [0, 20]) {
      expectContractKept(await read(chunks, { costs, abort: { inFirstTurnFromMs }, reason }));
    }
    const whileReading = { isSourceSlow: true, abort: { inFirstTurnFromMs: 0 }, reason };
    expectContractKept(await read(chunks, whileReading));
    expectContractKept(await read(chunks, { costs, sourceFailsAtEnd: true, reason }));
    expectContractKept(await read([], { sourceFailsAtEnd: true, reason }));
    expectContractKept(await read(['a'], { visitThrowsAt: 0, reason }));
    expectContractKept(await read(['a'], { abort: 'before the call', reason }));
  });

  test('takes any failure or reason as it is, falsy ones too', async () => {
    for (const reason of oddFailures) {
      expectContractKept(await read(['a'], { sourceFailsAtEnd: true, reason }));
    }
    for (const reason of [undefined, null, 'a string', ...oddErrors]) {
      expectContractKept(await read(['a b'], { visitThrowsAt: 0, reason }));
      const abort = { inFirstTurnFromMs: 0 };
      expectContractKept(await read(['a b'], { costs: [11], abort, reason }));
    }
    for (const abort of [{ afterWord: 0, microtasks: 0 }, 'before the call'] as const) {
      expectContractKept(await read(['a b'], { abort, reason: null }));
    }
    expectContractKept(await read(['a b'], { costs: [11], visitThrowsAt: 1, reason: undefined }));
  });

  test('keeps the contract when chunks and an abort come a few microtasks apart', async () => {
    // Calls share only the signal, so of the small cases with two, a plain tie is enough.
    const isNeeded = ({ things }: Schedule) =>
      things.length !== 2 ||
      things.every(({ isFailing, microtasks }) => !isFailing && microtasks === 1);
    const all = schedules({ things: [1, 3], hasEvent: true, seeded: 4 });
    for (const schedule of [...all].filter(isNeeded)) {
      await expectAbortRaceHandled(kata.forEachWord, schedule);
    }
  });
});
