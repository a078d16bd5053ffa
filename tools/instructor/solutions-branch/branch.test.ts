import { execFileSync } from 'node:child_process';
import { cpSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from '@jest/globals';
import { rightPool } from '../../dev/testing/pools';
import { start, startCli } from '../../dev/testing/processes';
import { fileOf, newStarter, read, write } from '../../dev/testing/workspace';
import { inProject } from '../../harness/project';

const pool = fileOf('bounded-pool');
const noIdentity = { GIT_CONFIG_GLOBAL: 'no-such-file', GIT_CONFIG_NOSYSTEM: '1' };

function newRepository() {
  const folder = newStarter(['bounded-pool']);
  for (const file of ['tools/instructor/solutions-branch/branch.ts', '.ci/stubs-only']) {
    cpSync(inProject(file), path.join(folder, file));
  }
  write(folder, '.gitignore', 'node_modules\n');
  const git = (...args: string[]) =>
    execFileSync(
      'git',
      ['-c', 'user.name=Test', '-c', 'user.email=test@example.invalid', ...args],
      { cwd: folder, encoding: 'utf8', stdio: 'pipe', env: { ...process.env, ...noIdentity } },
    );
  const commit = (file: string, text: string, ...options: string[]) => {
    write(folder, file, text);
    git('add', '--all');
    git('commit', ...(options.length > 0 ? options : ['--message', 'Change']));
  };
  git('init', '--initial-branch=main');
  commit('notes.txt', 'one');
  const makeBranch = () => startCli(folder, ['solutions-branch'], noIdentity).finished;
  return { folder, git, commit, makeBranch };
}

test('makes and refreshes the branch, and leaves uncommitted work alone', async () => {
  const { folder, git, commit, makeBranch } = newRepository();
  await makeBranch();
  commit('notes.txt', 'two');
  write(folder, pool, 'staged');
  git('add', pool);
  write(folder, pool, 'not staged');

  expect(await makeBranch()).toMatchObject({ code: 0 });

  expect(git('rev-parse', 'solutions^')).toBe(git('rev-parse', 'main'));
  expect(git('diff', '--name-only', 'main', 'solutions', '--')).toBe(`${pool}\n`);
  expect([git('show', `solutions:${pool}`), git('show', `:${pool}`), read(folder, pool)]).toEqual([
    rightPool,
    'staged',
    'not staged',
  ]);
});

test.each([
  ['added', ['--message', 'Mine']],
  ['amended', ['--amend', '--no-edit']],
])('does not discard a commit that someone %s there', async (_, options) => {
  const { git, commit, makeBranch } = newRepository();
  await makeBranch();
  git('switch', 'solutions');
  commit('notes.txt', 'mine', ...options);
  git('switch', 'main');

  expect(await makeBranch()).toEqual({ code: 1, output: expect.stringContaining('left alone') });
  expect(git('show', 'solutions:notes.txt')).toBe('mine');
});

test('CI refuses an answer on main, but not on the solutions branch or in a fork', async () => {
  const { folder, git, commit, makeBranch } = newRepository();
  const check = async (isFork = '') =>
    (await start(folder, 'bash', ['.ci/stubs-only'], { KATAS_IS_FORK: isFork }).finished).code;
  await makeBranch();
  const onMain = await check();
  git('switch', 'solutions');
  const onSolutions = await check();
  git('switch', 'main');
  commit(pool, rightPool);

  expect([onMain, onSolutions, await check(), await check('true')]).toEqual([0, 0, 1, 0]);
});

test.each(['--help', 'other-name'])('%s makes no branch', async (word) => {
  const { folder, git } = newRepository();

  await startCli(folder, ['solutions-branch', word]).finished;

  expect(git('branch', '--list', 'solutions')).toBe('');
});
