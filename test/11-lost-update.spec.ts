import { beforeEach, describe, expect, jest, test } from '@jest/globals';
import { nameOf, workFor } from './scenarios/fake-work';
import {
  expectNo,
  expectOwnOutcomes,
  expectQueueContractKept,
  type Plan,
  runTasks,
  startOf,
} from './scenarios/lost-update';
import {
  expectAttempts,
  expectOwnWrite,
  expectPromptEnd,
  FakeStore,
  whyRetryFailed,
} from './scenarios/lost-update-store';
import { expectLeftUnchanged, oddErrors, oddFailures, oddValues } from './scenarios/odd-values';
import { expectNestedCallAfresh } from './scenarios/repeated-calls';
import {
  allLists,
  callingLine,
  expectFailure,
  expectNothingLeft,
  expectRefusal,
  expectThat,
  ifItFails,
  loadAnswer,
  nextStatement,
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
  type Where,
} from './support';

const kata = loadAnswer<typeof import('katas/11-lost-update/lost-update')>();
const diskError = new Error('disk full');

/** Tasks resolve with their names: A, B, C... */
const queueUp = (...plans: Plan[]) => runTasks(new kata.KeyedQueue(), plans);
const ada = (ms: number, more?: Partial<Plan>): Plan => ({ key: 'ada', ms, ...more });
const ben = (ms: number, more?: Partial<Plan>): Plan => ({ key: 'ben', ms, ...more });
const cy = (ms: number, more?: Partial<Plan>): Plan => ({ key: 'cy', ms, ...more });

/** Makes deposits of 50, all but the first when `defer` calls back, and gives the balance. */
async function deposit(
  title: string,
  { count = 2, key = 'ada', ms = 10, defer = (callback: () => void) => callback() },
) {
  const timeline = new Timeline(title);
  const queue = new kata.KeyedQueue();
  let balance = 0;
  let intake: Where | undefined;
  let calling: Where | undefined;
  const one = (name: string) => {
    intake = nextStatement('Your code took that task in here:');
    return queue.run(key, async () => {
      calling = callingLine();
      const seen = await timeline.work(`${name} reads`, ms, () => balance);
      await timeline.work(`${name} writes ${seen + 50}`, ms, () => (balance = seen + 50));
    });
  };
  const deferred = (name: string) => new Promise((resolve) => defer(() => resolve(one(name))));
  const all = () => range(count).map((index) => (index === 0 ? one : deferred)(nameOf(index)));

  resultOf(await play(() => Promise.all(all()), { label: '' }));
  return { balance, where: startOf({ intake, calling }) };
}

const add50 = (balance: number) => balance + 50;
const add1 = (balance: number) => balance + 1;
const update = <T>(store: FakeStore<T>, change: (value: T) => T, maxAttempts: number) =>
  play(() => kata.updateWithRetry(store, store.key, change, maxAttempts));

beforeEach(() => {
  jest.useFakeTimers(virtualClock);
});

