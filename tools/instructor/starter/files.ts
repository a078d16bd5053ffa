import { readdirSync, readFileSync, statSync } from 'node:fs';
import type { Kata } from '../../harness/course/kata';
import { folders, inProject } from '../../harness/project';

/** Contents by path, with forward slashes. */
export type Files = Record<string, Buffer | string>;

/** These files of the project, and all that is in these folders, without the project's tests. */
export function projectFiles(...paths: string[]): Files {
  const files: Files = {};
  for (const path of paths.filter((name) => !name.endsWith('.test.ts'))) {
    if (statSync(inProject(path)).isFile()) files[path] = readFileSync(inProject(path));
    else {
      Object.assign(
        files,
        projectFiles(...readdirSync(inProject(path)).map((name) => `${path}/${name}`)),
      );
    }
  }
  return files;
}

/** What it takes to judge these katas: their specs and stubs, the referee and the engine. */
export function judgingFiles(katas: readonly Kata[]): Files {
  return projectFiles(
    ...['LICENSE', 'tsconfig.json', 'tools/cli.cjs', 'tools/main.ts'],
    ...['tools/harness', 'test/scenarios', 'test/support'],
    ...katas.flatMap((kata) => [kata.specPath, kata.answerPath(folders.stubs)]),
  );
}
