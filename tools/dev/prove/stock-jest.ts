// Holds the referee of the test katas to stock Jest: both must pass and fail the same tests, on
// each pair of a test file and an implementation.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import type { FormattedTestResults } from '@jest/test-result';
import { transformSync } from 'esbuild';
import { bugsOf, givenCodeOf, otherRightCodeOf } from '../../harness/course/implementations';
import { readText } from '../../harness/project';
import { plural } from '../../harness/text';
import { programOf } from '../../harness/trial/prepare';
import { runTests } from '../../harness/trial/run';
import type { TestProgram } from '../../harness/trial/test-program';
import type { Claim } from './claims';

/** Jest really waits for a test that hangs, so it gets less than its five seconds. */
const timeoutMs = 2000;

interface Pair {
  title: string;
  importName: string;
  tests: string;
  code: string;
  /** By the referee: whether each test that ran failed. */
  failures: boolean[];
}

/** As in a verdict, a file that is unsound on the given code is run on nothing else. */
async function pairsOf({ answer, name }: Claim): Promise<Pair[]> {
  const { kata, file, source: tests = '' } = answer;
  const program = programOf(answer, file) as TestProgram;
  const subjects = [program.given, ...program.otherRight, ...program.bugs];
  const sources = [givenCodeOf(kata), ...otherRightCodeOf(kata), ...bugsOf(kata)];
  const pairs: Pair[] = [];
  for (const [index, subject] of subjects.entries()) {
    const options = { program, subject, share: 1, untilCpuMs: Infinity };
    const run = await runTests(options);
    // Where a guard of ours ends the run, stock Jest would go on for a long time.
    if (run.fault) continue;
    // Where real milliseconds decide, stock Jest's own result varies.
    const busy = run.readsRealClock ? await runTests({ ...options, isBusy: true }) : run;
    if (busy.tests.some(({ isFailed }, test) => isFailed && !run.tests[test].isFailed)) break;
    pairs.push({
      title: `${kata.title}: ${name}, on ${subject.name}`,
      importName: program.importName,
      tests,
      code: sources[index].source,
      failures: run.tests.map(({ isFailed }) => isFailed),
    });
    if (index === 0 && run.tests.some(({ isFailed, slip }) => isFailed || slip)) break;
  }
  return pairs;
}

/** One file for all pairs, since a file of its own would cost each pair more than its tests. */
function scriptOf(pairs: readonly Pair[]): string {
  const sources = [...new Set(pairs.flatMap(({ tests, code }) => [tests, code]))];
  const modules = sources.map((source) => {
    const { code } = transformSync(source, { loader: 'ts', format: 'cjs', target: 'es2022' });
    return `(module, require) => {'use strict';\n${code}}`;
  });
  const list = pairs.map(({ importName, tests, code }) => [
    importName,
    sources.indexOf(tests),
    sources.indexOf(code),
  ]);
  return `
    const modules = [${modules.join()}];
    const load = (index, require) => {
      const module = { exports: {} };
      modules[index](module, require);
      return module.exports;
    };
    ${JSON.stringify(list)}.forEach(([importName, tests, code], pair) =>
      describe(String(pair), () => {
        let fakesAsItLoads;
        beforeAll(() => void (fakesAsItLoads && jest.useFakeTimers()));
        describe('file', () => {
          const exported = load(code, require);
          load(tests, (name) => (name === importName ? exported : require(name)));
        });
        fakesAsItLoads = 'clock' in setTimeout;
        jest.useRealTimers();
        afterAll(() => void jest.restoreAllMocks().useRealTimers());
      }));`;
}

/** For each pair, whether each test that ran failed. */
async function byStockJest(pairs: readonly Pair[]): Promise<boolean[][]> {
  const folder = realpathSync(mkdtempSync(path.join(os.tmpdir(), 'async-katas-')));
  try {
    writeFileSync(path.join(folder, 'pairs.test.js'), scriptOf(pairs));
    const config = { transform: {}, testTimeout: timeoutMs, watchman: false, reporters: [] };
    const args = ['--config', JSON.stringify(config), '--json', '--outputFile=out.json'];
    const jest = spawn(
      process.execPath,
      [require.resolve('jest/bin/jest'), ...args, '--silent', '--noStackTrace', '--forceExit'],
      { cwd: folder, stdio: 'ignore' },
    );
    await once(jest, 'close');
    const report = JSON.parse(readText(path.join(folder, 'out.json'))) as FormattedTestResults;
    const ran = report.testResults[0].assertionResults.filter(
      ({ status }) => status === 'passed' || status === 'failed',
    );
    return pairs.map((_, pair) =>
      ran
        .filter(({ ancestorTitles }) => ancestorTitles[0] === String(pair))
        .map(({ status }) => status === 'failed'),
    );
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

export async function stockJestProblems(claims: readonly Claim[]): Promise<string[]> {
  const pairs: Pair[] = [];
  for (const claim of claims.filter(({ answer }) => answer.kata.kind === 'test')) {
    pairs.push(...(await pairsOf(claim)));
  }
  if (pairs.length === 0) return [];
  const stock = await byStockJest(pairs);
  console.log(`Compared ${plural(pairs.length, 'pair')} of tests and code with stock Jest.`);
  const marks = (failures: boolean[]): string =>
    failures.map((isFailed) => (isFailed ? '✗' : '✓')).join('');
  return pairs.flatMap(({ title, failures }, index) =>
    marks(failures) === marks(stock[index])
      ? []
      : `${title}: the tests give ${marks(failures)} here, but ${marks(stock[index])} in stock Jest.`,
  );
}
