import { beforeEach, describe, expect, jest, test } from '@jest/globals';
import { workFor } from './scenarios/fake-work';
import { oddErrors } from './scenarios/odd-values';
import { type Plan, runRequests } from './scenarios/token-refresh';
import { expectContractKept } from './scenarios/token-refresh-rules';
import {
  allLists,
  endingOf,
  expectThat,
  falsyValues,
  ifItFails,
  introduced,
  loadAnswer,
  pendingTimer,
  play,
  plural,
  range,
  resultOf,
  rule,
  schedules,
  sleep,
  Timeline,
  virtualClock,
  type Where,
} from './support';

const kata = loadAnswer<typeof import('katas/19-token-refresh/token-refresh')>();

/** Unless the plan says otherwise, the first token has expired, and a refresh takes 20 ms. */
const replay = async (plan: Plan) => expectContractKept(await runRequests(kata.createClient, plan));
const outage = new Error('sign-in is down');

/** Two requests for one path, the second after `gap` ms. Gives the bodies of their replies, sorted. */
async function getTwice(firstToken: string, { gap = 0, clients = 1, secondSendMs = 10 } = {}) {
  const timeline = new Timeline(`2 requests for one path, through ${plural(clients, 'client')}`);
  let [sends, refreshes] = [0, 0];
  const server = {
    send(_path: string, token: string) {
      const reply = {
        status: token === 'expired' ? 401 : 200,
        body: `reply ${++sends}, to ${token}`,
      };
      return timeline.work(`send ${sends}`, sends === 2 ? secondSendMs : 10, () => reply);
    },
    refresh() {
      const token = `token ${++refreshes}`;
      return timeline.work(`refresh ${refreshes}`, 20, () => token);
    },
  };
  const one = kata.createClient(server, firstToken);
  const other = clients === 1 ? one : kata.createClient(server, firstToken);

  const second = () => other.get('/today');
  const call = await play(() =>
    Promise.all([one.get('/today'), gap ? sleep(gap).then(second) : second()]),
  );
  return resultOf(call, 'Each request should get through. Is any state shared that should not be?')
    .map(({ body }) => String(body))
    .sort();
}

beforeEach(() => {
  jest.useFakeTimers(virtualClock);
});

describe('step 1, everyday', () => {
  // The first two specs are plain Jest, to copy into your own projects.
  test('sends a request with its token, and resolves with the reply', async () => {
    const server = {
      send: jest.fn(async () => {
        await new Promise((resolve) => setTimeout(resolve, 10));
        return { status: 200, body: 'stand-up at ten' };
      }),
      refresh: jest.fn(() => Promise.resolve('new')),
    };

    const reply = kata.createClient(server, 'good').get('/today');
    await jest.advanceTimersByTimeAsync(100);

    expect(server.refresh).not.toHaveBeenCalled();
    expect(server.send.mock.calls).toEqual([['/today', 'good']]);
    expect(await reply).toEqual({ status: 200, body: 'stand-up at ten' });
  });

  test('refreshes the token after a 401, and tries again', async () => {
    const server = {
      send: jest.fn((_path: string, token: string) =>
        Promise.resolve({ status: token === 'new' ? 200 : 401, body: '' }),
      ),
      refresh: () => new Promise<string>((resolve) => setTimeout(resolve, 20, 'new')),
    };

    const reply = kata.createClient(server, 'expired').get('/today');
    await jest.advanceTimersByTimeAsync(100);

    expect(server.send.mock.calls.map(([, token]) => token)).toEqual(['expired', 'new']);
    expect((await reply).status).toBe(200);
  });

  ifItFails(
    'sends a request with its token, and resolves with the reply',
    'The first token was good. Only a 401 calls for a refresh.',
    'Those are the calls of send, for one request with a good token.',
    'Is the reply returned as it came?',
  );
  ifItFails(
    'refreshes the token after a 401, and tries again',
    'Those are the tokens that one request was sent with. Is the expired one given up, and the refresh awaited?',
    'Is it the second reply that is returned?',
  );

  test('sends requests side by side', async () => {
    await replay({ requests: [30, 10, { at: 10 }, ...range(12).map(() => 20)], expiries: [] });
    for (const gap of [0, 50]) {
      expectThat(
        await getTwice('good', { gap }),
        'Each request is sent, and has a reply of its own, even if another has the same path.',
      ).toEqual(['reply 1, to good', 'reply 2, to good']);
    }
  });

  test('keeps the new token until it expires in its turn', async () => {
    const requests = [0, 100, 200, 300, 400].map((at) => ({ at }));
    await replay({ requests, expiries: [0, 150, 350] });
    await replay({ requests, expiries: [0, 150], tokens: ['', ' Token 2 '] });
    await replay({ requests, expiries: [0, 150], tokens: ['token 1', ''] });
  });

  test('signs the user out after a second 401', () =>
    replay({ requests: [10, { at: 100 }], expiries: [0, 35] }));

  test('passes on any other status, and keeps the token', async () => {
    for (const status of [403, 500]) {
      await replay({ requests: [{ status }, { at: 100, status }, { at: 200 }] });
    }
    const others = [0, 304, 400, 404, 407, 429, 503].map((status) => ({ status }));
    await replay({ requests: [...others, { at: 100 }], expiries: [] });
  });

  test('passes on a failure of the server, whatever its value', async () => {
    for (const failure of [...oddErrors, undefined]) {
      await replay({ requests: [10], refreshes: [{ ms: 20, fails: failure }] });
    }
    for (const work of [
      { ms: 10, fails: Object.assign(new Error('not a reply'), { status: 401 }) },
      { ms: 10, fails: undefined },
      { ms: 10, fails: null },
      { ms: 0, throws: outage },
    ]) {
      await replay({ requests: [{ tries: [10, work] }, { at: 100, tries: [work] }, { at: 200 }] });
    }
  });

  test('shares nothing between clients', async () => {
    // The second client is refused together with the first, or when that has its new token.
    for (const secondSendMs of [10, 50]) {
      const bodies = await getTwice('expired', { clients: 2, secondSendMs });

      expectThat(
        bodies.map((body) => body.split(' to ')[1]).sort(),
        'Those are the tokens that two clients ended with. Is any of your state declared outside createClient?',
        'shared state',
      ).toEqual(['token 1', 'token 2']);
    }
  });
});

