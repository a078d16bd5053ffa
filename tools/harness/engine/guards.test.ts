import { expect, test } from '@jest/globals';
import { judgeFor } from '../../dev/testing/judging';
import { playedSpec, poolThatFirst, rightPool } from '../../dev/testing/pools';

const judge = judgeFor('bounded-pool');
const judgePlayed = judgeFor('bounded-pool', playedSpec);

test.each([
  ['a synchronous loop', 'while (true) {}', 'timeout', /loop does not end.*pool\.ts:2 /],
  [
    'a loop of awaits that catches',
    'for (;;) try { await 0; } catch {}',
    'timeout',
    /loop does not end.*pool\.ts:2 /,
  ],
  [
    'an outer loop',
    'do {\nfor (const n of [1, 2, 3]) n;\n} while (true);',
    'timeout',
    /pool\.ts:2 /,
  ],
  [
    'endless nextTicks',
    'const again = () => process.nextTick(again); again();',
    'timeout',
    /called again without end/,
  ],
  [
    'a growing heap',
    'const all = []; while (true) all.push(Buffer.alloc(1e7, 1));',
    'timeout',
    /loop does not end/,
  ],
  ['a loop round a callback', 'for (;;) [1].map(() => 0);', 'timeout', /loop does not end/],
  [
    'an unhandled rejection',
    'Promise.reject(new Error("lost"));',
    'failed',
    /Unhandled rejection: Error: lost.*pool\.ts:2 /,
  ],
  [
    'a rejection handled late',
    'const late = Promise.reject(1); setTimeout(() => late.catch(() => {}));',
    'failed',
    /Unhandled/,
  ],
  [
    'a throw in a timer',
    'setTimeout(() => { throw new Error("boom"); });',
    'failed',
    /callback threw Error: boom/,
  ],
  [
    'a leaked timeout',
    'setTimeout(() => {}, 60000);',
    'failed',
    /60000 ms timeout is still set.*pool\.ts:2 /,
  ],
  ['a leaked interval', 'setInterval(() => {}, 100).unref();', 'failed', /interval is still set/],
  [
    'an exit that is caught',
    'try { process.exit(0); } catch {}',
    'failed',
    /process\.exit.*pool\.ts:2 /,
  ],
  [
    'an open channel',
    'new MessageChannel().port1.onmessage = () => {};',
    'failed',
    /MessageChannel is still open/,
  ],
  [
    'a thread',
    'new (require("worker_threads").Worker)(__filename);',
    'failed',
    /cannot start a Worker/,
  ],
  [
    'a busy-wait',
    'const end = Date.now() + 5; while (Date.now() < end);',
    'timeout',
    /virtual one/,
  ],
  [
    'what Node 20 lacks',
    'delete Promise.withResolvers; Promise.withResolvers();',
    'failed',
    /withResolvers needs Node 22.*pool\.ts:2 /,
  ],
  ['a thrown error', 'null.length;', 'failed', /TypeError.*pool\.ts:2 2 │ null\.length;/],
  ['a syntax error', 'const = 1;', 'error', /Syntax error.*pool\.ts:2 /],
  [
    'a forbidden import',
    'await import("node:fs").catch(() => {});',
    'error',
    /cannot import 'node:fs'/,
  ],
])('%s is red, and says so', async (_, statements, status, message) => {
  expect(await judge(poolThatFirst(statements))).toMatchObject({
    status,
    message: expect.stringMatching(message),
  });
});

test.each([
  [
    'a promise that never settles',
    'await new Promise(() => {});',
    'failed',
    /^[^.]*never settles.*pool\.ts:2 /,
  ],
  [
    'a poll on a timer',
    'while (true) await new Promise((r) => setTimeout(r, 5));',
    'timeout',
    /^Your code keeps waking.*polling.*pool\.ts:2 /,
  ],
  [
    'a poll on immediates',
    'while (true) await new Promise((r) => setImmediate(r));',
    'timeout',
    /^Your code keeps waking.*polling/,
  ],
])('%s is named first, by a plain spec as by `play`', async (_, statements, status, message) => {
  const wanted = { status, message: expect.stringMatching(message) };

  expect(await judge(poolThatFirst(statements))).toMatchObject(wanted);
  expect(await judgePlayed(poolThatFirst(statements))).toMatchObject(wanted);
});

test('a long sleep that does end is not called endless', async () => {
  const { message } = await judge(poolThatFirst('await new Promise((r) => setTimeout(r, 500));'));

  expect(message).toMatch(/^The task had not been called.*paused here.*pool\.ts:2 /);
});

test.each([
  [
    'busy turns without end',
    'for (;;) { for (let i = 0; i < 1e6; i++); await new Promise((r) => setImmediate(r)); }',
    'timeout',
    /kept busy/,
  ],
  [
    'an error that cannot be read',
    'throw new Proxy({}, { get() { throw 1; }, getPrototypeOf() { throw 2; } });',
    'failed',
    /It failed with/,
  ],
  [
    'a broken rule and a stray rejection',
    'Promise.reject(new Error("lost")); return [];',
    'failed',
    /^Expected.*also rejected.*Error: lost/,
  ],
])('%s is red under `play`, and says so', async (_, statements, status, message) => {
  expect(await judgePlayed(poolThatFirst(statements))).toMatchObject({
    status,
    message: expect.stringMatching(message),
  });
});

