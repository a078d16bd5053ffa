import { expect, test } from '@jest/globals';
import { judgeFor } from '../../dev/testing/judging';
import { playedSpec, poolThatFirst } from '../../dev/testing/pools';

const judge = judgeFor('bounded-pool', playedSpec);

/** Runs the statements in one spec, and gives what they print. */
async function printedBy(imports: string, statements: string) {
  const { specs } = await judge(`${imports}\n${poolThatFirst(statements)}`);
  return specs[0].logs;
}

test.each([
  ['', 'new Promise((resolve) => setTimeout(resolve, 7000))'],
  ["import { setTimeout as wait } from 'timers';", 'new Promise((resolve) => wait(resolve, 7000))'],
  ["import timers from 'node:timers';", 'timers.promises.setTimeout(7000)'],
  ["import { setTimeout as wait } from 'timers/promises';", 'wait(7000)'],
  ["import * as timers from 'node:timers/promises';", 'timers.scheduler.wait(7000)'],
  ["import { setInterval as every } from 'node:timers/promises';", 'every(7000).next()'],
  ["import { promisify } from 'util'; const wait = promisify(setTimeout);", 'wait(7000)'],
  ["import { once } from 'node:events';", "once(AbortSignal.timeout(7000), 'abort')"],
])('%s %s takes 7000 ms on every clock', async (imports, wait) => {
  const clocks = `import { performance as hooks } from 'node:perf_hooks';
    const read = () => [Date.now(), performance.now(), hooks.now(), Number(process.hrtime.bigint()) / 1e6];`;
  const statements = `const before = read(); await ${wait}; console.log(read().map((ms, index) => ms - before[index]).join());`;

  expect(await printedBy(`${imports}\n${clocks}`, statements)).toEqual(['7000,7000,7000,7000']);
});

test('an aborted promise timer rejects as in Node', async () => {
  const statements = `const controller = new AbortController();
    setTimeout(() => controller.abort('why'), 5);
    await wait(50, null, controller).catch((error) => console.log(error.name, error.cause));`;

  expect(
    await printedBy("import { setTimeout as wait } from 'timers/promises';", statements),
  ).toEqual(['AbortError why']);
});

test('instanceof holds for values from Node and from the specs', async () => {
  const statements = `class Own extends Error {}
    const { reason } = AbortSignal.abort();
    console.log(reason instanceof Error, tasks instanceof Array, tasks[0]() instanceof Promise, reason instanceof Own, reason instanceof TypeError);`;

  expect(await printedBy('', statements)).toEqual(['true true true false false']);
});

test("Node's streams run, and wait on the virtual clock", async () => {
  const imports = `import { PassThrough, Readable, Writable } from 'node:stream';
    import { pipeline } from 'node:stream/promises';
    import { ReadableStream } from 'node:stream/web';
    import { isPromise } from 'node:util/types';`;
  const statements = `const start = Date.now();
    const source = new ReadableStream({ start(queue) { queue.enqueue(3000); queue.enqueue(4000); queue.close(); } });
    const slow = new Writable({ objectMode: true, write: (ms, _, done) => setTimeout(done, ms) });
    const piping = pipeline(Readable.from(source), new PassThrough({ objectMode: true }), slow);
    await piping;
    console.log(isPromise(piping), Date.now() - start);`;

  expect(await printedBy(imports, statements)).toEqual(['true 7000']);
});
