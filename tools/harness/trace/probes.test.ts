import { runInNewContext } from 'node:vm';
import { expect, test } from '@jest/globals';
import { transformSync } from 'esbuild';
import fc from 'fast-check';
import { addProbes } from './probes';
import { Recorder } from './recorder';

/** Each wraps some statements of an async function in one more construct. */
const shapes: ((inner: string, n: number) => string)[] = [
  (inner) => `await 0; ${inner}`,
  (inner, n) =>
    `for await (const x of (async function* () { log('g${n}'); yield 1; yield* [2]; })()) { ${inner} if (x > 1) break; }`,
  (inner, n) => `try { await Promise.reject(${n}); } catch { ${inner} } finally { log('f${n}'); }`,
  (inner, n) =>
    `await (async () => { ${inner} return Promise.resolve(${n}); })().then((v) => log(v));`,
  (inner, n) => `await { then: (go) => (log('t${n}'), go()) }; ${inner}`,
  (inner, n) => `l${n}: for (let i = 0; i < 2; i++) if (i) continue l${n}; else { ${inner} }`,
  (inner, n) =>
    `await new (class extends Object { field = String(${n}); constructor() { super(); } async run() { ${inner} } })()?.run?.();`,
  (inner, n) =>
    `{ await using held = { [Symbol.asyncDispose ?? Symbol.for('Symbol.asyncDispose')]: async () => log('d${n}') }; ${inner} }`,
  (inner, n) =>
    `switch (${n}) { case ${n}: void (async () => ({}))().then(() => log('s${n}')); default: { ${inner} } }`,
  (inner) => `if (!log) return; do { ${inner} } while (await false);`,
];

async function logOf(code: string, scope: object) {
  const seen: unknown[] = [];
  const log = (label: unknown) => seen.push(label);
  // A chain of microtasks beside the code shows if it gains or loses even one.
  const ruler =
    'Array.from({ length: 400 }).reduce((p, _, n) => p.then(() => log(n)), Promise.resolve())';
  await runInNewContext(`const done = ${ruler}; eval(code); done`, { ...scope, log, code });
  return seen;
}

test('probes change neither what any nesting of constructs does, nor in which microtask', async () => {
  await fc.assert(
    fc.asyncProperty(
      fc.array(fc.constantFrom(...shapes), { minLength: 1, maxLength: 3 }),
      async (nesting) => {
        const body = nesting.reduce((inner, shape, n) => shape(inner, n), "log('inside');");
        const source = `(async () => { ${body} log('end'); })();`;
        const { code, map } = transformSync(source, {
          loader: 'ts',
          target: 'es2022',
          sourcemap: true,
        });
        const probed = addProbes(code, map, { hasVariables: true });
        const recorder = new Recorder(probed);

        recorder.isOn = true;
        const withProbes = await logOf(probed.code, {
          __probe: recorder.probes,
          __guard: () => {},
        });
        recorder.isOn = false;

        expect(withProbes).toEqual(await logOf(code, {}));
        expect(withProbes).toContain('end');
        expect([recorder.stack.length, recorder.paused.size]).toEqual([0, 0]);
      },
    ),
    { seed: 1, numRuns: 60 },
  );
});