test.each([
  ['a loop at import', `while (true);\n${rightPool}`, 'timeout', /loop does not end.*pool\.ts:1 /],
  [
    'a throw at import',
    `throw new Error('early');\n${rightPool}`,
    'error',
    /Loading your file threw Error: early/,
  ],
  ['an empty file', '// nothing\n', 'error', /holds no code/],
  ['a missing file', undefined, 'missing', /is missing/],
  ['a missing export', rightPool.replace('export ', ''), 'failed', /does not export runPool/],
  [
    'a default export',
    rightPool.replace('export ', 'export default '),
    'failed',
    /remove the word "default"/,
  ],
  ['an await at the top', `await 0;\n${rightPool}`, 'error', /outside any function.*pool\.ts:1 /],
  [
    'an interval at the top',
    `setInterval(() => {});\n${rightPool}`,
    'failed',
    /runs code as it loads/,
  ],
  ['UTF-16', [...rightPool].join('\0'), 'error', /not UTF-8/],
  ['a huge file', rightPool + ' '.repeat(200_000), 'error', /too long/],
])('%s fails every spec, and says so', async (_, source, status, message) => {
  const verdict = await judge(source);

  expect(verdict).toMatchObject({ status, message: expect.stringMatching(message) });
  expect(verdict.specs.filter(({ failure }) => failure === undefined)).toEqual([]);
});

test('a flood of output is capped, and what came first still shows', async () => {
  const { specs } = await judge(
    poolThatFirst('console.log("first \\x1b[2J"); for (;;) console.log("more");'),
  );

  expect(specs[0].logs).toHaveLength(21);
  expect(specs[0].logs[0]).toBe('first �[2J');
});

test('a call that the guard cannot stop is ended from outside, and the next answer is judged', async () => {
  const stuck = await judge(
    poolThatFirst('console.log("before"); /^(a+)+$/.test("a".repeat(60) + "b");'),
  );

  expect(stuck).toMatchObject({
    status: 'timeout',
    message: expect.stringMatching(/regular expression/),
  });
  expect(stuck.specs[0].logs).toEqual(['before']);
  expect((await judge(rightPool)).status).toBe('passed');
});

test('running out of memory in one call is an error of that answer alone', async () => {
  const greedy = await judge(
    poolThatFirst('globalThis.kept = JSON.parse(`[${"{},".repeat(3e7)}0]`);'),
  );

  expect(['error', 'timeout']).toContain(greedy.status);
  expect((await judge(rightPool)).status).toBe('passed');
});

test('a patched global reaches neither the specs nor the next answer', async () => {
  const patch = 'Promise.all = Array.prototype.map = null; AbortController.prototype.abort = null;';
  await judge(`${patch}\n${rightPool}`);

  expect((await judge(poolThatFirst('new AbortController().abort();'))).status).toBe('passed');
});

test('a long pause, as at a breakpoint, is not taken for an endless loop', async () => {
  const pauseOnce = `if (!globalThis.hasPaused) for (const ms of [10, 10, 1500, 10]) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);
    globalThis.hasPaused = true;`;

  expect((await judge(poolThatFirst(pauseOnce))).status).toBe('passed');
});

test('a trial call at the foot of the file changes no verdict', async () => {
  const trial =
    'runPool([async () => { await 0; await new Promise((r) => setTimeout(r, 100)); }], 1);';

  expect(await judge(rightPool + trial)).toMatchObject({ status: 'passed', message: '' });
});

test('a timeout that only AbortSignal.any holds is lost, as on Node 20, and one that is held fires', async () => {
  const waitingFor = (timeout: string) =>
    judge(
      poolThatFirst(`const stop = AbortSignal.any([${timeout}]);
      await new Promise((resolve) => stop.addEventListener('abort', resolve));
      console.log('fired', stop.aborted);`),
    );

  expect((await waitingFor('AbortSignal.timeout(5)')).message).toMatch(
    /garbage-collected.*pool\.ts:2 /,
  );
  expect((await waitingFor('(globalThis.held = AbortSignal.timeout(5))')).specs[0].logs).toEqual([
    'fired true',
  ]);
});

test('an answer that uses Math.random runs the same way each time', async () => {
  const printed = async () =>
    (await judge(poolThatFirst('console.log(Math.random(), Math.random());'))).specs[0].logs;

  const [line] = await printed();

  expect(new Set(line.split(' ')).size).toBe(2);
  expect(await printed()).toEqual([line]);
});

test.each([
  'await new Promise((resolve) => setImmediate(resolve).unref());',
  "await require('node:timers/promises').setTimeout(0, 0, { ref: false });",
  'const { port1, port2 } = new MessageChannel(); await new Promise((resolve) => { port1.on("message", resolve).unref(); port2.postMessage(0); });',
])('a wait that would not keep Node running is named: %s', async (wait) => {
  const { message } = await judgePlayed(poolThatFirst(wait));

  expect(message).toMatch(/nothing but an unref'd timer.*pool\.ts:2 /);
});

test("an unref'd timer that fires while work is under way is no fault", async () => {
  const { status } = await judgePlayed(poolThatFirst('setImmediate(() => {}).unref();'));

  expect(status).toBe('passed');
});
