import { beforeEach, describe, expect, jest, test } from '@jest/globals';
import type { Query, Search } from 'katas/08-latest-wins/latest-wins';
import { nameOf, type Work, workFor } from './scenarios/fake-work';
import { type Edit, type Plan, runAsks } from './scenarios/latest-wins';
import { expectContractKept, expectKept } from './scenarios/latest-wins-rules';
import { oddErrors } from './scenarios/odd-values';
import { expectNestedCallAfresh } from './scenarios/repeated-calls';
import {
  allLists,
  allOrders,
  expectNothingLeft,
  expectThat,
  falsyValues,
  hereAfter,
  ifItFails,
  loadAnswer,
  play,
  range,
  resultOf,
  rule,
  schedules,
  Timeline,
  virtualClock,
  type Where,
} from './support';

const kata = loadAnswer<typeof import('katas/08-latest-wins/latest-wins')>();

/** Requests are named A, B, C. Each is asked `at` a time, and its search takes `ms`. */
const ask = (plans: Plan[], edit?: Edit) => runAsks(kata.createSearchBox, plans, edit);
const offline = new Error('index offline');

beforeEach(() => {
  jest.useFakeTimers(virtualClock);
});

/** Old requests, one keystroke apart, that all end after the newest has. */
async function expectOnlyNewestShown(ending: Pick<Plan, 'fails'>): Promise<void> {
  for (const [count, gap, ms] of [
    [1, 10, 50],
    [2, 3, 25],
    [4, 400, 3000],
  ]) {
    const old = range(count).map((index) => ({
      text: 'budget'.slice(0, index + 2),
      at: index * gap,
      ms,
      ...ending,
    }));
    const run = await ask([...old, { text: 'budget', at: count * gap, ms: 10 }]);

    const newest = nameOf(count);
    expectKept(run, 'stale');
    rule(
      run.shown.includes(`results of ${newest}`),
      `${newest} is the latest request, but its results were never shown. Does each new request take over from the one before?`,
    );
  }
}

describe('step 1, latest wins', () => {
  // The first two specs are plain Jest, to copy into your own projects.
  test('searches, and shows the results with their query', async () => {
    const search = jest.fn<Search>(
      () => new Promise((resolve) => setTimeout(resolve, 10, ['Q1 plan'])),
    );
    const view = { setLoading: jest.fn(), showResults: jest.fn(), showError: jest.fn() };
    const query = { text: 'budget', tags: ['wiki'] };

    // Not awaited yet: the search cannot end until the test moves the clock.
    const asking = kata.createSearchBox(search, view)(query);
    await jest.advanceTimersByTimeAsync(100);

    expect(search.mock.calls.map(([given]) => given)).toEqual([query]);
    expect(view.showResults.mock.calls).toEqual([[query, ['Q1 plan']]]);
    await asking;
  });

  test('shows the error when the search fails', async () => {
    const error = new Error('index offline');
    const search = () => new Promise<string[]>((_, reject) => setTimeout(reject, 10, error));
    const view = { setLoading: jest.fn(), showResults: jest.fn(), showError: jest.fn() };
    const query = { text: 'budget', tags: ['wiki'] };

    // Only the view is under test here, so the call's own ending is ignored.
    void Promise.allSettled([kata.createSearchBox(search, view)(query)]);
    await jest.advanceTimersByTimeAsync(100);

    expect(view.showError.mock.calls).toEqual([[query, error]]);
    expect(view.showResults).not.toHaveBeenCalled();
  });

  ifItFails(
    'searches, and shows the results with their query',
    'Those are the queries that search was given. Does ask call it once, with the whole query?',
    'Those are the calls of showResults. Is the search awaited, and its value shown once, after its query?',
  );
  ifItFails(
    'shows the error when the search fails',
    'Those are the calls of showError. Is the search awaited inside a try, and its failure shown once, after its query?',
    'The search failed, so there are no results to show. Do not clear the view.',
  );

  test('★ drops an old answer that lands after the new one', async () => {
    await expectOnlyNewestShown({});
  });

  test('★ drops an old failure that lands after the new answer', async () => {
    await expectOnlyNewestShown({ fails: offline });
  });

  test('drops an old answer even when it lands first', async () => {
    const run = await ask([
      { text: 'bu', at: 0, ms: 20 },
      { text: 'budget', at: 10, ms: 40 },
    ]);

    expectThat(
      run.shown,
      'That is what the view was shown. A request is stale from the moment that a newer one is asked, not from when that one answers.',
      run.judge.breaches.get('stale')?.where,
    ).toEqual(['results of B']);
  });

  test('tells two requests apart when the same query is asked twice', async () => {
    const run = await ask([
      { text: 'budget', at: 0, ms: 50 },
      { text: 'budget', at: 10, ms: 10 },
    ]);

    expectKept(run, 'search', 'stale', 'outcome');
  });

  test('★ keeps the text that was asked, though the caller edits its query', async () => {
    for (const plan of [
      { text: 'budget', ms: 10 },
      { text: 'x', ms: 1 },
      { text: 'next week rota', ms: 900 },
    ]) {
      const run = await ask([plan], 'text');

      expectKept(run, 'text');
      rule(
        run.shown.includes('results of A'),
        'The results were never shown. The caller edited its query after ask returned, but only another call to ask makes a request stale.',
      );
    }
  });

  test("keeps the tags that were asked too, and leaves the caller's query alone", async () => {
    const run = await ask([{ text: 'budget', ms: 10 }], 'tags');

    expectKept(run, 'tags', 'input', 'outcome');
  });
});