describe('step 2, the morning rush', () => {
  test('★ signs nobody out when several requests meet an expired token', async () => {
    for (const requests of [[10, 15], [10, 10], [20, 10, 15], range(12).map((n) => 10 + n)]) {
      await replay({ requests });
    }
  });

  test('signs nobody out the next morning either', () =>
    replay({
      requests: [10, 15, { at: 100 }, { at: 105 }, { at: 200 }, { at: 200 }],
      expiries: [0, 100, 200],
    }));

  test('serves the requests that are made in the middle of the rush', () =>
    replay({ requests: [10, 15, { at: 20 }, { at: 20 }, { at: 70 }], refreshes: [50] }));

  test('serves each of two requests for the same path', async () => {
    expectThat(
      await getTwice('expired'),
      'Each request has a second try of its own, with the one new token.',
    ).toEqual(['reply 3, to token 1', 'reply 4, to token 1']);
  });
});

describe('step 3, after an outage', () => {
  const down = (ms: number) => ({ ms, fails: new Error('sign-in is down') });

  test('works again once the sign-in service is back', async () => {
    await replay({ requests: [10, { at: 100 }, { at: 200 }], refreshes: [down(20)] });
    await replay({
      requests: range(5).map((index) => ({ at: index * 100 })),
      refreshes: [down(20), down(20), down(20)],
    });
  });

  test('fails everyone who was waiting, and serves those who come later', () =>
    replay({
      requests: [10, 15, 20, { at: 20 }, { at: 100 }, { at: 100 }],
      refreshes: [down(50)],
    }));

  test('works again for a caller who tries again at once', async () => {
    const timeline = new Timeline('1 request, which is made again as soon as it fails');
    const refresh = () =>
      timeline.work('refresh', 20, () => {
        if (timeline.all('refresh').length === 1) throw outage;
        return 'new';
      });
    const send = (_path: string, token: string) =>
      timeline.work('send', 10, () => ({ status: token === 'new' ? 200 : 401, body: '' }));
    const client = kata.createClient({ send, refresh }, 'expired');

    let putOff: Where | undefined;
    const tryAgain = () => {
      putOff = introduced('The caller tried again before this timer had fired:', pendingTimer());
      return client.get('/today');
    };

    const call = await play(() => client.get('/today').catch(tryAgain));

    rule(
      call.value?.status === 200,
      `A second refresh would have worked, but the new request ${endingOf(call)}\nIs the first refresh still kept when its caller hears of the failure?`,
      putOff ?? timeline.all('refresh')[0],
    );
  });

  test('works again however the refresh failed', async () => {
    const failures = [
      ...falsyValues.map((fails) => ({ ms: 20, fails })),
      { ms: 0, fails: outage },
      { ms: 0, throws: outage },
    ];
    for (const failure of failures) {
      await replay({ requests: [10, { at: 100 }], refreshes: [failure] });
    }
    await replay({ requests: [10, 15, { at: 20 }], refreshes: [{ ms: 20, fails: undefined }] });
  });
});

