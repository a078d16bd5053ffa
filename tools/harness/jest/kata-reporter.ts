import type { AggregatedResult, Config, Reporter, TestResult } from '@jest/reporters';
import { course } from '../course/course';
import type { Kata } from '../course/kata';
import { folderUnderTest, readAnswer } from '../course/answers';
import {
  failureInFull,
  otherFailures,
  paint,
  paragraphs,
  progressTable,
  whereToWork,
} from '../views/terminal';
import { progressOf } from '../course/progress';
import { failedSpecs, type Verdict, verdictOn } from '../course/verdict';
import { indent } from '../text';

interface Outcome {
  kata: Kata;
  verdict: Verdict;
  output: string;
}

/** Prints progress, one failure per started kata, and what to do next. */
export class KataReporter implements Reporter {
  readonly #outcomes: Outcome[] = [];
  readonly #stream: NodeJS.WriteStream;
  #shortfall: string | undefined;

  constructor(private readonly config: Config.GlobalConfig) {
    this.#stream = config.json || config.useStderr ? process.stderr : process.stdout;
  }

  onTestResult(_test: unknown, result: TestResult): void {
    const kata = course().ofSpec(result.testFilePath);
    if (!kata || result.testExecError) {
      this.#stream.write(`${result.testFilePath}\n${result.failureMessage}\n`);
      return;
    }
    const ran = result.testResults.filter(({ status }) => ['passed', 'failed'].includes(status));
    if (ran.length === 0) return;
    const specs = ran.map(({ ancestorTitles, title, failureMessages }) => ({
      name: [...ancestorTitles, title].join(' › '),
      failure: failureMessages.at(0),
      logs: [],
    }));
    const answer = readAnswer(kata, folderUnderTest());
    const verdict = verdictOn(answer, specs);
    const output = indent(result.console?.map(({ message }) => message).join('\n') ?? '');
    this.#outcomes.push({ kata, verdict, output });
  }

  onRunComplete(_contexts: unknown, results: AggregatedResult): void {
    const outcomes = this.#outcomes;
    if (results.numRuntimeErrorTestSuites > 0) {
      this.#shortfall = 'A spec file could not be run. Has something in test/ been changed?';
    } else if (outcomes.length === 0 && results.numTotalTestSuites > 0) {
      this.#shortfall = 'No spec was run.';
    } else if (!this.config.testNamePattern && results.numPendingTests + results.numTodoTests > 0) {
      this.#shortfall = 'Some specs were skipped. Is there a .skip or an .only in test/?';
    }
    const report = paragraphs(
      ...outcomes.map(detailsOf),
      progressTable(outcomes.map(({ kata, verdict }) => [kata, progressOf(verdict)])),
      this.#shortfall ?? (outcomes.length > 0 && this.#nextStep()),
    );
    this.#stream.write(`${report}\n`);
  }

  /** Jest would call a run green in which specs were skipped, or `-t` matched none. */
  getLastError(): Error | undefined {
    return this.#shortfall === undefined ? undefined : new Error(this.#shortfall);
  }

  #nextStep(): string {
    const next = this.#outcomes.find(({ verdict }) => verdict.status !== 'passed');
    if (!next) {
      const isWholeCourse =
        this.#outcomes.length === course().katas.length && !this.config.testNamePattern;
      return paint('green', isWholeCourse ? 'Every kata is green.' : 'All of these are green.');
    }
    const isFresh = this.#outcomes.every(({ verdict }) => verdict.status === 'not-started');
    return paragraphs(
      `${paint('bold', `${isFresh ? 'Start with' : 'Next:'} ${next.kata.title}`)}\n${whereToWork(next.kata)}`,
      '"npm start" judges each save. "npm run hint" helps when you are stuck.',
    );
  }
}

function detailsOf({ kata, verdict, output }: Outcome): string {
  const [first] = failedSpecs(verdict);
  if (first && verdict.status !== 'not-started') {
    return paragraphs(failureInFull(kata, first), output, otherFailures(verdict));
  }
  return output && `${kata.title}\n${output}`;
}
