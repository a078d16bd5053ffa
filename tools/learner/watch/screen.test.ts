import { stripVTControlCharacters } from 'node:util';
import { expect, test } from '@jest/globals';
import { rightPool, unorderedPool } from '../../dev/testing/pools';
import { startOnScreen } from '../../dev/testing/screen';
import { fileOf, newStarter, write } from '../../dev/testing/workspace';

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
