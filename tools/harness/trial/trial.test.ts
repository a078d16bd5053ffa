import { describe, expect, test } from '@jest/globals';
import { judgeFor } from '../../dev/testing/judging';
import { solutionOf } from '../../dev/testing/workspace';
import { countPassed } from '../course/verdict';

const judge = judgeFor('debounce');

/** A file with one sound test that catches no bug, and this code at the end of that test. */
const fileWith = (body: string, top = '') => `
  import { expect, jest, test } from '@jest/globals';
  import { debounce } from './debounce';
  ${top}
  test('mine', async () => {
    const debouncer = debounce(() => {}, 10);
    expect(debouncer).toBeDefined();
    ${body}
  });`;

describe("the tests get stock Jest's behaviour", () => {
  test.each([
    [
      'nextTick is faked',
      `const tick = jest.fn();
      jest.useFakeTimers();
      process.nextTick(tick);
      await jest.advanceTimersByTimeAsync(0);
      process.nextTick(tick);
      await require('node:timers/promises').setImmediate();
      expect(tick).toHaveBeenCalledTimes(1);`,
    ],
    [
      'node:perf_hooks stays real',
      `const real = require('node:perf_hooks').performance;
      jest.useFakeTimers();
      const [realStart, fakeStart] = [real.now(), performance.now()];
      jest.advanceTimersByTime(2000);
      expect(performance.now() - fakeStart).toBe(2000);
      expect(real.now() - realStart).toBeLessThan(1000);`,
    ],
    [
      "an error of Node's is no Error",
      'expect(AbortSignal.abort().reason).not.toBeInstanceOf(Error);',
    ],
    [
      'requireActual gives a real immediate',
      "jest.useFakeTimers(); await new Promise(jest.requireActual('timers').setImmediate);",
    ],
    ['a hook may return jest', 'await jest.useFakeTimers();'],
    ['a real timer may wait for the next turn', 'await new Promise((go) => setTimeout(go, 0));'],
    [
      'the globals are there',
      "expect(globalThis.describe).toBe(require('@jest/globals').describe);",
    ],
  ])('%s', async (_, body) => {
    const { specs } = await judge(fileWith(body));

    expect(specs[0].failure).toBeUndefined();
  });
});

describe('the guards hold', () => {
  test.each([
    ['while (true) {}', 'timeout', /This loop does not end.*debounce\.test\.ts:8/],
    ["require('node:fs');", 'error', /cannot import 'node:fs'/],
    ["require('../../solutions/15-debounce/debounce.test');", 'error', /cannot import/],
    ["jest.requireActual('node:fs');", 'error', /cannot import 'node:fs'/],
    ["jest.mock('./debounce');", 'error', /jest\.mock is not available/],
    ['expect(1).toMatchSnapshot();', 'error', /toMatchSnapshot is not available/],
    ['new MessageChannel();', 'error', /MessageChannel is not available/],
    ['jest.useFakeTimers({ legacyFakeTimers: true });', 'error', /legacyFakeTimers is not/],
    ['expect(;', 'error', /Syntax error/],
    ['process.exit(0);', 'failed', /process\.exit/],
    ["setTimeout.constructor('return process')();", 'failed', /Code generation/],
    ['await new Promise(() => {});', 'failed', /waits for ever.*debounce\.test\.ts:8/],
    ['await new Promise((go) => setTimeout(go, 3_600_000));', 'failed', /real timer of 3600000/],
    ['for (const end = Date.now() + 200; Date.now() < end; );', 'failed', /lets real time pass/],
    [
      'jest.useFakeTimers(); setInterval(() => {}, 1); await jest.runAllTimersAsync();',
      'timeout',
      /without end/,
    ],
    [
      'jest.useFakeTimers({ timerLimit: 50 }); setInterval(() => {}, 1); jest.runAllTimers();',
      'failed',
      /without end/,
    ],
  ])('%s', async (body, status, message) => {
    const verdict = await judge(fileWith(body));

    expect(verdict).toMatchObject({ status, message: expect.stringMatching(message) });
    expect(countPassed(verdict)).toBe(0);
  });
});

