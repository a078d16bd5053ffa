import { renameSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from '@jest/globals';
import { poolThatFirst, rightPool, unorderedPool } from '../../dev/testing/pools';
import { startCli } from '../../dev/testing/processes';
import { fileOf, newStarter, read, solutionOf, write } from '../../dev/testing/workspace';
import { run } from './command';

const pool = fileOf('bounded-pool');
const green = /✓ 04 bounded-pool {2}\d+\/\d+ specs/;
const red = /✗ 04 bounded-pool {2}\d+\/\d+ specs/;

test('opens on the first unfinished kata, whatever the state file holds', async () => {
  const starter = newStarter(['bounded-pool', 'batch-sum']);
  write(starter, pool, rightPool);
  write(starter, '.katas/progress/04-bounded-pool.json', 'null');

  const output = await startCli(starter, ['start']).until(/specs/);

  expect(output).toMatch(/· 09 batch-sum {2}0\/\d+ specs/);
});

test('judges each save, by rename too, and follows the learner to the next kata', async () => {
  const starter = newStarter(['bounded-pool', 'batch-sum']);
  const watcher = startCli(starter, ['start']);
  await watcher.until(/not started/);

  for (const [source, verdict] of [
    [unorderedPool, red],
    [rightPool, green],
  ] as const) {
    write(starter, `${pool}.tmp`, source);
    renameSync(path.join(starter, `${pool}.tmp`), path.join(starter, pool));
    await watcher.until(verdict);
  }
  write(starter, pool.replace('.ts', ' copy.ts'), 'stray');
  write(starter, fileOf('batch-sum'), solutionOf('batch-sum'));

  expect(await watcher.until(/✓ 09 batch-sum/)).toMatch(
    /^09 batch-sum is green[^]*completes the course/,
  );
});

test('opens an untouched repair kata on its incident', async () => {
  const watcher = startCli(newStarter(['token-refresh']), ['start']);

  expect(await watcher.until(/can wait/)).toMatch(/bug report[^]*★ signs nobody out/);
});

test('a save supersedes a run that is stuck, and type errors follow the verdict', async () => {
  const starter = newStarter(['bounded-pool']);
  // At its low priority, the type check would be starved and dropped on a busy machine.
  write(starter, 'equal.cjs', "require('os').setPriority = () => {};");
  const watcher = startCli(starter, ['start'], { NODE_OPTIONS: '--require ./equal.cjs' });
  await watcher.until(/not started/);

  write(starter, pool, poolThatFirst('/^(a+)+$/.test("a".repeat(60) + "b");'));
  await sleep(500);
  write(starter, pool, `const count: number = 'one';\n${rightPool}`);
  const output = await watcher.until(/bounded-pool\.ts:1 Type 'string'/);

  expect(output).toMatch(new RegExp(`${green.source}\\s+Type errors`));
  expect(output).not.toContain('ran on and on');
});

test('sees saves where no file event arrives', async () => {
  const starter = newStarter(['bounded-pool']);
  write(starter, 'deaf.cjs', "require('fs').watch = () => new (require('events'))();");
  const watcher = startCli(starter, ['start'], { NODE_OPTIONS: '--require ./deaf.cjs' });
  await watcher.until(/not started/);

  write(starter, pool, rightPool);

  expect(await watcher.until(/specs/)).toMatch(green);
});

test('a spec that is edited meanwhile judges from then on, and a broken one is reported', async () => {
  const starter = newStarter(['bounded-pool']);
  const [spec, specs] = [
    'test/04-bounded-pool.spec.ts',
    read(starter, 'test/04-bounded-pool.spec.ts'),
  ];
  write(starter, pool, rightPool);
  const watcher = startCli(starter, ['start']);
  await watcher.until(green);

  write(starter, spec, `${specs}\ntest(`);
  await watcher.until(/could not be compiled/);
  write(starter, spec, `${specs}\ntest('a new rule', () => rule(false, 'broken'));`);

  expect(await watcher.until(red)).toContain('a new rule');
});

test('it outlives a spec file that cannot be read for a while', async () => {
  const starter = newStarter(['bounded-pool']);
  const watcher = startCli(starter, ['start']);
  await watcher.until(/not started/);

  symlinkSync(path.join(starter, 'nowhere'), path.join(starter, 'test/link'), 'junction');
  // Long enough for it to look at the specs once.
  await sleep(1500);
  write(starter, pool, rightPool);

  expect(await watcher.until(/specs/)).toMatch(green);
});

test('a name with no board to join is refused', async () => {
  await expect(run(['--name', 'Ada'])).rejects.toThrow('--name goes with --join');
});
