import { beforeEach, jest, test } from '@jest/globals';
import type { Query } from 'katas/08-latest-wins/latest-wins';
import { nameOf, workFor } from './scenarios/fake-work';
import { type Edit, type Plan, runAsks } from './scenarios/latest-wins';
import { expectContractKept, expectKept } from './scenarios/latest-wins-rules';
import {
  allLists,
  allOrders,
  expectNothingLeft,
  expectThat,
  falsyValues,
  loadAnswer,
  play,
  range,
  resultOf,
  rule,
  schedules,
  Timeline,
  virtualClock,
} from './support';

const kata = loadAnswer<typeof import('katas/08-latest-wins/latest-wins')>();

/** Requests are named A, B, C. Each is asked `at` a time, and its search takes `ms`. */
const ask = (plans: Plan[], edit?: Edit) => runAsks(kata.createSearchBox, plans, edit);
const offline = new Error('index offline');

beforeEach(() => {
  jest.useFakeTimers(virtualClock);
});

test('searches, and shows the results with their query', async () => {
  const run = await ask([{ text: 'budget', ms: 10 }]);

  expectKept(run, 'search', 'outcome', 'text', 'tags');
});

test('shows the error when the search fails', async () => {
  const run = await ask([{ text: 'budget', ms: 10, fails: offline }]);

  expectKept(run, 'search', 'outcome', 'text', 'tags');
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
  ).toEqual(['results of B']);
});

test('tells two requests apart when the same query is asked twice', async () => {
  const run = await ask([
    { text: 'budget', at: 0, ms: 50 },
    { text: 'budget', at: 10, ms: 10 },
  ]);

  expectKept(run, 'search', 'stale', 'outcome');
});

test('is loading until the latest request ends, whenever a stale one does', async () => {
  for (const ms of [20, 80]) {
    const run = await ask([
      { text: 'bu', at: 0, ms },
      { text: 'budget', at: 10, ms: 40 },
    ]);

    expectKept(run, 'loading');
  }
  expectKept(await ask([{ text: 'budget', at: 10, ms: 10, fails: offline }]), 'loading');
});

test('clears the results for empty text, and they stay cleared', async () => {
  const run = await ask([
    { text: 'budget', at: 0, ms: 50 },
    { text: '', at: 10 },
  ]);

  expectKept(run, 'search', 'stale', 'outcome', 'loading');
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
  const run = await ask([{ text: 'budget', throws: offline }]);

  expectThat(
    run.shown,
    'That is what the view was shown. search threw before it returned a promise. Is the call itself inside your try block?',
  ).toEqual(['error of A']);
  expectKept(run, 'loading', 'promise');
});

test('shares nothing between two search boxes', async () => {
  const timeline = new Timeline('two search boxes with one search function, asked the same query');
  const query: Query = { text: 'budget', tags: [] };
  let searches = 0;
  const search = () => {
    const name = `search ${++searches}`;
    return timeline.work(name, searches * 10, () => [name]);
  };
  const boxes = range(2).map(() => ({ shown: [] as unknown[], loading: [] as boolean[] }));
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
      return Promise.all(asks.map((ask) => ask(query)));
    },
    { ifStuck: cause },
  );

  resultOf(call);
  expectThat(
    boxes.map(({ shown }) => shown),
    `That is what each of the two views was shown. ${cause}`,
  ).toEqual([[['search 1']], [['search 2']]]);
  rule(
    boxes.every(({ loading }) => loading.some(Boolean) && !loading.at(-1)),
    `Each box should switch its own view's loading on, and off again. ${cause}`,
  );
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
  for (const text of [' ', '0', ' Budget ']) expectContractKept(await ask([{ text, ms: 10 }]));
  expectContractKept(await ask([{ text: 'budget', tags: ['Wiki', '', 'Wiki'], ms: 10 }]));
  expectContractKept(await ask([{ text: 'budget', tags: [], ms: 10 }], 'tags'));
  expectContractKept(await ask([{ text: 'budget', ms: 10, gives: [] }]));
  expectContractKept(await ask([{ text: '', tags: [] }]));
  expectContractKept(await ask([{ text: 'budget', ms: 10, gives: ['Q2', '', 'Q1', 'Q2'] }]));
  const many = range(120).map((index) => `Item ${(index * 7) % 100}`);
  expectContractKept(await ask([{ text: many.join(), tags: many, ms: 10, gives: many }]));
  const stockErrors = [new DOMException('gave up', 'AbortError'), new TypeError('fetch failed')];
  for (const fails of [...falsyValues, ...stockErrors, ['a list']]) {
    expectContractKept(await ask([{ text: 'budget', ms: 10, fails }]));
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
    for (const failing of [undefined, ...range(3)]) {
      const plans = texts.map((text, index) => ({
        text,
        at: index * 10,
        ms: ends[index] - index * 10,
        ...(index === failing && { fails: offline }),
      }));
      expectContractKept(await ask(plans, 'both'));
    }
  }
});

test('keeps the contract when searches end in one turn, with a new request among them', async () => {
  for (const { things, event, choose } of schedules({ things: [2, 4], seeded: 10 })) {
    const earlier = things.map((thing, index) => ({
      ...workFor(thing, index),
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
