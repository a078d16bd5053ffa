import { rmSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from '@jest/globals';
import { rightPool, unorderedPool } from '../dev/testing/pools';
import { cli } from '../dev/testing/processes';
import { fileOf, newStarter, read, stubOf, write } from '../dev/testing/workspace';
import { course } from '../harness/course/course';
import { readText } from '../harness/project';
import { questionsOf } from './questions';

const pool = fileOf('bounded-pool');

test('hint gives one more each time, for the current kata or the named one', async () => {
  const starter = newStarter(['bounded-pool', 'batch-sum']);
  write(starter, '.katas/hints.json', '{ damaged');
  const hint = async (...args: string[]) =>
    (await cli(starter, 'hint', ...args)).output.match(/^\d\d.*hint \d/gm);

  expect(await hint()).toEqual(['04 bounded-pool, hint 1']);
  expect(await hint('4')).toEqual(['04 bounded-pool, hint 2']);
  expect(await hint('04-bounded-pool')).toEqual(['04 bounded-pool, hint 3']);
  expect(await hint()).toHaveLength(3);
  write(starter, pool, rightPool);
  expect(await hint()).toEqual(['09 batch-sum, hint 1']);
});

test('hints follow the step and part that fail, and a count from before steps still opens', async () => {
  const starter = newStarter(['start-together', 'bounded-pool']);
  const hint = async (kata: string) => (await cli(starter, 'hint', kata)).output;
  write(starter, '.katas/hints.json', '{"04-bounded-pool":2,"02-start-together":3}');

  expect(await hint('4')).toContain('hint 3 of 3 for step 1');
  write(starter, pool, rightPool.replace(' && !hasFailed', ''));
  expect(await hint('4')).toMatch(/^[^\n]*hint 1 of 2 for step 2, failures\nA rejection stops/);

  expect(await hint('2')).toMatch(/hint 1 of 2[^]*hint 2 of 2[^]*all the hints for this step/);
  write(starter, fileOf('2'), readText('tools/dev/testing/scores/one-function-of-two.txt'));
  expect(await hint('2')).toContain('hint 1 of 2 for step 1, all at once (loadAll)');
});

test('solution waits for green, unless asked', async () => {
  const starter = newStarter(['bounded-pool']);
  write(starter, pool, unorderedPool);

  expect(await cli(starter, 'solution')).toEqual({
    code: 1,
    output: expect.stringContaining('not green yet'),
  });
  expect((await cli(starter, 'solution', '--anyway')).output).toContain(rightPool);
  write(starter, pool, rightPool);
  expect((await cli(starter, 'solution')).output).toMatch(/Walkthrough[^]*solution -- 04 styles/);
  expect((await cli(starter, 'solution', '04', 'styles')).output).toContain(
    readText('solutions/04-bounded-pool/styles/race.ts'),
  );
});

test('a stored verdict that was altered is not believed', async () => {
  const starter = newStarter(['bounded-pool']);
  write(starter, pool, unorderedPool);
  await cli(starter, 'solution');
  const state = '.katas/progress/04-bounded-pool.json';
  write(starter, state, read(starter, state).replace('"failed"', '"passed"'));

  expect(read(starter, state)).toContain('"passed",');
  expect((await cli(starter, 'solution')).output).toContain('not green yet');
});

test('solution says so where the starter has none', async () => {
  const { output } = await cli(newStarter(['bounded-pool'], false), 'solution', '--anyway');

  expect(output).toContain('made without solutions');
});

test('reset keeps each version in a backup of its own, and restores a deleted file', async () => {
  const starter = newStarter(['bounded-pool']);
  for (const version of ['first\r\n', 'second']) {
    write(starter, pool, version);
    expect((await cli(starter, 'reset', '4')).output).toMatch(
      /kept in backups\/04-bounded-pool\.\d\.ts/,
    );
  }
  rmSync(path.join(starter, pool));
  await cli(starter, 'reset');

  expect([1, 2].map((number) => read(starter, `backups/04-bounded-pool.${number}.ts`))).toEqual([
    'first\r\n',
    'second',
  ]);
  expect(read(starter, pool)).toBe(stubOf('bounded-pool'));
});

test("no lesson's mark-up shows in its questions", () => {
  const questions = course().katas.flatMap(questionsOf);

  expect(questions.length).toBeGreaterThan(0);
  expect(questions.filter(({ question }) => /<\/\w+>|&\w+;/.test(question))).toEqual([]);
});