describe('step 4, a slow request', () => {
  test('signs nobody out when a slow request comes back refused', async () => {
    await replay({ requests: [{ tries: [10, 50] }, 40] });
    await replay({ requests: [10, 50, 90, { at: 200 }], tokens: ['', 'token 2'] });
    await replay({ requests: [10, 50, 90, { at: 200 }], tokens: ['token 1', ''] });
  });

  test('serves a request that is so slow that two tokens have expired', async () => {
    // B comes back during the second refresh, as it ends, or after it. C is made during the first.
    for (const ms of [120, 130, 200]) {
      await replay({ requests: [10, ms, { at: 100 }], expiries: [0, 100] });
      await replay({ requests: [10, ms, { at: 20, tries: [80] }], expiries: [0, 100] });
    }
    // B is away for an hour and three refreshes. Then it is a refresh that takes an hour.
    const hour = 3_600_000;
    await replay({ requests: [10, hour, { at: 100 }, { at: 200 }], expiries: [0, 100, 200] });
    await replay({ requests: [10, hour / 2, { at: hour / 2 }], refreshes: [hour] });
  });

  test('lets a slow request fail without harm to the others', async () => {
    // A's second try is refused, or B's first is lost, during the second refresh or after it.
    for (const ms of [90, 170]) {
      const lost = { tries: [{ ms: ms + 30, fails: outage }] };
      await replay({
        requests: [{ tries: [10, ms] }, lost, 50, { at: 100 }, { at: 125 }, { at: 300 }],
        expiries: [0, 100],
      });
    }
  });

  test('serves a slow request that outlasts the failure of another', async () => {
    // A has been signed out, or its refresh has failed. B comes back before C's refresh, in it, or after.
    for (const ms of [70, 120, 200]) {
      await replay({ requests: [10, ms, { at: 100 }], expiries: [0, 35] });
    }
    for (const ms of [115, 200]) {
      await replay({ requests: [10, ms, { at: 100 }], refreshes: [{ ms: 20, fails: outage }] });
    }
  });

  test('keeps the contract for every order of replies', async () => {
    for (const refreshes of [[20], [{ ms: 20, fails: outage }]]) {
      for (const others of allLists([20, 30, 40, 70], 2)) {
        await replay({ requests: [10, ...others], refreshes });
      }
    }
    // The second refresh fails, before or after a reply that is about the first token.
    for (const ms of [120, 200]) {
      const refreshes = [20, { ms: 20, fails: outage }];
      await replay({ requests: [10, ms, { at: 100 }, { at: 300 }], expiries: [0, 100], refreshes });
    }
  });

  test('keeps the contract when things happen in one turn, a few microtasks apart', async () => {
    // A is refused at once. As its refresh ends, a 401 comes back, or a request is made.
    for (const { things, event } of schedules({ things: [1, 1], hasEvent: true, seeded: 0 })) {
      const refreshes = things.map(workFor);
      await replay({ requests: [0, { tries: [event] }], refreshes });
      await replay({ requests: [0, { at: event }], refreshes });
    }
    // Several 401s come back together, and the refresh is as quick as they are.
    for (const { things, event, choose } of schedules({ things: [2, 4], seeded: 8 })) {
      if (things.slice(1).some(({ isFailing }) => isFailing)) continue;
      const refusals = things.map(({ ms, microtasks }) => ({ tries: [{ ms, microtasks }] }));
      const refresh = workFor({ ...things[0], ms: choose([0, 10]) }, 0);
      await replay({ requests: [...refusals, { at: event }], refreshes: [refresh] });
    }
  });
});
