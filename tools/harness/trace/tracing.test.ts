import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { judgeFor } from '../../dev/testing/judging';
import { poolThatFirst, rightPool } from '../../dev/testing/pools';
import { mistakesOf } from '../course/bank';
import { course } from '../course/course';
import { Engine, specsOf } from '../engine/engine';
import { traceOf } from '../engine/trace-of';
import { traceLimits } from '../limits';
import { labelOf } from './trace';

const kata = course().require('bounded-pool');
const judge = judgeFor('bounded-pool');
const pool = (body: string) => `export async function runPool(tasks, limit) {\n${body}\n}`;
const answerOf = (source: string) => ({ kata, file: kata.answerPath(), source });

let engine: Engine;
beforeAll(async () => {
  engine = await Engine.start(specsOf([kata]), { reusesProcesses: true });
});
afterAll(() => engine.close());

test.each([
  [
    'forEach with an async callback',
    'const all = [];\ntasks.forEach(async (task) => all.push(await task()));\nreturn all;',
    /forEach does not wait.*pool\.ts:3 /,
  ],
  [
    'a promise returned from try',
    'let all = [];\ntry {\nreturn Promise.all(tasks.map((task) => task())).then(() => all);\n} finally {\nall = null; }',
    /try block with no await, so the finally.*pool\.ts:4 /,
  ],
  [
    'an await of no promise',
    'const started = tasks.map((task) => task());\nreturn await started;',
    /no promise: an array of them needs Promise\.all.*pool\.ts:3 /,
  ],
  [
    'a dropped then',
    'const all = [];\nfor (const task of tasks) task().then((value) => all.push(value));\nreturn [...all];',
    /this \.then\(\) is dropped.*pool\.ts:3 /,
  ],
  [
    'a call that is stuck',
    'tasks[0]();\nawait new Promise(() => {});',
    /paused here: \S+pool\.ts:3 /,
  ],
])('%s is named, with its line', async (_, body, message) => {
  expect((await judge(pool(body))).message).toMatch(message);
});

test('a slip that has no effect is not blamed for another fault', async () => {
  const harmless = poolThatFirst('[1].forEach(async () => {}); Promise.resolve().then(() => {});');

  const { message } = await judge(
    harmless.replace('results[index] = await tasks[index]()', 'results.push(await tasks[index]())'),
  );

  expect(message).toContain('results.push');
  expect(message).not.toMatch(/forEach|dropped/);
});

test('a fault within one turn shows the steps of that turn in place of the chart', async () => {
  const racing = mistakesOf(kata).find(({ name }) => name.startsWith('Drops a failed task'));

  const { message } = await judge(racing?.source);

  expect(message).toMatch(/● task A ends ● task B fails runPool resumes at line/);
  expect(message).not.toContain('█');
});

test('a green answer has its steps: which call, what woke it, when, and its variables', async () => {
  const trace = await traceOf(engine, answerOf(rightPool), 'refills a slot');

  const resumed = trace.steps.findIndex(({ kind }) => kind === 'resume');
  const [event, resume, next] = trace.steps.slice(resumed - 1);
  expect(event).toMatchObject({ text: 'task B ends', wokenBy: 'timer', at: 30, turn: 2 });
  expect(resume).toMatchObject({ wokenBy: 'microtask', at: 30, turn: 2 });
  expect(labelOf(trace, resume.call ?? -1)).toBe('worker #2');
  expect(next.variables).toContainEqual(['results', "[empty, 'B']"]);
  expect(trace.faultStep).toBeUndefined();
});

test('a long run keeps the steps that lead to the fault, and the calls that were paused before them', async () => {
  const body = `void (async () => { await tasks[0](); })();
    for (let count = 0; count < 9000; count++) tasks.length;
    return 'wrong';`;

  const { steps, dropped, faultStep = 0 } = await traceOf(engine, answerOf(pool(body)));

  expect(dropped).toBeGreaterThan(6000);
  expect(steps.length).toBeLessThanOrEqual(traceLimits.steps + 1);
  expect(steps[0]).toMatchObject({ kind: 'pause', line: 2 });
  expect(steps.slice(faultStep - 2, faultStep + 1)).toContainEqual(
    expect.objectContaining({ text: "'wrong'" }),
  );
});

test.each([
  [
    'the condition that let a throw through',
    "if (limit > 0) {\nthrow new RangeError('no'); }",
    /This condition.*pool\.ts:2 .*pool\.ts:3 /,
  ],
  [
    'the value that made a line throw',
    'const size = -limit;\nconst other = 1;\nreturn new Array(size + 0 * tasks.length);',
    /used what was set here.*pool\.ts:2 .*pool\.ts:4 /,
  ],
])('an error is shown with %s', async (_, body, message) => {
  expect((await judge(pool(body))).message).toMatch(message);
});

test('a timer that is left is shown with the line that should have cleared it', async () => {
  const leaving = poolThatFirst(
    'const timer = setTimeout(() => {}, 5000);\nif (limit < 0) clearTimeout(timer);',
  );

  expect((await judge(leaving)).message).toMatch(/did not clear it.*setTimeout.*clearTimeout/);
});

test.each([
  [
    'a for await over an array of promises',
    'const all = [];\nfor await (const value of tasks.map((task) => task())) all.unshift(value);\nreturn all;',
  ],
  [
    'a then that is dropped beside a promise made by hand',
    'return new Promise((resolve) => {\nfor (const task of tasks) task().then((value) => resolve([value])); });',
  ],
])('%s is no slip', async (_, body) => {
  const { status, message } = await judge(pool(body));

  expect(status).toBe('failed');
  expect(message).not.toMatch(/no promise|is dropped/);
});

test('a call that is stuck is shown the condition that kept it from settling', async () => {
  const body = `return await new Promise((resolve) => {
    let done = 0;
    for (const task of tasks) task().then(() => {
      if (++done > tasks.length) resolve([]); }); });`;

  expect((await judge(pool(body))).message).toMatch(/kept a promise from settling.*pool\.ts:5 /);
});