describe('step 2, loading', () => {
  test('is loading until the search ends, whether it succeeds or fails', async () => {
    for (const ending of [{}, { fails: offline }]) {
      expectKept(await ask([{ text: 'budget', at: 10, ms: 10, ...ending }]), 'loading');
    }
  });

  test('is loading until the latest request ends, whenever a stale one does', async () => {
    for (const ms of [20, 80]) {
      const run = await ask([
        { text: 'bu', at: 0, ms },
        { text: 'budget', at: 10, ms: 40 },
      ]);

      expectKept(run, 'loading');
    }
  });
});

describe('step 3, empty text', () => {
  test('shows no results for empty text, without searching', async () => {
    expectKept(await ask([{ text: '', tags: [] }]), 'search', 'outcome', 'loading');
  });

  test('clears the results for empty text, and they stay cleared', async () => {
    const run = await ask([
      { text: 'budget', at: 0, ms: 50 },
      { text: '', at: 10 },
    ]);

    expectKept(run, 'search', 'stale', 'outcome', 'loading');
  });
});

describe('step 4, fine print', () => {
  test('resolves the promise from ask, whether the request won, failed or went stale', async () => {
    for (const ending of [{}, { fails: offline }]) {
      const run = await ask([
        { text: 'bu', at: 0, ms: 50, ...ending },
        { text: 'budget', at: 10, ms: 10, ...ending },
      ]);

      expectKept(run, 'promise');
    }
  });

  test('treats a search that throws like one that rejects', async () => {
    const run = await ask([
      { text: 'bu', ms: 50 },
      { text: 'budget', at: 10, throws: offline },
    ]);

    expectThat(
      run.shown,
      'That is what the view was shown. search threw before it returned a promise. Is the call itself inside your try block?',
      run.lastSearch,
    ).toEqual(['error of B']);
    expectKept(run, 'loading', 'promise');
  });

  test('shares nothing between two search boxes', async () => {
    const timeline = new Timeline(
      "search boxes with one search function: two are asked the same query, and a third for ''",
    );
    const query: Query = { text: 'budget', tags: [] };
    const queries = [query, query, { text: '', tags: [] }];
    let searches = 0;
    const search = () => {
      const name = `search ${++searches}`;
      return timeline.work(name, searches * 10, () => [name]);
    };
    const boxes = queries.map(() => ({ shown: [] as unknown[], loading: [] as boolean[] }));
    const loadingNow = () => boxes.map(({ loading }) => Boolean(loading.at(-1)));
    const states: boolean[][] = [];
    for (const at of [5, 15, 25]) setTimeout(() => states.push(loadingNow()), at);
    const cause = 'Is any of your state declared outside createSearchBox?';

    const call = await play(
      () => {
        const asks = boxes.map(({ shown, loading }) =>
          kata.createSearchBox(search, {
            showError: (_, error) => shown.push(error),
            showResults: (_, results) => shown.push(results),
            setLoading: (isLoading) => loading.push(isLoading),
          }),
        );
        return Promise.all(asks.map((ask, index) => ask(queries[index])));
      },
      { ifStuck: cause },
    );

    resultOf(call);
    expectThat(
      boxes.map(({ shown }) => shown),
      `That is what each of the views was shown. ${cause}`,
      'shared state',
    ).toEqual([[['search 1']], [['search 2']], [[]]]);
    expectThat(
      states.map((state) => range(3).filter((box) => state[box])),
      `Those boxes were loading at 5, 15 and 25 ms. Each box should switch its own view's loading on, and off again. ${cause}`,
      'shared state',
    ).toEqual([[0, 1], [1], []]);
  });

  test('tells requests and boxes apart, though they share a promise and a view', async () => {
    for (const isFailing of [false, true]) {
      const timeline = new Timeline('every search gives the very same promise');
      const searching = timeline.work('search', 10, () => {
        if (isFailing) throw offline;
        return ['Q1 plan'];
      });
      const search = () => searching;
      const texts: string[] = [];
      let staleShown: Where | undefined;
      const onShown = ({ text }: Query) => {
        texts.push(text);
        if (text === 'bu') staleShown = hereAfter('guarded value');
      };
      const view = { setLoading: () => {}, showError: onShown, showResults: onShown };

      await play(async () => {
        const [first, second] = range(2).map(() => kata.createSearchBox(search, view));
        await Promise.all([
          first({ text: 'bu', tags: [] }),
          first({ text: 'budget', tags: [] }),
          second({ text: 'rota', tags: [] }),
        ]);
        await first({ text: 'wiki', tags: [] });
      });

      expectThat(
        texts.toSorted(),
        "Those queries' outcomes were shown. One box was asked for 'bu' and 'budget', and another for 'rota'. When those had ended, the first was asked for 'wiki'. Does each request have a mark of its own, and each box its own state? Show an outcome even if it is the same as before.",
        staleShown ?? 'shared state',
      ).toEqual(['budget', 'rota', 'wiki']);
    }
  });

  test('keeps the contract when the search itself asks again', async () => {
    for (const outer of [{ ms: 10 }, { throws: offline }]) {
      for (const inner of [{ text: 'budget', ms: 20 }, { text: 'budget', ms: 0 }, { text: '' }]) {
        expectContractKept(
          await ask([
            { text: 'bu', ...outer },
            { ...inner, isNested: true },
          ]),
        );
      }
    }
    const twiceNested = [
      { text: 'bu', ms: 10 },
      { text: 'bud', ms: 0, isNested: true },
      { text: 'budget', throws: offline, isNested: true },
    ];
    expectContractKept(await ask(twiceNested, 'both'));

    await expectNestedCallAfresh('search', (onCalled) => {
      const view = { setLoading() {}, showResults() {}, showError() {} };
      const askBox = kata.createSearchBox(() => Promise.resolve([`${onCalled()}`]), view);
      const query = { text: 'budget', tags: [] };
      return () => askBox(query);
    });
  });

  test('leaves no timer behind', async () => {
    for (const ending of [{}, { fails: offline }]) {
      const { played } = await ask([
        { text: 'bu', at: 0, ms: 50 },
        { text: 'budget', at: 10, ms: 10, ...ending },
      ]);

      expectNothingLeft(played);
    }
  });

  test('passes on any query, no results, and any failure, falsy ones too', async () => {
    for (const text of [' ', '0', ' Budget ']) expectContractKept(await ask([{ text, ms: 0 }]));
    expectContractKept(await ask([{ text: 'budget', tags: ['Wiki', '', 'a, b', 'Wiki'], ms: 10 }]));
    expectContractKept(await ask([{ text: 'budget', tags: [], ms: 10 }], 'tags'));
    expectContractKept(await ask([{ text: 'budget', ms: 10, gives: [] }]));
    expectContractKept(await ask([{ text: '', tags: [] }], 'tags'));
    expectContractKept(await ask([{ text: 'budget', ms: 10 }], 'clear'));
    for (const throws of [undefined, 'not an Error', oddErrors[0]]) {
      expectContractKept(await ask([{ text: 'budget', throws }]));
    }
    expectContractKept(await ask([{ text: 'budget', ms: 10, gives: ['Q2', '', ' Q1 ', 'Q2'] }]));
    const many = range(120).map((index) => `Item ${(index * 7) % 100}`);
    expectContractKept(await ask([{ text: many.join(), tags: many, ms: 10, gives: many }]));
    const stockErrors = [
      ...['AbortError', 'TimeoutError'].map((name) => new DOMException('gave up', name)),
      new TypeError('fetch failed'),
    ];
    for (const fails of [...falsyValues, ...stockErrors, ...oddErrors, ['a list']]) {
      // The first request is stale when it fails.
      expectContractKept(await ask(['bu', 'budget'].map((text) => ({ text, ms: 0, fails }))));
    }
  });

  test('keeps the contract when only the tags change', async () => {
    const plans = [['wiki'], ['docs', 'wiki'], []].map((tags, index) => ({
      text: 'budget',
      tags,
      at: index * 10,
      ms: 15,
    }));

    expectContractKept(await ask(plans, 'both'));
  });

  test('searches and shows again when a query is repeated and ends the same way', async () => {
    for (const ending of [{ gives: ['Budget 2026'] }, { fails: offline }]) {
      for (const at of [20, 0]) {
        const plan = { text: 'budget', ms: 10, microtasks: 0, ...ending };

        expectContractKept(await ask([plan, { ...plan, at }]));
      }
    }
  });

  test('waits for the latest search, however long it takes', async () => {
    const run = await ask([{ text: 'budget', ms: 600_000 }]);

    expectThat(
      run.shown,
      'That is what the view was shown. Do you give up on a slow search? There is no time limit.',
    ).toEqual(['results of A']);
  });

  test('keeps the contract when a whole phrase is typed before any search ends', async () => {
    const phrase = 'budget plan';
    const keystrokes = range(phrase.length).map((index) => ({
      text: phrase.slice(0, index + 1),
      at: index,
      ms: 30,
    }));

    expectContractKept(await ask(keystrokes, 'both'));
  });

  test('keeps the contract when a new request lands just as the old search ends', async () => {
    for (const microtasks of range(12)) {
      for (const ending of [{}, { fails: offline }]) {
        expectContractKept(
          await ask([
            { text: 'bu', ms: 10, microtasks: 0, ...ending },
            { text: 'budget', at: { ms: 10, microtasks }, ms: 10 },
          ]),
        );
      }
    }
    // The old request ends at once.
    for (const microtasks of [1, 2, 3, 4]) {
      for (const first of [{ text: '' }, { text: 'bu', throws: offline }]) {
        expectContractKept(
          await ask([first, { text: 'budget', at: { ms: 0, microtasks }, ms: 10 }]),
        );
      }
    }
  });

  test('keeps the contract for every pair of requests, together, overlapping or apart', async () => {
    const kinds = (): Plan[] => [
      { text: 'budget', ms: 20 },
      { text: 'budget', ms: 20, fails: new Error('index offline') },
      { text: 'rota', ms: 0 },
      { text: 'rota', throws: new Error('bad query') },
      { text: '' },
    ];
    for (const at of [10, 0, 30]) {
      for (const [first, second] of allLists(range(kinds().length), 2)) {
        // A first request that ends at once is as far apart at 10 ms as at 30.
        if (at === 30 && !kinds()[first].ms) continue;
        // Within one turn, only the tags can tell two searches for the same text apart.
        const tags = at === 0 ? ['docs'] : undefined;
        expectContractKept(await ask([kinds()[first], { ...kinds()[second], at, tags }], 'both'));
      }
    }
  });

  test('keeps the contract for three requests that end in any order', async () => {
    const texts = ['budget', 'rota', 'budget'];
    // In the last two, one request is over before the third is asked.
    for (const ends of [...allOrders([30, 40, 50]), [40, 40, 40], [40, 15, 50], [15, 40, 50]]) {
      for (const failing of [[], [0, 2], [1]] as number[][]) {
        const plans = texts.map((text, index) => ({
          text,
          at: index * 10,
          ms: ends[index] - index * 10,
          ...(failing.includes(index) && { fails: offline }),
        }));
        expectContractKept(await ask(plans, 'both'));
      }
    }
    // A request ends at once between two others.
    for (const instant of [{ text: 'rota', throws: offline }, { text: '' }]) {
      for (const last of [{ ms: 0 }, { at: 5, ms: 10 }]) {
        expectContractKept(await ask([{ text: 'bu', ms: 10 }, instant, { text: 'bud', ...last }]));
      }
    }
  });

  test('keeps the contract when searches end in one turn, with a new request among them', async () => {
    for (const { things, event, choose } of schedules({ things: [2, 4], seeded: 7 })) {
      const earlier = things.map((thing, index): Plan => ({
        ...(workFor(thing, index) as Omit<Work, 'gives'>),
        text: choose(['budget'.slice(0, index + 1), 'budget']),
        tags: [`tag ${index}`],
      }));
      const newcomers = choose<Plan[]>([
        [],
        [{ text: 'budget', at: event, ms: 10 }],
        [{ text: 'budget', at: event, ms: 0 }],
        [{ text: 'rota', at: event, throws: offline }],
        [{ text: '', at: event }],
      ]);

      expectContractKept(await ask([...earlier, ...newcomers], 'both'));
    }
  });
});
