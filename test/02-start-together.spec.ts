import { beforeEach, describe, expect, jest, test } from '@jest/globals';
import type { Sources } from 'katas/02-start-together/start-together';
import { workFor } from './scenarios/fake-work';
import { sharedWork } from './scenarios/lookalikes';
import { expectLeftUnchanged, oddFailures, oddValues } from './scenarios/odd-values';
import { expectEachCallAfresh } from './scenarios/repeated-calls';
import {
  briefing,
  expectContractKept,
  expectEachCalledOnce,
  expectNoEarlyEnd,
  expectPromptEnd,
  expectPromptStart,
  type Plan,
  runBriefing,
  runList,
} from './scenarios/start-together';
import {
  expectArrayReadAfresh,
  expectEarlierTurnWins,
  expectFarFailureHeard,
  expectLongListKept,
} from './scenarios/task-lists';
import {
  allOrders,
  type Cause,
  expectFailure,
  expectNothingLeft,
  expectThat,
  ifItFails,
  loadAnswer,
  mentionOf,
  play,
  range,
  resultOf,
  rule,
  schedules,
  sleep,
  Timeline,
  virtualClock,
} from './support';

const kata = loadAnswer<typeof import('katas/02-start-together/start-together')>();

/** The plans are durations in ms: for the meeting, the unread count and the weather. */
const runTrio = (...plans: Plan[]) => runBriefing(kata.loadBriefing, plans);
/** The plans are durations in ms. The requests answer 'A', 'B', 'C' and so on. */
const runAll = (...plans: Plan[]) => runList(kata.loadAll, plans);

const offline = new Error('server offline');
const tooLate = new Error('a later failure');
const shared = 'Two calls overlapped. Is any of your state declared outside the function?';

/** Each order of completion. Then, at each place, an instant answer and a failure: at once or last. */
const everyTrio: Plan[][] = [
  ...allOrders([10, 20, 30]),
  ...range(3).flatMap((place) => [
    [10, 10].toSpliced(place, 0, 0),
    ...[0, 30].map((ms) => Array.of<Plan>(10, 20).toSpliced(place, 0, { ms, fails: offline })),
  ]),
];

/** Two failures, of which the one at each place comes first, then second. */
const twoFailures = range(3).flatMap((place) =>
  [5, 30].map((ms) =>
    Array.of<Plan>({ ms: 10, fails: 'another' }, 20).toSpliced(place, 0, { ms, fails: offline }),
  ),
);

beforeEach(() => {
  jest.useFakeTimers(virtualClock);
});

