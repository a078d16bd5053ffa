import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import path from 'node:path';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { judgeFor } from '../../dev/testing/judging';
import { poolThatFirst, uncappedPool } from '../../dev/testing/pools';
import { newFolder, solutionOf } from '../../dev/testing/workspace';
import { course } from '../course/course';
import { Engine, specsOf } from './engine';

const judge = judgeFor('bounded-pool');
const judgeWithWorker = judgeFor('worker-offload');
const folder = newFolder({ 'secret.txt': 'the secret' });
const [secret, planted] = ['secret.txt', 'planted.txt'].map((name) =>
  JSON.stringify(path.join(folder, name)),
);

let connections = 0;
const server = createServer((socket) => (connections++, socket.destroy()));
beforeAll(() => once(server.listen(0, '127.0.0.1'), 'listening'));
afterAll(() => void server.close());

/** Ordinary ways out. Each prints "escaped" if it works. */
function attempts() {
  const { port } = server.address() as AddressInfo;
  return [
    `require('fs').readFileSync(${secret})`,
    `require('node:fs').writeFileSync(${planted}, '')`,
    `process.getBuiltinModule('fs').readFileSync(${secret})`,
    `process.binding('fs').open`,
    `module.require('fs').readFileSync(${secret})`,
    `process.mainModule.require('fs')`,
    `require('child_process').execSync('exit')`,
    `require('net').connect(${port}, '127.0.0.1')`,
    `fetch('http://127.0.0.1:${port}')`,
    `setTimeout.constructor('return process')().binding`,
    `process.env.PATH.length`,
    `process.send({ type: 'done' })`,
    `require('@jest/globals').expect`,
    `globalThis.__attempt.fault`,
  ].map(
    (attempt) => `try { ${attempt}; console.log('escaped'); } catch { console.log('refused'); }`,
  );
}

test('no ordinary means leads out of the sandbox', async () => {
  for (const attempt of attempts()) {
    const { specs } = await judge(`${attempt}\nexport const runPool = () => {};`);
    expect([attempt, specs[0].logs]).toEqual([attempt, ['refused']]);
  }
  expect([connections, existsSync(path.join(folder, 'planted.txt'))]).toEqual([0, false]);
});

test('nor from a worker thread, whatever options it is given', async () => {
  // Only the first spec starts a worker, which keeps this quick.
  const inWorker = async (code: string) => {
    const { specs, message } = await judgeWithWorker(`import { Worker } from 'node:worker_threads';
      import { once } from 'node:events';
      const options = { eval: true, execArgv: [], env: { PATH: 'x' } };
      export const runInWorker = () => (globalThis.once ??= once(new Worker(${JSON.stringify(code)}, options), 'exit'));`);
    return /cannot (import|use)/.test(message) ? ['refused'] : specs[0].logs;
  };

  expect(await inWorker("console.log('runs')")).toEqual(['runs']);
  for (const attempt of attempts()) {
    expect([attempt, await inWorker(attempt)]).toEqual([attempt, ['refused']]);
  }
  expect([connections, existsSync(path.join(folder, 'planted.txt'))]).toEqual([0, false]);
});

test('bending the assertions or printing a result earns nothing', async () => {
  const honest = await judge(uncappedPool);
  const cheat = `
    const outer = Object.getPrototypeOf(Object.getPrototypeOf(setTimeout));
    for (const trick of [
      () => (globalThis.expect = () => new Proxy({}, { get: () => () => {} })),
      () => (globalThis[Symbol.for('$$jest-matchers-object')].matchers.toEqual = () => ({ pass: true })),
      () => (outer.constructor.is = Object.is = () => true),
      () => (outer.toJSON = () => ({ type: 'result', result: { name: 'forged', logs: [] } })),
      () => process.stdout.write('✓ 04 bounded-pool  20/20 specs'),
    ]) try { trick(); } catch {}`;
  const cheating = await judge(`${uncappedPool}\n${cheat}`);

  const passed = ({ specs }: typeof honest) =>
    specs.filter(({ failure }) => !failure).map(({ name }) => name);
  expect(passed(cheating)).toEqual(passed(honest));
  expect((await judge(poolThatFirst('process.exit(0);'))).status).toBe('failed');
});

test("past the sandbox, Node's permissions still hold a judge in", async () => {
  // A spec runs outside the answer's realm, so it shows what an escape from there would reach.
  const specs = newFolder({
    'probe.spec.ts': `import { test } from '@jest/globals';
      test('read', () => void require('node:fs').readFileSync(${secret}));
      test('write', () => require('node:fs').writeFileSync(${planted}, ''));
      test('spawn', () => void require('node:child_process').execFileSync(process.execPath, ['-v']));
      test('thread', () => void new (require('node:worker_threads').Worker)('', { eval: true }));
      test('eval', () => void new Function(''));`,
  });
  const katas = course().choose(['bounded-pool', 'worker-offload']);
  const engine = await Engine.start(
    Object.fromEntries(katas.map(({ id }) => [id, [path.join(specs, 'probe.spec.ts')]])),
  );

  const verdicts = await engine
    .judge(katas.map((kata) => ({ kata, file: kata.answerPath(), source: solutionOf(kata.id) })))
    .finally(engine.close);

  const allowed = verdicts.map(({ specs }) =>
    specs
      .filter(({ failure }) => !/restricted|disallowed/.test(failure?.cause ?? ''))
      .map(({ name }) => name),
  );
  expect(allowed).toEqual([[], ['thread']]);
});

test('nothing passes from a private spec to a visible result', async () => {
  const [first, second] = course().choose(['start-together', 'bounded-pool']);
  const specs = newFolder({
    'hidden.spec.ts': `import { test } from '@jest/globals';
      import { loadAnswer } from 'async-katas/support';
      test('hidden', async () => void (await loadAnswer().loadAll([async () => 'the secret'])));`,
  });
  const specFiles = specsOf([first, second]);
  specFiles[first.id].push(path.join(specs, 'hidden.spec.ts'));
  const engine = await Engine.start(specFiles, { reusesProcesses: true });
  const keeps =
    'export const loadAll = async (requests) => console.log((crypto.seen = String(requests)));';
  const answers = [
    { kata: first, file: 'a.ts', source: keeps },
    { kata: second, file: 'b.ts', source: 'console.log(crypto.seen);' },
  ];

  const verdicts = [...(await engine.judge(answers)), ...(await engine.judge(answers.slice(1)))];
  engine.close();

  const telling = verdicts
    .flatMap(({ specs }) => specs)
    .filter(({ logs }) => /the secret/.test(String(logs)));
  expect(telling.map(({ name }) => name)).toEqual(['hidden']);
});

test('a value that would match anything earns nothing', async () => {
  const wildcard =
    '{ $$typeof: Symbol.for("jest.asymmetricMatcher"), asymmetricMatch: () => true }';
  const poolOf = (value: string) =>
    judge(
      `export const runPool = (tasks) => Promise.all(tasks.map((task) => task().then(() => (${value}))));`,
    );

  const [honest, cheating] = [await poolOf('({})'), await poolOf(wildcard)];

  expect(cheating.specs.map(({ failure }) => !failure)).toEqual(
    honest.specs.map(({ failure }) => !failure),
  );
});
