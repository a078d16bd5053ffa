import { spawnSync } from 'node:child_process';
import { cpSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from '@jest/globals';
import { unzipSync } from 'fflate';
import { rightPool } from '../dev/testing/pools';
import { cli } from '../dev/testing/processes';
import { startOnScreen } from '../dev/testing/screen';
import { fileOf, newFolder, newStarter, read, stubOf, write } from '../dev/testing/workspace';
import { decodeText, projectRoot, projectVersion } from '../harness/project';
import { chooseName } from './name';

const zipsIn = (folder: string) =>
  readdirSync(path.join(folder, 'hand-in')).filter((name) => name.endsWith('.zip'));

function unpacked(folder: string) {
  const files = unzipSync(readFileSync(path.join(folder, 'hand-in', zipsIn(folder)[0])));
  return Object.fromEntries(Object.entries(files).map(([name, data]) => [name, decodeText(data)]));
}

test('it packs the answers alone, says which are not green, and hides the zip from git', async () => {
  const folder = newStarter(['2', '3', '4', '5'], false);
  write(folder, fileOf('2'), 'export function (');
  rmSync(path.join(folder, fileOf('3')));
  write(folder, fileOf('4'), rightPool);
  write(folder, 'katas/04-bounded-pool/diary.md', 'private');

  const { code, output } = await cli(folder, 'hand-in', '--name', ' Ada  Lovelace ');

  expect(code).toBe(0);
  expect(output).toMatch(/✗ 02 .*would not load[^]*03 .*is missing\n✓ 04 .*\n· 05 .*not started/);
  expect(output).toContain('Not green: 3 of 4');
  const { 'hand-in.json': about, ...answers } = unpacked(folder);
  expect(JSON.parse(about)).toEqual({ name: 'Ada Lovelace', version: projectVersion() });
  expect(answers).toEqual({
    [fileOf('2')]: 'export function (',
    [fileOf('4')]: rightPool,
    [fileOf('5')]: stubOf('5'),
  });
  spawnSync('git', ['init'], { cwd: folder });
  const status = spawnSync('git', ['status', '--short'], { cwd: folder, encoding: 'utf8' }).stdout;
  expect(status).toContain('katas/');
  expect(status).not.toContain('hand-in');
});

test('it asks for the name once, and a new name replaces the zip', async () => {
  const folder = newStarter(['4'], false);
  expect(await cli(folder, 'hand-in')).toEqual({
    code: 1,
    output: expect.stringMatching('--name'),
  });

  const asking = startOnScreen(folder, ['hand-in'], { columns: 80, rows: 24 });
  await asking.until(/Your name/);
  asking.child.stdin.end('李 小龍\r');
  await asking.finished;
  expect((await cli(folder, 'hand-in')).output).toContain('as 李 小龍');
  expect(zipsIn(folder)).toEqual([expect.stringMatching(/^李-小龍-\w{4}\.zip$/)]);

  await cli(folder, 'hand-in', '--name', '=../../C:\\a');
  expect(zipsIn(folder)).toEqual([expect.stringMatching(/^C-a-\w{4}\.zip$/)]);
  expect(JSON.parse(unpacked(folder)['hand-in.json'])).toMatchObject({ name: '=../../C:\\a' });
});

test('grade reads each zip under its name, and keeps two learners of one name apart', async () => {
  const [collected, out] = [newFolder(), newFolder()];
  for (const name of ['李小龍', '李小龍', '=1+1']) {
    const folder = newStarter(['4'], false);
    // Fixed tags, since two random ones could be equal.
    write(
      folder,
      '.katas/hand-in.json',
      JSON.stringify({ folder, tag: `000${readdirSync(collected).length}` }),
    );
    await cli(folder, 'hand-in', '--name', name);
    cpSync(
      path.join(folder, 'hand-in', zipsIn(folder)[0]),
      path.join(collected, zipsIn(folder)[0]),
    );
  }

  await cli(projectRoot, 'grade', collected, '--out', out, '--katas', '4', '--jobs', '1');

  const rows = read(out, 'grades.csv').trim().split('\n').slice(1);
  expect(rows.map((row) => row.split(',')[0])).toEqual(["'=1+1", '李小龍', '李小龍']);
});

test('broken specs do not keep anyone from handing in', async () => {
  const folder = newStarter(['4'], false);
  write(folder, fileOf('4'), rightPool);
  write(folder, 'test/04-bounded-pool.spec.ts', 'test(');

  const { code, output } = await cli(folder, 'hand-in', '--name', 'Ada');

  expect([code, output]).toEqual([0, expect.stringContaining('could not be checked')]);
  expect(unpacked(folder)[fileOf('4')]).toBe(rightPool);
});

test.each(['', ' ..', 'a\x1b[2J', 'a\u202eb', 'a'.repeat(101)])('%j is no name', async (name) => {
  await expect(chooseName(name, undefined, '')).rejects.toThrow(/^A name/);
});