describe('step 1, the two cures', () => {
  describe('queue', () => {
    // The specs that use `expect` are plain Jest, to copy into your own projects.
    test("resolves with the task's value", async () => {
      const task = jest.fn(() => new Promise((resolve) => setTimeout(resolve, 10, 'A')));

      // Not awaited yet: nothing can end until the test moves the clock.
      const result = new kata.KeyedQueue().run('ada', task);
      await jest.advanceTimersByTimeAsync(100);

      expect(task).toHaveBeenCalledTimes(1);
      expect(await result).toBe('A');
    });

    test('★ counts every deposit, however many come together', async () => {
      const two = await deposit('two deposits of 50', {});
      expectThat(
        two.balance,
        "That is the balance. B read it before A had written. Is the key marked as busy from the call to run until A's promise settles, and does B wait for that? Putting B off by a microtask or nextTick cures nothing.",
        two.where,
      ).toBe(100);

      for (const size of [
        { count: 3, key: 'ben', ms: 40 },
        { count: 4, key: 'cy', ms: 3 },
      ]) {
        const { balance, where } = await deposit(`${size.count} deposits of 50`, size);
        expectThat(
          balance,
          'That is the balance. One deposit read it before another had written. Does each task wait for the one before it, or all for the first?',
          where,
        ).toBe(size.count * 50);
      }
    });

    test("runs one key's tasks one at a time, in the order of the calls", async () => {
      const work = jest.fn(
        (name: string) => new Promise((resolve) => setTimeout(resolve, 10, name)),
      );
      const queue = new kata.KeyedQueue();

      const results = Promise.all(
        ['A', 'B', 'C'].map((name) => queue.run('ada', () => work(name))),
      );

      await jest.advanceTimersByTimeAsync(15);
      expect(work.mock.calls.flat()).toEqual(['A', 'B']);

      await jest.advanceTimersByTimeAsync(100);
      expect(await results).toEqual(['A', 'B', 'C']);
    });

    ifItFails(
      "resolves with the task's value",
      'One task was given to an idle queue. A task is a function: its work starts when you call it, with ().',
      "The task gave 'A' after 10 ms. Does run return what the task resolves with?",
    );
    ifItFails(
      "runs one key's tasks one at a time, in the order of the calls",
      'Three tasks of 10 ms had one key, and those had started after 15 ms. Does each wait for the one before it? Do you take the next from the front of the line?',
      'Each caller gets the value of its own task.',
    );

    test('keeps deposits apart, whichever microtask API the second comes by', async () => {
      const ways: Record<string, (callback: () => void) => void> = {
        queueMicrotask: (callback) => queueMicrotask(callback),
        'process.nextTick': (callback) => process.nextTick(callback),
        'Promise.then': (callback) => void Promise.resolve().then(callback),
      };
      for (const [name, defer] of Object.entries(ways)) {
        const { balance, where } = await deposit(`two deposits of 50, B put off by ${name}`, {
          defer,
        });
        expectThat(
          balance,
          "That is the balance. Every microtask runs long before A's read ends. Is the key held until A's promise settles?",
          where,
        ).toBe(100);
      }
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
  });

  describe('retry', () => {
    test('writes the changed value, and resolves with it', async () => {
      const after10Ms = <T>(value: T) =>
        new Promise<T>((resolve) => setTimeout(resolve, 10, value));
      const store = {
        read: jest.fn(() => after10Ms({ value: 20, version: 7 })),
        writeIfVersion: jest.fn(() => after10Ms(true)),
      };

      const result = kata.updateWithRetry(store, 'ada', (balance) => balance + 50, 3);
      await jest.advanceTimersByTimeAsync(1000);

      expect(store.read.mock.calls).toEqual([['ada']]);
      expect(store.writeIfVersion.mock.calls).toEqual([['ada', 70, 7]]);
      expect(await result).toBe(70);
    });

    ifItFails(
      'writes the changed value, and resolves with it',
      "Those are the calls of store.read. The first write is accepted, so one read of 'ada' is enough.",
      'Those are the calls of store.writeIfVersion. The read gave 20 at version 7, and change adds 50. Is the read awaited, and the version passed just as it was read?',
      'Return the value that you wrote.',
    );

    test("★ keeps another server's deposits as well as its own", async () => {
      for (const [key, balance, rivals] of [
        ['ada', 0, 1],
        ['ben', 5, 2],
        ['cy', 20, 4],
      ] as const) {
        const store = new FakeStore<number>(balance, { key, rival: add50, rivals });

        const call = await update(store, store.watch(add50), rivals + 4);

        const cause = `Another server deposited 50 just after ${rivals === 1 ? 'your first read' : `each of your first ${rivals} reads`}. ${whyRetryFailed(store)}`;
        const hasGivenUp = (call.reason as Error | undefined)?.name === 'ConflictError';
        const where = store.writes.length <= rivals ? store.repetition : store.where;
        rule(!hasGivenUp, `The call gave up with a ConflictError. ${cause}`, where);
        resultOf(call, cause);
        expectThat(store.value, `That is the stored balance. ${cause}`, store.where).toBe(
          balance + (rivals + 1) * 50,
        );
      }
    });
  });
});

describe('step 2, failures', () => {
  describe('queue', () => {
    test('fails only the caller whose task failed, and carries on', async () => {
      const failing = ada(10, { fails: diskError });
      const cause =
        'A failure goes to its own caller. The next task needs a promise that resolves either way.';

      expectOwnOutcomes(await queueUp(failing, ada(10)), cause);
      expectOwnOutcomes(await queueUp(ada(10), failing, ada(10)), cause);
    });

    test('treats a task that throws like one that rejects', async () => {
      const throwing = ada(0, { throws: diskError });
      const cause =
        'One task threw before it returned a promise. That fails its own caller, and no other.';

      expectOwnOutcomes(await queueUp(throwing, ada(10)), cause);
      expectOwnOutcomes(await queueUp(ada(10), throwing, ada(10)), cause);
    });
  });

  describe('retry', () => {
    test('gives up with a ConflictError after maxAttempts refusals', async () => {
      const store = new FakeStore(0, { rival: add1, rivals: 10 });

      const call = await update(store, add50, 2);

      expectRefusal(call, 'ConflictError', 'Both attempts were refused, and the caller must know.');
      expectThat(
        store.steps.join(' '),
        'maxAttempts was 2, and it includes the first.',
        store.repetition,
      ).toBe('read write read write');
    });

    test('passes on a failure of the store, and does not try again', async () => {
      const failures = [
        ...[1, 2, 3].map((step) => ({ step, reason: diskError })),
        ...[0, 1].map((step) => ({ step, reason: new kata.ConflictError('from a replica') })),
        ...[2, 3].flatMap((step) =>
          [true, false].map((isThrown) => ({ step, reason: diskError, isThrown })),
        ),
      ];
      for (const failure of failures) {
        const store = new FakeStore(0, { rival: add1, rivals: 1, failure });

        // A step of the second attempt fails with attempts to spare, or in the very last.
        const call = await update(store, add50, 'isThrown' in failure ? 2 : 5);

        const cause = 'Only false means "try again". A write that fails may have been saved.';
        rule(
          store.steps.length <= failure.step + 1,
          `The store was used after it had failed. ${cause}`,
          store.where,
        );
        expectFailure(call, failure.reason, cause);
        expectPromptEnd(store, call);
      }

      const only = new FakeStore(0, { failure: { step: 1, reason: diskError } });
      expectFailure(
        await update(only, add50, 1),
        diskError,
        'The only write failed, which is no refusal.',
      );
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

          // With `undefined`, it throws in the very last attempt.
          const call = await update(store, refuse, reason ? 3 : rivals + 1);

          const cause = `change threw in attempt ${rivals + 1}. Only a refused write means "try again".`;
          expectFailure(call, reason, cause);
          expectThat(store.steps.slice(2 * rivals), cause, store.where).toEqual(['read']);
          expectPromptEnd(store, call);
        }
      }
    });
  });
});

