import { execFile } from 'node:child_process';
import path from 'node:path';
import { promisify } from 'node:util';
import { transformSync } from 'esbuild';
import type { Kata } from '../../harness/course/kata';
import { codeBlocksOf } from '../../harness/markdown';
import { folders, inProject, readText } from '../../harness/project';
import { typeErrors } from '../../learner/type-errors';

interface Sample {
  page: string;
  /** Where it pretends to be: beside the stub, so that it can import the kata's types. */
  file: string;
  code: string;
  prints: string | undefined;
}

function pagesOf(kata: Kata): string[] {
  return [kata.lessonPath, kata.hintsPath, `${folders.solutions}/${kata.id}/walkthrough.md`];
}

function samplesOf(kata: Kata): Sample[] {
  return pagesOf(kata).flatMap((page) =>
    codeBlocksOf(readText(page)).flatMap(({ language, code }, index, blocks) => {
      if (language !== 'ts') return [];
      const file = inProject(
        folders.stubs,
        kata.id,
        `${path.basename(page)}-block-${index + 1}.ts`,
      );
      const next = blocks.at(index + 1);
      return { page, file, code, prints: next?.lead === 'It prints:' ? next.code : undefined };
    }),
  );
}

async function outputProblems({ page, code, prints }: Sample): Promise<string[]> {
  if (prints === undefined) return [];
  const script = transformSync(code, { loader: 'ts', format: 'cjs', target: 'es2022' }).code;
  const { stdout } = await promisify(execFile)(process.execPath, ['--eval', script], {
    timeout: 30_000,
  });
  return stdout === prints
    ? []
    : [`${page}: a sample should print\n${prints}but prints\n${stdout}`];
}

/** Type-checks every `ts` block, and runs each one that is followed by "It prints:". */
export async function lessonProblems(katas: readonly Kata[]): Promise<string[]> {
  const samples = katas.flatMap(samplesOf);
  const problems: string[] = [];
  for (const sample of samples) problems.push(...(await outputProblems(sample)));
  const sources = new Map(samples.map(({ file, code }) => [file, code]));
  return [...problems, ...typeErrors(sources)];
}