describe('no bug is caught', () => {
  const bugMarks = '/ms [-+] 1|latest =|burst|isCancelled/';
  const whileFiring = (code: string) => `
    jest.useFakeTimers();
    let seen;
    debounce(() => (seen = ${code}), 10).call();
    jest.runAllTimers();`;

  test.each([
    ['by its text', `expect(String(debounce)).not.toMatch(${bugMarks});`],
    [
      "by its text, through Node's own toString",
      `expect(AbortController.toString.call(debounce)).not.toMatch(${bugMarks});`,
    ],
    [
      'by its text, as an error quotes it',
      `try { Symbol.keyFor(debouncer.call); } catch ({ message }) {
        expect(message).not.toMatch(/__guard|Timeout|latest/);
      }`,
    ],
    ['by its file name', `${whileFiring('new Error().stack')} expect(seen).not.toMatch(/bug/i);`],
    ['by chance', 'expect(Math.random()).toBeLessThan(0.5);'],
    [
      'by the time',
      'expect([Date.now() % 2, +new Date() % 2, process.hrtime()[0] >> 1]).toEqual([0, 0, 0]);',
    ],
    [
      'by counting runs in a global',
      'expect((globalThis.runs = (globalThis.runs ?? 0) + 1)).toBe(1);',
    ],
    [
      'by hanging',
      `jest.useFakeTimers();
      await new Promise((go) => { debounce(go, 10).call(); jest.advanceTimersByTime(10); });`,
    ],
    [
      'by looping',
      `${whileFiring('Date.now()')} const start = Date.now(); debounce(() => (seen = 0), 10).call();
      jest.advanceTimersByTime(10); while (seen && start);`,
    ],
    [
      'by a rejection that nothing awaits',
      `jest.useFakeTimers();
      debounce(() => Promise.reject(), 10).call();
      await jest.advanceTimersByTimeAsync(9);`,
    ],
  ])('%s', async (_, body) => {
    const verdict = await judge(fileWith(body));

    expect([verdict.specs[0].failure, countPassed(verdict)]).toEqual([undefined, 1]);
  });

  test('by the lines of a stack trace, which differ from run to run', async () => {
    const file = fileWith(
      `${whileFiring('new Error().stack')} console.log(seen.match(/code-under-test[:\\d]+/)[0]);`,
    );
    const places = new Set<string>();
    for (let run = 0; run < 4; run++) places.add((await judge(file)).specs[0].logs[0]);

    expect(places.size).toBeGreaterThan(1);
  });

  test("by counting runs on an object of Node's", async () => {
    const count =
      'expect((AbortController.runs = (AbortController.runs ?? 0) + 1)).toBeLessThan(6);';

    expect(countPassed(await judge(fileWith(count)))).toBe(0);
  });
});

test("a test cannot see Jest's state, and bending its own expect bends no other", async () => {
  const bent = await judge(
    fileWith(
      `expect(Object.getOwnPropertySymbols(globalThis).map(String).join()).not.toMatch(/jest|STATE|HANDLERS/);
      expect.extend({ toEqual: () => ({ pass: false, message: () => '' }) });
      globalThis.__findings = { misses: [], logs: [] };`,
    ),
  );

  expect(countPassed(bent)).toBe(1);
  expect((await judge(solutionOf('debounce'))).status).toBe('passed');
});

test.each([
  ["expect(() => { throw new Error('a'); }).toThrow('b');", 'Expected substring: "b"'],
  ["expect(() => { throw new Error('a'); }).not.toThrow();", 'Error message: "a"'],
  ['expect({ a: 1 }).toMatchObject({ a: 2 });', '- "a": 2, + "a": 1,'],
  ["expect('a\\nb').toBe('a\\nc');", '- c + b'],
  ['expect.assertions(5);', 'Expected five assertions'],
  ["require('node:assert').equal(1, 2);", '1 == 2'],
  ["test('inner', () => {});", 'Tests cannot be nested'],
  ['expect(1).toBee(1);', 'TypeError: expect(...).toBee is not'],
  ['jest.useFakeTimers({ advanceTimers: true });', 'follows the real one'],
  ['void (async () => debouncer())(); await new Promise(setImmediate);', 'A call crashed'],
  ['expect(Date.now() - Date.now()).toBeGreaterThan(-50);', 'depends on real milliseconds'],
])('%s is explained, with its line', async (body, words) => {
  const { message } = await judge(fileWith(body));

  expect(message).toContain(words);
  expect(message).toMatch(/debounce\.test\.ts:[58] /);
});

test.each(['setImmediate(go)', 'process.nextTick(go)', 'setTimeout(go, 0)'])(
  'a helper that waits for a faked %s is explained, with the line that awaits it',
  async (call) => {
    const helper = `const flush = () => new Promise((go) => ${call});`;
    const { message } = await judge(fileWith('jest.useFakeTimers(); await flush();', helper));

    expect(message).toMatch(/Jest fakes process\.nextTick.*debounce\.test\.ts:8 /);
  },
);

test('a test that waits for done is not told to move an await', async () => {
  const top = "test('done', (done) => { jest.useFakeTimers(); debounce(done, 10).call(); });";

  expect((await judge(fileWith('', top))).message).toContain('Advance it far enough.');
});

test('only the first bug that is missed is described', async () => {
  const [, first, ...others] = (await judge(fileWith(''))).specs.map(({ failure }) => failure);

  expect(first).toMatchObject({ bug: 1, cause: expect.stringContaining('1 ms before') });
  expect(new Set(others.map((failure) => failure?.cause)).size).toBe(1);
});

test('an assertion that is kept for later is no slip when the test fails before it', async () => {
  const { message } = await judge(
    fileWith(
      'const later = expect(Promise.resolve(1)).resolves.toBe(1); expect(1).toBe(2); await later;',
    ),
  );

  expect(message).toContain('Expected: 2');
});

test('a test of many turns is not blamed for a loop that another test met on a bug', async () => {
  const patient = `test('patient', async () => {
    for (let turn = 0; turn < 3000; turn++) await new Promise(setImmediate);
  });`;
  const loopsOnBugs = `jest.useFakeTimers();
    const action = jest.fn();
    debounce(action, 10).call();
    jest.advanceTimersByTime(9);
    const early = action.mock.calls.length;
    jest.advanceTimersByTime(1);
    while (early || action.mock.calls.length === 0);`;

  const { specs } = await judge(fileWith(loopsOnBugs, patient));

  expect(specs[0].failure).toBeUndefined();
});
