import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { readArguments } from '../../harness/arguments';
import { folders, projectRoot } from '../../harness/project';
import { UserError } from '../../harness/user-error';

const branch = 'solutions';
const subject = 'Lay the solutions over the stubs';
const name = 'Async Katas';
const email = 'async-katas@example.invalid';
/** Our own identity, so that this works where git has none. */
const identity = {
  GIT_AUTHOR_NAME: name,
  GIT_AUTHOR_EMAIL: email,
  GIT_COMMITTER_NAME: name,
  GIT_COMMITTER_EMAIL: email,
};

function git(args: string[], env: object = {}): string {
  const { status, stdout, stderr, error } = spawnSync('git', args, {
    cwd: projectRoot,
    env: { ...process.env, ...identity, ...env },
    encoding: 'utf8',
  });
  if (status !== 0) {
    throw new UserError(`git ${args[0]} failed: ${error?.message ?? stderr.trim()}`);
  }
  return stdout.trim();
}

/** The commit's tree with each reference in place of its stub, built in an index of its own. */
function solvedTree(commit: string): string {
  const scratch = mkdtempSync(path.join(os.tmpdir(), 'async-katas-'));
  const env = { GIT_INDEX_FILE: path.join(scratch, 'index') };
  const reference = new RegExp(
    `^(\\d+) blob (\\w+)\\t${folders.solutions}/(\\d\\d-(.+)/\\4(?:\\.test)?\\.ts)$`,
    'gm',
  );
  try {
    const prefix = git(['rev-parse', '--show-prefix']);
    const listing = git(['ls-tree', '-r', commit, folders.solutions]);
    const entries = [...listing.matchAll(reference)].flatMap(([, mode, blob, file]) => [
      '--cacheinfo',
      `${mode},${blob},${prefix}${folders.learner}/${file}`,
    ]);
    if (entries.length === 0) throw new UserError('The current commit holds no solutions.');
    git(['read-tree', commit], env);
    git(['update-index', '--add', ...entries], env);
    return git(['write-tree'], env);
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

function messageFor(base: string): string {
  return `${subject}\n\nMade by "npm run solutions-branch" from ${base}.`;
}

/** True if the commit is exactly what this command would have made of its parent. */
function isOurs(commit: string): boolean {
  const [parent, tree, message] = git(['log', '-1', '--format=%P%x00%T%x00%B', commit, '--']).split(
    '\0',
  );
  return message === messageFor(parent) && tree === solvedTree(parent);
}

export function run(args: string[]): void {
  if (readArguments(args, {}).positionals.length > 0) {
    throw new UserError(`solutions-branch takes no arguments. Its branch is always "${branch}".`);
  }
  const head = git(['rev-parse', '--verify', 'HEAD']);
  if (git(['branch', '--show-current']) === branch) {
    throw new UserError(
      `You are on the branch "${branch}". Switch to the one to build it from first.`,
    );
  }
  const tip = git(['for-each-ref', '--format=%(objectname)', `refs/heads/${branch}`]);
  if (tip && git(['rev-list', tip, `^${head}`]) !== '' && !isOurs(tip)) {
    throw new UserError(
      `The branch "${branch}" has commits that this command did not make, so it was left alone.\n` +
        `To keep them under another name: git branch --move ${branch} ${branch}-old`,
    );
  }
  const tree = solvedTree(head);
  const isCurrent = tip && git(['log', '-1', '--format=%P %T', tip, '--']) === `${head} ${tree}`;
  if (!isCurrent) {
    const commit = git(['commit-tree', '--no-gpg-sign', tree, '-p', head, '-m', messageFor(head)]);
    git(['branch', '--force', branch, commit]);
  }
  console.log(
    `The branch "${branch}" is ${head.slice(0, 7)} plus the solutions. To see it: git switch ${branch}`,
  );
}
