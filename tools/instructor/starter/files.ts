import { readFileSync } from 'node:fs';
import { course } from '../../harness/course/course';
import type { Kata } from '../../harness/course/kata';
import { filesIn, folders, inProject } from '../../harness/project';

/** Contents by path, with forward slashes. */
export type Files = Record<string, Buffer | string>;

/** Whether only this kata needs the file. */
function belongsTo(
  { id, slug, specPath, implementationsPath, extras }: Kata,
  file: string,
): boolean {
  const places = [
    specPath,
    implementationsPath,
    ...Object.values(folders).map((folder) => `${folder}/${id}`),
    ...extras,
  ];
  return (
    places.some((place) => file === place || file.startsWith(`${place}/`)) ||
    new RegExp(`^test/scenarios/${slug}[-.]`).test(file)
  );
}

/** These folders of the project, without the tools' tests and without what only other katas need. */
export function projectFiles(katas: readonly Kata[], places: readonly string[]): Files {
  const others = course().katas.filter((kata) => !katas.includes(kata));
  const files = places
    .flatMap(filesIn)
    .filter((file) => !/^(tools|test\/support)\/.*\.test\.ts$/.test(file))
    .filter((file) => !others.some((kata) => belongsTo(kata, file)));
  return Object.fromEntries(files.map((file) => [file, readFileSync(inProject(file))]));
}

/** What it takes to judge an answer. */
export const forJudging = [
  'LICENSE',
  'tsconfig.json',
  'test',
  'tools/cli.cjs',
  'tools/main.ts',
  'tools/harness',
];