describe('step 1, all at once', () => {
  describe('loadBriefing', () => {
    // The first two specs are plain Jest, to copy into your own projects.
    test('calls each source once, since a declared function has not started', async () => {
      const reply = <T>(value: T) =>
        jest.fn(() => new Promise<T>((resolve) => setTimeout(resolve, 10, value)));
      const sources = {
        fetchMeeting: reply('stand-up'),
        fetchUnread: reply(7),
        fetchWeather: reply('rain'),
      };

      // Not awaited yet: nothing can end until the test moves the clock.
      const result = kata.loadBriefing(sources);
      await jest.advanceTimersByTimeAsync(100);

      expect(sources.fetchMeeting).toHaveBeenCalledTimes(1);
      expect(sources.fetchUnread).toHaveBeenCalledTimes(1);
      expect(sources.fetchWeather).toHaveBeenCalledTimes(1);
      await result;
    });

    test('★ resolves with the three answers, each under its own name', async () => {
      const onSettled = jest.fn();
      const call = kata.loadBriefing({
        fetchMeeting: () => new Promise((resolve) => setTimeout(resolve, 30, 'stand-up')),
        fetchUnread: () => new Promise((resolve) => setTimeout(resolve, 10, 7)),
        fetchWeather: () => new Promise((resolve) => setTimeout(resolve, 20, 'rain')),
      });
      const result = Promise.resolve(call).finally(onSettled);

      await jest.advanceTimersByTimeAsync(29);
      expect(onSettled).not.toHaveBeenCalled();

      await jest.advanceTimersByTimeAsync(100);
      expect(await result).toEqual({ meeting: 'stand-up', unread: 7, weather: 'rain' });
    });

    ifItFails(
      'calls each source once, since a declared function has not started',
      ...['fetchMeeting', 'fetchUnread', 'fetchWeather'].map((name): Cause => [
        `Those are the calls of ${name}. Declaring an async function starts nothing, and each call, with (), is a new request. Call it once, and keep the promise.`,
        () => mentionOf(name, `Your code last names ${name} here:`),
      ]),
    );
    ifItFails(
      '★ resolves with the three answers, each under its own name',
      'Your call settled before the last answer, which takes 30 ms. Is every promise awaited? A call alone waits for nothing, and nor does forEach or map.',
      'Is each answer awaited, and put under its own name? Promise.all keeps the order of its list.',
    );

    test('★ three 10 s requests take 10 s, not 30 s', async () => {
      for (const ms of [10_000, 10]) {
        const { call, peak, where } = await runTrio(ms, ms, ms);

        resultOf(call);
        rule(
          peak >= 3,
          `All 3 requests could be under way at once, but at most ${peak} ${peak === 1 ? 'was' : 'were'}. An await holds up the calls below it. Make all three calls first, and await afterwards.`,
          where.idle,
        );
      }
    });
  });

  describe('loadAll', () => {
    test('calls each request once, since Promise.all starts nothing', async () => {
      const run = await runAll(10, 10);

      resultOf(run.call);
      expectEachCalledOnce(run);
    });

    test('★ waits for the answers', async () => {
      const run = await runAll(10, 20);

      const answers = resultOf(run.call);
      expectNoEarlyEnd(run);
      expectThat(answers, 'Resolve with the answers themselves, one for each request.').toEqual([
        'A',
        'B',
      ]);
    });

    test('★ has every request under way at once', async () => {
      for (const count of [4, 2, 7]) {
        const { call, peak, where } = await runAll(...Array<Plan>(count).fill(10_000));

        resultOf(call);
        rule(
          peak >= count,
          `All ${count} requests could be under way at once, but at most ${peak} ${peak === 1 ? 'was' : 'were'}. An await inside a loop holds up the next call. Make every call first, and await afterwards.`,
          where.idle,
        );
      }
    });

    test('gives the answers in input order, not in finishing order', async () => {
      const { call } = await runAll(30, 10, 20);

      expectThat(
        resultOf(call),
        "Is each answer stored at its request's index? push() stores them as they arrive.",
      ).toEqual(['A', 'B', 'C']);
    });
  });
});

describe('step 2, failures', () => {
  describe('loadBriefing', () => {
    test('rejects as soon as a request fails, while an earlier one is still running', async () => {
      const run = await runTrio(30, { ms: 10, fails: offline }, 20);

      expectFailure(run.call, offline, 'Is the failure caught and dropped, or wrapped in another?');
      expectPromptEnd(run);
    });
  });

  describe('loadAll', () => {
    test('rejects with the first failure, as soon as it happens', async () => {
      const run = await runAll({ ms: 30, fails: tooLate }, { ms: 10, fails: offline });

      // A call that waited for the rest may report the wrong failure too, but the wait is the cause.
      if (run.call.status === 'rejected') expectPromptEnd(run);
      expectFailure(
        run.call,
        offline,
        'First means first in time. Is the failure dropped or wrapped, or do you wait for the rest, as Promise.allSettled does?',
      );
      await expectEarlierTurnWins(kata.loadAll, ['request A', 'request B']);
    });
  });
});

