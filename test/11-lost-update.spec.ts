import { beforeEach, describe, jest, test } from '@jest/globals';
import { nameOf, workFor } from './scenarios/fake-work';
import {
  expectNo,
  expectOwnOutcomes,
  expectQueueContractKept,
  type Plan,
  runTasks,
} from './scenarios/lost-update';
import {
  expectAttempts,
  expectOwnWrite,
  FakeStore,
  whyRetryFailed,
} from './scenarios/lost-update-store';
import {
  allLists,
  expectFailure,
  expectNothingLeft,
  expectRefusal,
  expectThat,
  falsyValues,
  loadAnswer,
  observe,
  type Outcome,
  play,
  range,
  resultOf,
  rule,
  schedules,
  show,
  sleep,
  Timeline,
  timersFired,
  virtualClock,
} from './support';

const kata = loadAnswer<typeof import('katas/11-lost-update/lost-update')>();
const diskError = new Error('disk full');

beforeEach(() => {
  jest.useFakeTimers(virtualClock);
});

describe('queue', () => {
  /** Tasks resolve with their names: A, B, C... */
  const queueUp = (...plans: Plan[]) => runTasks(new kata.KeyedQueue(), plans);
  const ada = (ms: number, more?: Partial<Plan>): Plan => ({ key: 'ada', ms, ...more });
  const ben = (ms: number, more?: Partial<Plan>): Plan => ({ key: 'ben', ms, ...more });

  /** Makes deposits of 50, all but the first when `defer` calls back, and gives the balance. */
  async function deposit(
    title: string,
    { count = 2, key = 'ada', ms = 10, defer = (callback: () => void) => callback() },
  ) {
    const timeline = new Timeline(title);
    const queue = new kata.KeyedQueue();
    let balance = 0;
    const one = (name: string) =>
      queue.run(key, async () => {
        const seen = await timeline.work(`${name} reads`, ms, () => balance);
        await timeline.work(`${name} writes ${seen + 50}`, ms, () => (balance = seen + 50));
      });
    const deferred = (name: string) => new Promise((resolve) => defer(() => resolve(one(name))));
    const all = () => range(count).map((index) => (index === 0 ? one : deferred)(nameOf(index)));

    resultOf(await play(() => Promise.all(all()), { label: '' }));
    return balance;
  }

  test("resolves with the task's value", async () => {
    expectOwnOutcomes(await queueUp(ada(10)), 'Is the task called, and its value returned?');
  });

  test('★ counts every deposit, however many come together', async () => {
    expectThat(
      await deposit('two deposits of 50', {}),
      "That is the balance. B read it before A had written. Is the key marked as busy from the call to run until A's promise settles, and does B wait for that? Putting B off by a microtask or nextTick cures nothing.",
    ).toBe(100);

    for (const size of [
      { count: 3, key: 'ben', ms: 40 },
      { count: 5, key: 'cy', ms: 3 },
    ]) {
      expectThat(
        await deposit(`${size.count} deposits of 50`, size),
        'That is the balance. One deposit read it before another had written. Does each task wait for the one before it, or all for the first?',
      ).toBe(size.count * 50);
    }
  });

  test('keeps deposits apart, whichever microtask API the second comes by', async () => {
    const ways: Record<string, (callback: () => void) => void> = {
      queueMicrotask: (callback) => queueMicrotask(callback),
      'process.nextTick': (callback) => process.nextTick(callback),
      'Promise.then': (callback) => void Promise.resolve().then(callback),
    };
    for (const [name, defer] of Object.entries(ways)) {
      expectThat(
        await deposit(`two deposits of 50, B put off by ${name}`, { defer }),
        "That is the balance. Every microtask runs long before A's read ends. Is the key held until A's promise settles?",
      ).toBe(100);
    }
  });

  test("runs one key's tasks one at a time, in the order of the calls", async () => {
    const run = await queueUp(ada(30), ada(20), ada(10));

    expectOwnOutcomes(run, 'Each caller gets the value of its own task.');
    expectNo(run.overlap, 'Does each task wait for the one before it, or all for the first?');
    expectNo(run.overtaking, 'Do you take the next task from the front of the line?');
  });

  test('starts a task as soon as its own key is free', async () => {
    const run = await queueUp(ada(30), ben(10), ben(10));

    expectOwnOutcomes(run, 'Each caller gets the value of its own task.');
    expectNo(
      run.idling,
      timersFired().count > 0
        ? 'Does it wait for a timer or setImmediate? Those end in a later turn.'
        : 'Does it wait for a task with another key? Each key needs a line of its own.',
    );
  });

  test('fails only the caller whose task failed, and carries on', async () => {
    for (const failing of [ada(10, { fails: diskError }), ada(0, { throws: diskError })]) {
      const cause =
        'A failure goes to its own caller. The next task needs a promise that resolves either way.';
      expectOwnOutcomes(await queueUp(failing, ada(10)), cause);
      expectOwnOutcomes(await queueUp(ada(10), failing, ada(10)), cause);
    }
  });

  test('makes a latecomer wait for a task that had to wait itself', async () => {
    const run = await queueUp(ada(10), ada(30), ada(10, { at: 20 }));

    expectOwnOutcomes(run, 'Each caller gets the value of its own task.');
    expectNo(run.overlap, 'When A ended, did you forget the key, though B still needed it?');
  });

  test('forgets a key when its last task has ended', async () => {
    const causes = new Map<Plan, string>([
      [
        ben(30),
        'It counts keys, not tasks. Is a key removed when its own last task ends, and no sooner? If you compare promises, is yours the very one that you stored?',
      ],
      [ben(30, { fails: diskError }), 'Is a key removed also when its last task rejects?'],
      [ben(0, { throws: diskError }), 'Is a key removed also when its last task throws at once?'],
    ]);
    for (const [last, cause] of causes) {
      const run = await queueUp(ada(10), ada(10), last);

      expectOwnOutcomes(run, 'Each caller gets the outcome of its own task.');
      expectNo(run.wrongSize, cause);
    }
  });

  test('takes any string as a key', async () => {
    for (const key of ['', 'constructor', '__proto__']) {
      const run = await queueUp({ key, ms: 10 }, { key, ms: 10 });

      const cause = `The key was ${show(key)}. A Map takes any key. A plain object inherits some.`;
      expectOwnOutcomes(run, cause);
      expectNo(run.overlap, cause);
    }
  });

  test('keeps keys apart that only look alike', async () => {
    // The last two are both an é: one character, and an e followed by an accent.
    const keys = ['ada', 'Ada', 'ada ', 'ada:1', '1', '01', '\u00e9', 'e\u0301'];
    const run = await queueUp(...keys.map((key) => ({ key, ms: 10 })));

    expectOwnOutcomes(run, 'Each caller gets the value of its own task.');
    expectNo(run.idling, 'Do you use the key just as it was given?');
  });

  test('runs the same function again each time that it is given', async () => {
    const queue = new kata.KeyedQueue();
    let calls = 0;
    const task = () => {
      const number = ++calls;
      return sleep(10).then(() => number);
    };
    const cause = 'One function was given each time. Do you tell tasks apart by their function?';
    const runFor = async (...keys: string[]) => {
      const all = () => Promise.all(keys.map((key) => queue.run(key, task)));
      return resultOf(await play(all, { ifStuck: cause }), cause);
    };

    expectThat(await runFor('ada', 'ada', 'ada'), cause).toEqual([1, 2, 3]);
    expectThat(new Set(await runFor('ada', 'ben')), cause).toEqual(new Set([4, 5]));
  });

  test('shares nothing between queues', async () => {
    const [outer, inner] = [new kata.KeyedQueue(), new kata.KeyedQueue()];
    const task = () => inner.run('ada', () => sleep(10).then(() => [outer.size, inner.size]));

    const call = await play(() => outer.run('ada', task), {
      ifStuck: "One queue's task used the same key on another. Is your state static, or global?",
    });

    expectThat(
      resultOf(call),
      'Those are the sizes of two queues with one busy key each. Does each count just its own?',
    ).toEqual([1, 1]);
  });

  test('keeps the contract for every mix of keys, arrivals and failures', async () => {
    for (const value of [...falsyValues, diskError, new kata.ConflictError('name taken'), [[]]]) {
      expectQueueContractKept(await queueUp(ada(10, { fails: value }), ada(0, { gives: value })));
    }

    const kinds = [ada(10), ada(0), ada(10, { fails: diskError }), ben(20)];
    for (const plans of allLists(kinds, 2)) {
      // Arrivals in the turn in which a task starts or ends are left to the next two specs.
      expectQueueContractKept(await queueUp(...plans, ada(10, { at: 15 }), ada(0, { at: 40 })));
    }

    const anHour = 3_600_000;
    expectQueueContractKept(await queueUp(ada(anHour), ada(10), ada(10, { at: anHour - 1 })));
    expectQueueContractKept(await queueUp(...range(20).map(() => ada(0, { microtasks: 1 }))));
    const keys = ['', '__proto__', ...range(18).map((index) => `member ${index}`)];
    expectQueueContractKept(await queueUp(...keys.map((key) => ({ key, ms: 10, microtasks: 0 }))));
    const many = range(12).map((index) => (index % 3 ? ada : ben)(10, { at: index * 5 }));
    expectQueueContractKept(await queueUp(...many));
  });

  test('keeps the contract in whichever microtask a task arrives', async () => {
    const moments = ['inside A' as const, ...range(10).map((n) => ({ microtasksAfterA: n }))];
    for (const at of moments) {
      expectQueueContractKept(await queueUp(ada(10), ada(10, { at }), ada(10, { at: 15 })));
    }
    for (const at of ['inside A', 'inside B', { microtasksAfterA: 9 }] as const) {
      expectQueueContractKept(await queueUp(ada(10), ada(10), ada(10, { at })));
    }
  });

  test('keeps the contract when tasks end in one turn, a few microtasks apart', async () => {
    // Tasks with one key never end together, so the small cases need only one.
    for (const { things, event, choose } of [
      ...schedules({ things: [1, 1], hasEvent: true, seeded: 0 }),
      ...schedules({ things: [3, 4], hasEvent: true, seeded: 14 }),
    ]) {
      const plans = things.map((thing, index) => ({
        ...workFor(thing, index),
        key: index === 0 ? 'ada' : choose(['ben', 'ada']),
      }));
      // One task waits behind the last of them, and a newcomer arrives as they end.
      const waiter = { key: plans[plans.length - 1].key, ms: 10, microtasks: 0 };
      const newcomer = { ...waiter, key: choose(['ada', 'ben']), at: event };
      expectQueueContractKept(await queueUp(...plans, waiter, newcomer));
    }
  });
});

