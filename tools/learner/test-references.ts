import { spawnSync } from 'node:child_process';
import { folders, projectRoot } from '../harness/project';

/** Plain Jest, pointed at the solutions. */
export function run(args: string[]): void {
  const { status } = spawnSync(process.execPath, [require.resolve('jest/bin/jest'), ...args], {
    cwd: projectRoot,
    env: { ...process.env, KATAS_ANSWERS: folders.solutions },
    stdio: 'inherit',
  });
  process.exitCode = status ?? 1;
}
