import { stripVTControlCharacters } from 'node:util';
import { expect, test } from '@jest/globals';
import { rightPool, unorderedPool } from '../../dev/testing/pools';
import { startOnScreen } from '../../dev/testing/screen';
import { fileOf, newStarter, read, write } from '../../dev/testing/workspace';

test('each key of the full screen does what its footer says', async () => {
  const starter = newStarter(['bounded-pool', 'batch-sum']);
  write(starter, fileOf('4'), unorderedPool);
  const screen = startOnScreen(starter, ['start'], { columns: 100, rows: 15 });
  await screen.shows(/✗ 04 bounded-pool › gives the results[^]*↓ \d+ more/);

  await screen.press(' ', /later steps can wait/);
  await screen.press('h', /hint 1 of/);
  await screen.press('h', /hint 2 of/);
  await screen.press('\r', /gives the results/);
  await screen.press('l', /> ✗ 04 bounded-pool/);
  await screen.press('\x1b[B', /> · 09 batch-sum/);
  await screen.press('\r', /Read {2}katas\/09/);
  write(starter, fileOf('4'), rightPool);
  await screen.shows(/04 bounded-pool is green/);
  await screen.press('w', /solutions\/04-bounded-pool/);
  await screen.press('n', /Read {2}katas\/09/);
  screen.child.stdin.write('q');

  const { code, output } = await screen.finished;
  expect(code).toBe(0);
  expect(output.endsWith('\x1b[?1049l')).toBe(true);
  expect(stripVTControlCharacters(output)).toContain('1 of 2 katas green');
});

test('steps, saves, idle keys, questions, styles and routes all show at 100 by 15', async () => {
  const starter = newStarter(['bounded-pool', 'deadline', 'batch-sum']);
  const heedlessPool = rightPool.replace(' && !hasFailed', '');
  const screen = startOnScreen(starter, ['start'], { columns: 100, rows: 15 });
  await screen.shows(/Read {2}katas\/04/);

  write(starter, fileOf('4'), heedlessPool);
  await screen.shows(
    /step 1 of 3 done {2}save 1 at [^]*✓ 1 the pool {3}✗ 2 failures \(2 to go\)[^]*learn of it\?/,
  );
  write(starter, fileOf('4'), `${heedlessPool}\n`);
  await screen.shows(/step 1 of 3 done {2}save 2 at /);
  await screen.press('h', /hint 1 of 2 for step 2, failures/);
  await screen.press('w', /walkthrough opens at green/);
  await screen.press('x', /"x" is not a key/);
  await screen.press('\x1b[A', /nothing more above/);

  write(starter, fileOf('4'), rightPool);
  await screen.shows(/Press c to check yourself on 2 questions[^]*go on to 07/);
  expect(await screen.press('c', /Question 1 of 2[^]*c answer/)).not.toContain('Every request');
  await screen.press('c', /Every request has started/);
  await screen.press('w', /w another style/);
  await screen.press('w', /Style 1 of \d+: solutions\/04/);

  await screen.press('l', /r routes/);
  await screen.press('r', /The core +✓ 04 {2}· 09/);
  await screen.press('\x1b[B', /> The core/);
  await screen.press('\r', /1 of 2 katas green {2}The core[^]*Read {2}katas\/09/);
  await screen.press('n', /No other kata of this route/);
  screen.child.stdin.write('q');
  await screen.finished;
});

test('t shows the steps up to the fault, and p writes their page', async () => {
  const starter = newStarter(['bounded-pool']);
  write(starter, fileOf('4'), unorderedPool);
  const screen = startOnScreen(starter, ['start'], { columns: 100, rows: 15 });
  await screen.shows(/bounded-pool\.ts:\d+[^]*t trace/);

  await screen.press('t', /returns \['B', 'C', 'A'\]/);
  await screen.press('p', /file:.*/);

  expect(read(starter, '.katas/trace.html')).toContain('results.push');
});