describe('retry', () => {
  const add50 = (balance: number) => balance + 50;
  const add1 = (balance: number) => balance + 1;
  const update = <T>(store: FakeStore<T>, change: (value: T) => T, maxAttempts: number) =>
    play(() => kata.updateWithRetry(store, store.key, change, maxAttempts));

  test('writes the changed value, and resolves with it', async () => {
    const store = new FakeStore(20);

    const call = await update(store, add50, 3);

    const cause = 'Pass the version just as you read it, and stop once a write is accepted.';
    expectThat(resultOf(call, cause), 'Return the value that you wrote.').toBe(70);
    expectThat(store.value, `That is the stored balance. ${cause}`).toBe(70);
    expectAttempts(store, 1, 'Nobody else wrote, so the first write is accepted.');
  });

  test("★ keeps another server's deposits as well as its own", async () => {
    for (const [key, balance, rivals] of [
      ['ada', 0, 1],
      ['ben', 5, 2],
      ['cy', 20, 4],
    ] as const) {
      const store = new FakeStore<number>(balance, { key, rival: add50, rivals });

      const call = await update(store, add50, rivals + 4);

      const cause = `Another server deposited 50 just after ${rivals === 1 ? 'your first read' : `each of your first ${rivals} reads`}. ${whyRetryFailed(store)}`;
      resultOf(call, cause);
      expectThat(store.value, `That is the stored balance. ${cause}`).toBe(
        balance + (rivals + 1) * 50,
      );
    }
  });

  test('gives up with a ConflictError after maxAttempts refusals', async () => {
    const store = new FakeStore(0, { rival: add1, rivals: 10 });

    const call = await update(store, add50, 2);

    expectRefusal(call, 'ConflictError', 'Both attempts were refused, and the caller must know.');
    expectThat(store.steps.join(' '), 'maxAttempts was 2, and it includes the first.').toBe(
      'read write read write',
    );
  });

  test('passes on a failure of the store, and does not try again', async () => {
    const reasons = [diskError, undefined, new kata.ConflictError('from a replica')];
    for (const step of range(4)) {
      // The second attempt's steps need only one kind of failure.
      for (const reason of step < 2 ? reasons : [diskError]) {
        const store = new FakeStore(0, { rival: add1, rivals: 1, failure: { step, reason } });

        const call = await update(store, add50, 5);

        const cause = 'Only false means "try again". A write that fails may have been saved.';
        expectFailure(call, reason, cause);
        rule(store.steps.length === step + 1, `The store was used after it had failed. ${cause}`);
        expectNothingLeft(call);
      }
    }
  });

  test('passes on what change throws, and writes nothing', async () => {
    const reasons = [
      new Error('not enough credit'),
      new kata.ConflictError('name taken'),
      undefined,
    ];
    for (const rivals of [0, 1]) {
      for (const reason of reasons) {
        const store = new FakeStore(0, { rival: add1, rivals });
        const refuse = (balance: number) => {
          if (balance === rivals) throw reason;
          return balance + 50;
        };

        const call = await update(store, refuse, 3);

        const cause = `change threw in attempt ${rivals + 1}. Only a refused write means "try again".`;
        expectFailure(call, reason, cause);
        expectThat(store.steps.slice(2 * rivals), cause).toEqual(['read']);
        expectNothingLeft(call);
      }
    }
  });

  test('writes and returns any value, falsy ones too', async () => {
    const values = ['draft', ...falsyValues, 'final'];
    for (const index of range(values.length - 1)) {
      const [before, after] = values.slice(index);
      const store = new FakeStore(before);

      const call = await update(store, (seen) => (Object.is(seen, before) ? after : 'wrong'), 2);

      const cause = `The value changed from ${show(before)} to ${show(after)}. Do you test a value for truth?`;
      expectThat([resultOf(call, cause), store.value], cause).toEqual([after, after]);
    }
  });

  test('writes the very value that change returns, even if nothing changed', async () => {
    const account = { balance: 20 };
    const store = new FakeStore(account);

    const call = await update(store, (seen) => seen, 2);

    rule(
      resultOf(call) === account && store.value === account,
      'change returned the object that it was given, and another was stored or returned. Do you copy it?',
    );
    expectThat(
      store.steps,
      'change returned its argument. Write it all the same: only the write can tell that the value read is still current.',
    ).toEqual(['read', 'write']);
  });

  test('loses nothing when several updates run at once', async () => {
    for (const count of [2, 5]) {
      const store = new FakeStore(0);
      const deposit = () => kata.updateWithRetry(store, 'ada', add50, count);

      const call = await play(() => Promise.all(range(count).map(deposit)));

      const cause = `${count} deposits of 50 had ${count} attempts each. Do calls share any state?`;
      const balances = range(count).map((index) => (index + 1) * 50);
      expectThat(new Set(resultOf(call, cause)), cause).toEqual(new Set(balances));
    }
  });

  test('starts afresh in each call, however the last one ended', async () => {
    const store = new FakeStore(0, { key: ' Ada ', rival: add1, rivals: 3 });
    const cause =
      'One call followed another, with the same arguments. Is anything kept between calls?';

    expectRefusal(await update(store, add50, 2), 'ConflictError', 'Both attempts were refused.');
    expectThat(resultOf(await update(store, add50, 2), cause), cause).toBe(53);
    expectThat(resultOf(await update(store, add50, 2), cause), cause).toBe(103);
    expectAttempts(store, 5, cause);
  });

  test('keeps the contract for every number of refusals and attempts', async () => {
    for (const maxAttempts of [1, 3, 12]) {
      for (const rivals of new Set([0, 1, maxAttempts - 1, maxAttempts])) {
        const store = new FakeStore(0, { rival: add1, rivals });
        let changes = 0;

        const call = await update(store, (balance) => (changes++, add50(balance)), maxAttempts);

        const scene = `(maxAttempts: ${maxAttempts}. Deposits of 1 by another server: ${rivals}.)`;
        const attempts = Math.min(rivals + 1, maxAttempts);
        if (rivals === maxAttempts) expectRefusal(call, 'ConflictError', scene);
        else {
          rule(
            resultOf(call, scene) === rivals + 50 && store.value === rivals + 50,
            `${rivals + 50} should be stored and returned, not ${show(store.value)} and ${show(call.value)}. ${scene}`,
          );
        }
        expectAttempts(store, attempts, scene);
        rule(
          changes === attempts,
          `An attempt calls change once.\nAttempts needed: ${attempts}. Calls to change: ${changes}.\n${scene}`,
        );
        expectNothingLeft(call);
      }
    }
  });

  test('gives each update its own outcome when writes end a few microtasks apart', async () => {
    for (const { things } of schedules({ things: [3, 3], seeded: 6 })) {
      const writes = things.map(({ isFailing, ...moment }, index) =>
        isFailing ? { ...moment, fails: new Error(`write ${index + 1} failed`) } : moment,
      );
      const store = new FakeStore('', { writes });
      const calls: Outcome<string>[] = [];
      // Each update adds its name to the value, so the last letter tells whose write it is.
      const append = (index: number) => {
        const call = kata.updateWithRetry(store, 'ada', (text) => text + nameOf(index), 3);
        calls.push(observe(() => call));
        return call;
      };

      const played = await play(() => Promise.allSettled(range(things.length).map(append)), {
        label: '',
      });

      for (const [index, call] of calls.entries()) expectOwnWrite(store, nameOf(index), call);
      expectNothingLeft(played);
    }
  });
});
