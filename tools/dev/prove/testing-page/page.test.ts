import path from 'node:path';
import { beforeAll, expect, test } from '@jest/globals';
import type { FormattedTestResults } from '@jest/test-result';
import { codeBlocksOf } from '../../../harness/markdown';
import { inProject, readText } from '../../../harness/project';
import { typeErrors } from '../../../learner/type-errors';
import { startJest } from '../../testing/processes';
import { lendPackages, newFolder, read } from '../../testing/workspace';

const page = readText('docs/testing-async-code.md');
const samples = codeBlocksOf(page).map(
  ({ code }, index) => [`sample-${index}.test.ts`, code] as const,
);
const rows = [...page.matchAll(/^\| (.+?) +\|/gm)].map(([, cell]) => cell).slice(2);
let report: FormattedTestResults;

// One run, in a project that has nothing of ours.
beforeAll(async () => {
  const compilerOptions = { target: 'es2022', module: 'commonjs', isolatedModules: true };
  const folder = newFolder({
    ...Object.fromEntries(samples),
    'rows.test.ts': read(path.join(__dirname, 'rows.ts')),
    'package.json': JSON.stringify({ jest: { preset: 'ts-jest', watchman: false } }),
    'tsconfig.json': JSON.stringify({ compilerOptions }),
  });
  lendPackages(folder);
  await startJest(folder, ['--runInBand', '--json', '--outputFile=out.json']).finished;
  report = JSON.parse(read(folder, 'out.json')) as FormattedTestResults;
});

const resultOf = (file: string) => report.testResults.find(({ name }) => name.endsWith(file));

test.each(samples.map(([file]) => file))('%s passes under stock Jest', (file) => {
  expect(resultOf(file)).toMatchObject({ status: 'passed', message: '' });
});

test('the samples have no type errors', () => {
  expect(typeErrors(new Map(samples.map(([file, code]) => [inProject(file), code])))).toEqual([]);
});

test("each row's miss and its cure are real", () => {
  const { message, assertionResults = [] } = resultOf('rows.test.ts') ?? {};

  expect(message).toBe('');
  expect(assertionResults.map(({ fullName, status }) => `${fullName} ${status}`)).toEqual(
    rows.flatMap((row) => [`${row} miss passed`, `${row} cure passed`]),
  );
});
