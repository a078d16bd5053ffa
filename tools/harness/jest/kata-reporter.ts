import type { AggregatedResult, Config, Reporter, Test, TestResult } from '@jest/reporters';
import { course } from '../course/course';
import type { Kata } from '../course/kata';
import { progressOf } from '../course/progress';
import { scoreOf } from '../course/score';
import { indent, paragraphs } from '../text';
import { pointsText, stepBar, stepsDone } from '../views/steps';
import {
  details,
  learnerOutput,
  paint,
  skippedNote,
  summaryLine,
  titleWidth,
  whereToWork,
} from '../views/terminal';
import { isOwnTest, ownTestReport } from './own-tests';
import { type Outcome, outcomes, publicKataOf } from './run-plan';

interface Row extends Outcome {
  kata: Kata;
  isPrivate: boolean;
}

/** Prints progress, one failure per started kata, and what to do next. */
export class KataReporter implements Reporter {
  readonly #rows: Row[] = [];
  readonly #stream: NodeJS.WriteStream;
  #shortfall: string | undefined;

  constructor(private readonly config: Config.GlobalConfig) {
    this.#stream = config.json || config.useStderr ? process.stderr : process.stdout;
  }

  onTestResult(test: Test, result: TestResult): void {
    const [kata, outcome] = [course().ofSpec(test.path), outcomes.get(test.path)];
    if (isOwnTest(test)) {
      this.#stream.write(`${ownTestReport(result)}\n`);
    } else if (!kata || result.testExecError) {
      this.#stream.write(`${test.path}\n${result.failureMessage}\n`);
    } else if (!outcome) {
      this.#stream.write(`${workersReport(kata, result)}\n`);
    } else if (outcome.verdict.specs.length > 0) {
      this.#rows.push({ ...outcome, kata, isPrivate: !publicKataOf(test) });
    }
  }

  onRunComplete(_contexts: unknown, results: AggregatedResult): void {
    const files = results.testResults.map(({ testFilePath }) => ({ path: testFilePath }));
    if (files.length > 0 && files.every(isOwnTest)) return;
    const rows = this.#rows;
    const skipped = results.numPendingTests + results.numTodoTests;
    if (results.numRuntimeErrorTestSuites > 0) {
      this.#shortfall = 'A spec file could not be run. Has something in test/ been changed?';
    } else if (results.numTotalTests === skipped && results.numTotalTestSuites > 0) {
      this.#shortfall = 'No spec was run.';
    } else if (!this.config.testNamePattern && skipped > 0) {
      this.#shortfall = skippedNote;
    }
    const report = paragraphs(
      ...rows.map((row) => detailsOf(row, row === this.#next)),
      table(rows),
      rows.some(({ isUnchanged }) => isUnchanged) &&
        paint('dim', 'What is unchanged was not run again. "npm test -- --all" runs everything.'),
      this.#shortfall ?? (rows.length > 0 && this.#nextStep()),
    );
    this.#stream.write(`${report}\n`);
  }

  /** Jest would call a run green in which specs were skipped, or `-t` matched none. */
  getLastError(): Error | undefined {
    return this.#shortfall === undefined ? undefined : new Error(this.#shortfall);
  }

  get #next(): Row | undefined {
    return this.#rows.find(({ verdict }) => verdict.status !== 'passed');
  }

  #nextStep(): string {
    const next = this.#next;
    if (!next) {
      const isWhole = this.#rows.length === course().katas.length && !this.config.testNamePattern;
      return paint('green', isWhole ? 'Every kata is green.' : 'All of these are green.');
    }
    const isFresh = this.#rows.every(({ verdict }) => verdict.status === 'not-started');
    return paragraphs(
      `${paint('bold', `${isFresh ? 'Start with' : 'Next:'} ${next.kata.title}`)}\n${whereToWork(next.kata)}`,
      '"npm start" judges each save. "npm run hint" helps when you are stuck.',
    );
  }
}

/** Another runner may use worker processes, from which only Jest's own result comes back. */
function workersReport(kata: Kata, result: TestResult): string {
  const { numPassingTests: passed, numFailingTests: failed, failureMessage } = result;
  const status = failed === 0 && passed > 0 ? 'passed' : 'failed';
  const line = summaryLine(kata, { status, passed, total: passed + failed });
  return paragraphs(failureMessage?.trimEnd(), line);
}

function table(rows: readonly Row[]): string {
  const width = rows.length > 1 ? titleWidth(rows.map(({ kata }) => kata)) : 0;
  const lines = rows.map(({ kata, verdict, isUnchanged, isPrivate }) => {
    const isStarted = verdict.status !== 'not-started';
    const isScored = isStarted && !isPrivate && verdict.skipped === 0;
    return [
      summaryLine(kata, progressOf(verdict), width),
      isScored && pointsText(scoreOf(kata, verdict)),
      isScored && stepsDone(kata, verdict),
      isPrivate ? paint('dim', 'private') : isUnchanged && isStarted && paint('dim', 'unchanged'),
    ]
      .filter(Boolean)
      .join('  ');
  });
  return lines.join('\n');
}

function detailsOf({ kata, verdict, isPrivate, isAssumed }: Row, isNext: boolean): string {
  // A repair begins with its failure, so that is shown before any edit.
  const isIncident = kata.kind === 'repair' && isNext && !isAssumed;
  if (verdict.status !== 'passed' && (verdict.status !== 'not-started' || isIncident)) {
    return paragraphs(details(kata, verdict), !isPrivate && indent(stepBar(kata, verdict)));
  }
  const output = learnerOutput(verdict);
  return output && `${kata.title}\n${output}`;
}