describe('step 3, fine print', () => {
  describe('queue', () => {
    test('makes a latecomer wait for a task that had to wait itself', async () => {
      const run = await queueUp(ada(10), ada(30), ada(10, { at: 20 }));

      expectOwnOutcomes(run, 'Each caller gets the value of its own task.');
      expectNo(run.overlap, 'When A ended, did you forget the key, though B still needed it?');
    });

    test('forgets a key, and leaves nothing running, when its last task has ended', async () => {
      const causes = new Map<Partial<Plan>, string>([
        [
          {},
          'It counts keys, not tasks. Is a key removed when its own last task ends, and no sooner? If you compare promises, is yours the very one that you stored?',
        ],
        [{ fails: diskError }, 'Is a key removed also when its last task rejects?'],
        [
          { ms: 0, throws: diskError },
          'Is a key removed also when its last task throws at once, whether or not it had to wait?',
        ],
      ]);
      for (const [ending, cause] of causes) {
        // One such task is last in its line, and the other is alone.
        const run = await queueUp(ada(10), ada(10, ending), ben(30, ending));

        expectOwnOutcomes(run, 'Each caller gets the outcome of its own task.');
        expectNo(run.wrongSize, cause);
        expectNothingLeft(run.played);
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
      const run = await queueUp(...keys.map((key) => ({ key, ms: 10, microtasks: 0 })));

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

      const same = [0, 0, 15, 60].map((at) => ada(10, { at, isSameFunction: true }));
      expectQueueContractKept(await queueUp(...same));

      await expectNestedCallAfresh('the task', (onCalled) => {
        const nesting = () => Promise.resolve(onCalled());
        return () => queue.run('ben', nesting);
      });
    });

    test('tells tasks apart that return the same promise', async () => {
      const same = { gives: 'same', isSamePromise: true };
      const later = [ada(10), ada(10, { at: 15 }), ben(0, { ...same, at: 40 })];

      expectQueueContractKept(await queueUp(ada(10, same), ben(10, same)));
      expectQueueContractKept(await queueUp(ada(10, same), ben(10, same), ada(10, same), ...later));
    });

    test('shares nothing between queues', async () => {
      const [outer, inner] = [new kata.KeyedQueue(), new kata.KeyedQueue()];
      const task = () => inner.run('ada', () => sleep(10).then(() => [outer.size, inner.size]));

      const call = await play(() => outer.run('ada', task), {
        ifStuck: () => ({
          message:
            "The call never settles. One queue's task used the same key on another. Is your state static, or global?",
          where: 'shared state',
        }),
      });

      expectThat(
        resultOf(call),
        'Those are the sizes of two queues with one busy key each. Does each count just its own?',
        'shared state',
      ).toEqual([1, 1]);

      const timeline = new Timeline("two queues, each with two tasks for 'ada'");
      const line = (queue: typeof outer, name: string, ms: number) =>
        range(2).map(() => queue.run('ada', () => timeline.work(name, ms, () => timeline.now())));
      const cause = 'Each queue has lines of its own. Is your state static, or global?';

      const both = await play(
        () => Promise.all([...line(outer, 'slow', 30), ...line(inner, 'quick', 10)]),
        { ifStuck: cause },
      );

      expectThat(
        resultOf(both, cause),
        `Those are the times that they ended. ${cause}`,
        'shared state',
      ).toEqual([30, 60, 10, 20]);
    });

    test('keeps the contract for every mix of keys, arrivals and failures', async () => {
      const endings = [
        ...[...oddValues, new kata.ConflictError('name taken')].map((gives) => ada(0, { gives })),
        ...[...oddFailures, new kata.ConflictError('name taken')].map((fails) => ada(0, { fails })),
      ];
      expectQueueContractKept(await queueUp(...endings, ada(0, { microtasks: 1 }), ada(0)));
      await expectLeftUnchanged((error) =>
        queueUp(ada(0, { gives: error }), ada(0, { fails: error })),
      );
      // A promise that is resolved with this failure never settles.
      expectQueueContractKept(await queueUp(ada(0, { fails: { then() {} } }), ada(0)));
      const [first, later] = [ada(0, { throws: undefined }), ada(0, { throws: 0 })];
      expectQueueContractKept(await queueUp(first, later, ben(0, { fails: undefined })));

      const kinds = [ada(10), ada(0), ada(10, { fails: diskError }), ben(20)];
      // Which key comes first makes no difference.
      for (const plans of allLists(kinds, 2).filter(([first]) => first.key === 'ada')) {
        // Arrivals in the turn in which a task starts or ends are left to the next two specs.
        expectQueueContractKept(await queueUp(...plans, ada(10, { at: 15 }), ada(0, { at: 40 })));
      }

      const anHour = 3_600_000;
      expectQueueContractKept(await queueUp(ada(anHour), ada(10), ada(10, { at: anHour - 1 })));
      const keys = ['', '__proto__', ...range(15).map((index) => `member ${index}`)];
      expectQueueContractKept(
        await queueUp(...keys.map((key) => ({ key, ms: 10, microtasks: 0 }))),
      );
      const many = range(9).map((index) => (index % 3 ? ada : ben)(10, { at: index * 5 }));
      expectQueueContractKept(await queueUp(...many));
      expectQueueContractKept(await queueUp(...range(20).map(() => ada(0))));
      // Several keys come free in one turn, each with a task waiting.
      const together = ['ada', 'ben', 'cy'].map((key) => ({ key, ms: 10, microtasks: 0 }));
      expectQueueContractKept(await queueUp(...together, ...together));
      const [throwing, failing] = [ada(0, { throws: diskError }), ada(10, { fails: diskError })];
      expectQueueContractKept(await queueUp(failing, throwing, throwing, failing, ada(10)));
      // A task throws at once: first in line, last or alone. Then its key is used again.
      for (const line of [[throwing, ada(10)], [ada(10), throwing], [throwing]]) {
        expectQueueContractKept(await queueUp(...line, ada(10, { at: 20 })));
      }
    });

    test('keeps the contract in whichever microtask a task arrives', async () => {
      const moments = ['inside A' as const, ...range(10).map((n) => ({ microtasksAfterA: n }))];
      for (const at of moments) {
        expectQueueContractKept(await queueUp(ada(10), ada(10, { at }), ada(10, { at: 15 })));
      }
      // A key may be let go by another path when its last task has failed, or has had to wait.
      const [done, failed] = [{ microtasks: 0 }, { microtasks: 0, fails: diskError }];
      const lines = [ada(20, failed), ben(10, done), ben(10, done), cy(10, done), cy(10, failed)];
      for (const microtasks of [1, 2, 3, 4, 5]) {
        const at = { ms: 20, microtasks };
        const newcomers = [ada, ben, cy].map((member) => member(10, { ...done, at }));
        expectQueueContractKept(await queueUp(...lines, ...newcomers));
      }
      for (const at of ['inside A', 'inside B', { microtasksAfterA: 9 }] as const) {
        expectQueueContractKept(await queueUp(ada(10), ada(10), ada(10, { at })));
      }
      // Two tasks both call run, for each other's keys, and one of them then throws.
      const [inA, inB] = [{ at: 'inside A' }, { at: 'inside B' }] as const;
      const nested = [ben(10, inA), ada(10, inA), ada(10, inB), ben(10, inB)];
      expectQueueContractKept(await queueUp(ada(0, { throws: diskError }), ben(10), ...nested));
    });

    test('keeps the contract when tasks end in one turn, a few microtasks apart', async () => {
      // Tasks with one key never end together, so the small cases need only one.
      for (const { things, event, choose } of [
        ...schedules({ things: [1, 1], hasEvent: true, seeded: 0 }),
        ...schedules({ things: [3, 4], hasEvent: true, seeded: 10 }),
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
    test('writes and returns any value, falsy ones too', async () => {
      const values = ['draft', ...oddValues, { old: 1 }, { new: 2 }];
      for (const index of range(values.length - 1)) {
        const [before, after] = values.slice(index);
        const store = new FakeStore(before, { key: '', ms: 0 });

        const call = await update(store, (seen) => (Object.is(seen, before) ? after : 'wrong'), 2);

        const cause = `The value changed from ${show(before)} to ${show(after)}. Do you test a value for truth, or look inside it?`;
        rule(
          Object.is(resultOf(call, cause), after) && Object.is(store.value, after),
          () => `It stored ${show(store.value)}, and resolved with ${show(call.value)}. ${cause}`,
        );
      }
    });

    test('passes on any failure as it is, and never throws at once', async () => {
      const cause =
        'Whatever a failure looks like, it goes to the caller, and nothing is tried again.';
      for (const reason of oddFailures) {
        for (const step of [0, 1]) {
          const store = new FakeStore(0, { ms: 0, failure: { step, reason } });
          expectFailure(await update(store, add50, 2), reason, cause);
        }
      }
      for (const reason of oddErrors) {
        const fail = () => {
          throw reason;
        };
        expectFailure(await update(new FakeStore<number>(0, { ms: 0 }), fail, 2), reason, cause);
      }

      const store = new FakeStore(0, { failure: { step: 0, reason: diskError, isThrown: true } });
      let promise: Promise<number> | undefined;
      const call = await play(() => (promise = kata.updateWithRetry(store, 'ada', add50, 2)));
      expectFailure(call, diskError, cause);
      rule(
        promise !== undefined,
        'store.read threw, and so did updateWithRetry. It should return a promise that rejects.',
        store.where,
      );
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
        call,
      ).toEqual(['read', 'write']);

      const refusing = new FakeStore(account, { refusals: 2 });
      const scene = 'change returned its argument each time, and two writes were refused.';
      resultOf(await update(refusing, (seen) => seen, 3), scene);
      expectAttempts(refusing, 3, scene);
    });

    test('makes a whole new attempt, even if the next read gives the same', async () => {
      for (const plan of [{ rival: (same: number) => same, rivals: 2 }, { refusals: 2 }]) {
        const store = new FakeStore<number>(0, plan);
        let changes = 0;

        const call = await update(
          store,
          store.watch(() => ++changes),
          2 ** 40,
        );

        const scene =
          'Two writes were refused, though the value stayed 0. change gives 1, then 2, then 3.';
        resultOf(call, scene);
        expectAttempts(store, 3, scene);
        expectThat(
          [call.value, store.value],
          `Those are the result and the stored value. ${scene} Is it called once in each attempt?`,
          store.where,
        ).toEqual([3, 3]);
      }
    });

    test('loses nothing when several updates run at once', async () => {
      for (const count of [2, 4]) {
        const store = new FakeStore(0);
        const deposit = () => kata.updateWithRetry(store, 'ada', add50, count);

        const call = await play(() => Promise.all(range(count).map(deposit)));

        const cause = `${count} deposits of 50 had ${count} attempts each. Do calls share any state?`;
        const balances = range(count).map((index) => (index + 1) * 50);
        expectThat(new Set(resultOf(call, cause)), cause, 'shared state').toEqual(
          new Set(balances),
        );
        const reads = store.steps.length - store.writes.length;
        rule(
          reads === store.writes.length,
          `The store saw ${reads} reads and ${store.writes.length} writes. An attempt has one of each. ${cause}`,
          store.where,
        );
      }
    });

    test('waits for a slow store, but not for another update', async () => {
      const anHour = 3_600_000;
      const store = new FakeStore(0, { firstReadMs: anHour });
      const deposit = () => kata.updateWithRetry(store, 'ada', add50, 2).then(() => jest.now());
      let intake: Where | undefined;
      const both = () => {
        const first = deposit();
        intake = nextStatement('The second update began here:');
        return Promise.all([first, deposit()]);
      };

      const ends = resultOf(await play(both), 'The first read took an hour, which is no failure.');

      rule(
        Math.min(...ends) < anHour,
        "One update's read took an hour, and the other update waited for it. Do they share a queue or a lock? The version check needs none.",
        intake,
      );
    });

    test('keeps updates of different keys apart, each with its own count', async () => {
      const stores = ['ada', 'ben'].map(
        (key) => new FakeStore<number>(0, { key, rival: add1, rivals: 2 }),
      );
      const both = () =>
        Promise.allSettled([
          kata.updateWithRetry(stores[0], 'ada', add50, 3),
          kata.updateWithRetry(stores[1], 'ben', (balance) => -balance, 2),
        ]);

      const [first] = resultOf(await play(both));

      const cause =
        'Two updates, with 3 attempts and with 2, were each refused twice. Do calls share any state?';
      expectThat(first, `That is the first. ${cause}`, 'shared state').toEqual({
        status: 'fulfilled',
        value: 52,
      });
      expectThat(
        stores.map(({ writes }) => writes.length),
        `Those are their numbers of writes. ${cause}`,
        'shared state',
      ).toEqual([3, 2]);
    });

    test('starts afresh in each call, however the last one ended', async () => {
      const store = new FakeStore(0, { key: ' Ada ', rival: add1, rivals: 3 });
      const cause =
        'One call followed another, with the same arguments. Is anything kept between calls?';

      expectRefusal(await update(store, add50, 2), 'ConflictError', 'Both attempts were refused.');
      expectThat(resultOf(await update(store, add50, 2), cause), cause, 'shared state').toBe(53);
      expectThat(resultOf(await update(store, add50, 2), cause), cause, 'shared state').toBe(103);
      expectThat(
        store.steps.length,
        `That is how many reads and writes five attempts took. ${cause}`,
        'shared state',
      ).toBe(10);

      await expectNestedCallAfresh('store.read', (onCalled) => {
        const read = () => Promise.resolve({ value: onCalled(), version: 1 });
        const nesting = { read, writeIfVersion: () => Promise.resolve(true) };
        return () => kata.updateWithRetry(nesting, 'ada', add50, 1);
      });
    });

    test('keeps the contract for every number of refusals and attempts', async () => {
      for (const maxAttempts of [1, 3, 20]) {
        for (const rivals of maxAttempts > 3 ? [maxAttempts] : range(maxAttempts + 1)) {
          const ms = maxAttempts > 3 ? 0 : 10;
          const store = new FakeStore(0, { rival: add1, rivals, ms });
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
          if (rivals < maxAttempts) expectPromptEnd(store, call);
          else expectNothingLeft(call);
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
});