describe('step 3, fine print', () => {
  describe('loadBriefing', () => {
    test('adds no wait of its own, before the requests or after them', async () => {
      const run = await runTrio(30, 10, 20);

      resultOf(run.call);
      expectPromptStart(run);
      expectPromptEnd(run);
    });

    test('keeps overlapping briefings apart, even when one fails', async () => {
      const timeline = new Timeline('several briefings at once');
      const loadFor = (name: string, [meetingMs, unreadMs, weatherMs]: number[]) =>
        kata.loadBriefing({
          fetchMeeting: () => timeline.work(`${name}'s meeting`, meetingMs, () => name),
          fetchUnread: () => timeline.work(`${name}'s unread`, unreadMs, () => name.length),
          fetchWeather: () => timeline.work(`${name}'s weather`, weatherMs, () => name),
        });
      const fail = () => Promise.reject(offline);
      const failing = async () =>
        kata.loadBriefing({ fetchMeeting: fail, fetchUnread: fail, fetchWeather: fail });

      // Between them, each answer arrives while another call still holds its own of that name.
      const call = await play(
        () =>
          Promise.all([
            loadFor('Ada', [10, 10, 30]),
            loadFor('Bo', [30, 20, 10]),
            loadFor('Cleo', [20, 40, 20]),
            failing().catch(() => 'rejected'),
          ]),
        { ifStuck: shared },
      );

      expectThat(resultOf(call, shared), shared, 'shared state').toEqual([
        ...['Ada', 'Bo', 'Cleo'].map((name) => ({
          meeting: name,
          unread: name.length,
          weather: name,
        })),
        'rejected',
      ]);
    });

    test('makes the requests afresh for each call, even with the same sources', () =>
      expectEachCallAfresh({
        startsAfter: { fetchMeeting: 0, fetchUnread: 0, fetchWeather: 0 },
        prepare(work) {
          const sources = {
            fetchMeeting: () => work('fetchMeeting').then(String),
            fetchUnread: () => work('fetchUnread'),
            fetchWeather: () => work('fetchWeather').then(String),
          };
          return () => kata.loadBriefing(sources);
        },
        resultFor: (at) => ({ meeting: `${at}`, unread: at, weather: `${at}` }),
      }));

    test('finds each source by its name, whatever the order of the keys', async () => {
      const run = await runBriefing(kata.loadBriefing, [10, 10, 10], [2, 0, 1]);

      expectThat(
        resultOf(run.call),
        'An object can list its keys in any order, and Object.values follows that order.',
      ).toEqual(briefing);

      // Nor can it go by function or by promise, since two sources may share either.
      expectContractKept(await runTrio(sharedWork('none'), 0, sharedWork('none', 0)));
      new Timeline('fetchMeeting and fetchWeather are one function');
      let calls = 0;
      const next = () => Promise.resolve(`answer ${++calls}`);
      const call = await play(() =>
        kata.loadBriefing({
          fetchMeeting: next,
          fetchUnread: () => Promise.resolve(7),
          fetchWeather: next,
        }),
      );
      const { meeting, weather } = resultOf(call);
      expectThat([meeting, weather].sort(), 'Two sources are two requests.').toEqual([
        'answer 1',
        'answer 2',
      ]);
    });

    test('passes on falsy answers and failures as they are', async () => {
      for (const values of [
        ['', 0, ''],
        [null, NaN, undefined],
        [' Stand-up\n', -1.5, ' Rain\n'],
      ]) {
        expectContractKept(await runTrio(...values.map((gives) => ({ ms: 0, gives }))));
      }
      expectContractKept(await runTrio(0, 10, { ms: 0, fails: undefined }));
      await expectLeftUnchanged((fails) => runTrio(0, { ms: 0, fails }, 0));
      for (const fails of oddFailures) {
        for (const place of range(3)) {
          const plans = Array.of<Plan>(0, 0).toSpliced(place, 0, { ms: 0, fails });
          expectContractKept(await runTrio(...plans));
        }
      }
    });

    test('keeps the contract for every order of answers and failures', async () => {
      for (const plans of [...everyTrio, ...twoFailures]) {
        expectContractKept(await runTrio(...plans));
      }
      expectContractKept(await runTrio(10, 3_600_000, 20));
      await expectEarlierTurnWins(
        ([fetchMeeting, fetchUnread]) =>
          kata.loadBriefing({
            fetchMeeting,
            fetchUnread,
            fetchWeather: () => Promise.resolve('rain'),
          } as Sources),
        ['fetchMeeting', 'fetchUnread'],
      );
    });

    test('keeps the contract when requests end in one turn, a few microtasks apart', async () => {
      // Two that end alike hide no failure. Beside a pair, the third request takes each place in turn.
      const mixed = [...schedules({ things: [2, 3], seeded: 0 })].filter(
        ({ things }) => things[0].isFailing !== things[1].isFailing,
      );
      for (const [index, { things }] of mixed.entries()) {
        const plans = things.map(workFor);
        if (plans.length === 2) plans.splice(index % 3, 0, { ms: 0 });
        expectContractKept(await runTrio(...plans));
      }
    });
  });

  describe('loadAll', () => {
    test('resolves with an empty array when there are no requests', async () => {
      new Timeline('loadAll, with no requests');
      const call = await play(() => kata.loadAll([]), {
        ifStuck: 'Does it settle when there are no requests?',
      });

      expectThat(resultOf(call), 'With no requests there are no answers.').toEqual([]);
      await expectArrayReadAfresh(kata.loadAll);
    });

    test("leaves the caller's array unchanged, and no timer behind", async () => {
      const { call, isInputIntact, whereChanged } = await runAll(10, 20);

      resultOf(call);
      rule(
        isInputIntact,
        'The array of requests was changed. shift() does that, and map() does not.',
        whereChanged,
      );
      expectNothingLeft(call);
      const frozen = await runList((requests) => kata.loadAll(Object.freeze(requests)), [0, 0]);
      resultOf(frozen.call, 'This array was frozen. Do you change it, even for a while?');
    });

    test('keeps overlapping calls apart, even when they list the same function', async () => {
      let calls = 0;
      const countCall = async () => {
        calls++;
        await sleep(10);
        return 'twice';
      };
      const slow = () => sleep(20).then(() => 'slow');
      const failing = async () => kata.loadAll([() => Promise.reject(offline)]);
      // The first two requests make calls of their own, as they start.
      const nesting = [() => kata.loadAll([slow]), () => failing().catch(() => ['rejected']), slow];

      const call = await play(
        () => Promise.all([kata.loadAll<unknown>(nesting), kata.loadAll([countCall, countCall])]),
        { ifStuck: shared },
      );

      const cause = 'A function that is listed twice is two requests.';
      expectThat(resultOf(call, shared), `${shared} ${cause}`, 'shared state').toEqual([
        [['slow'], ['rejected'], 'slow'],
        ['twice', 'twice'],
      ]);
      expectThat(calls, `That is how often it was called. ${cause}`).toBe(2);
    });

    test('makes the requests afresh for each call, even with the same list', () =>
      expectEachCallAfresh({
        startsAfter: { 'request A': 0, 'request B': 0 },
        prepare(work) {
          const requests = [() => work('request A'), () => work('request B')];
          return () => kata.loadAll(requests);
        },
        resultFor: (at) => [at, at],
      }));

    test('starts a list of any length at once, and adds no wait of its own', async () => {
      expectContractKept(
        await runAll(...range(30).map((index) => ({ ms: 10 + (index % 3) * 10, microtasks: 0 }))),
      );
      await expectFarFailureHeard(kata.loadAll, 'request');
    });

    test('starts 1,000 requests in one turn', () =>
      expectLongListKept(kata.loadAll, 'request', 1000));

    test('passes on any value as an answer or a failure, falsy ones too', async () => {
      expectContractKept(
        await runAll(...oddValues.map((gives, index) => ({ ms: index === 0 ? 10 : 0, gives }))),
      );
      await expectLeftUnchanged(
        (gives) => runAll({ ms: 0, gives }),
        (fails) => runAll({ ms: 0, fails }),
      );
      for (const value of [['alone'], undefined]) {
        expectContractKept(await runAll({ ms: 0, gives: value }));
        expectContractKept(await runAll({ ms: 0, fails: value }));
      }
      // Two requests may return one promise, and are still two answers.
      expectContractKept(await runAll(sharedWork('A'), 0, sharedWork('A', 0)));
      for (const fails of oddFailures) {
        // A falsy failure may be taken for none, and only a later one shows that.
        const others = fails ? [] : [{ ms: 10, fails: tooLate }];
        expectContractKept(await runAll(...others, { ms: 0, fails }, 0));
      }
    });

    test('keeps the contract for every order of answers and failures', async () => {
      for (const plans of [
        [3_600_000],
        [0, 0, 0],
        [{ ms: 10, fails: offline }],
        ...everyTrio,
        twoFailures[0],
        twoFailures[4],
      ]) {
        const run = await runAll(...plans);

        expectContractKept(run);
        rule(
          run.isInputIntact,
          'The array of requests was changed. It belongs to the caller.',
          run.whereChanged,
        );
      }
    });

    test('keeps the contract when requests end in one turn, a few microtasks apart', async () => {
      for (const { things } of schedules({ things: [2, 5], seeded: 2 })) {
        // If both of a pair fail, either failure will do, so the gap between them makes no difference.
        const [a, b] = things;
        if (things.length === 2 && a.isFailing && b.isFailing && a.microtasks !== b.microtasks) {
          continue;
        }
        expectContractKept(await runAll(...things.map(workFor)));
      }
    });
  });
});
