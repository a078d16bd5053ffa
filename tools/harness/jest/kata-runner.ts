import { createEmptyTestResult, type TestEvents, type TestResult } from '@jest/test-result';
import JestRunner, { type Test, type TestWatcher } from 'jest-runner';
import type { Verdict } from '../course/verdict';
import { failureText } from '../views/failure';
import { asOrdinary, isOwnTest } from './own-tests';
import { outcomes, standIns } from './run-plan';

type Listener<Name extends keyof TestEvents> = (data: TestEvents[Name]) => void | Promise<void>;

/** Jest's own runner, but for the files whose verdict the plan has already. */
export class KataRunner extends JestRunner {
  readonly #listeners: { [Name in keyof TestEvents]?: Listener<Name> } = {};

  override on<Name extends keyof TestEvents>(name: Name, listener: Listener<Name>): () => void {
    Object.assign(this.#listeners, { [name]: listener });
    return super.on(name, listener);
  }

  override async runTests(tests: Test[], watcher: TestWatcher): Promise<void> {
    for (const test of tests) {
      const outcome = await standIns.get(test);
      outcomes.delete(test.path);
      if (!outcome) {
        await super.runTests([isOwnTest(test) ? asOrdinary(test) : test], watcher, {
          serial: true,
        });
        continue;
      }
      outcomes.set(test.path, outcome);
      await this.#listeners['test-file-start']?.([test]);
      await this.#listeners['test-file-success']?.([test, asJestResult(test, outcome.verdict)]);
    }
  }
}

function asJestResult({ path }: Test, { specs, skipped }: Verdict): TestResult {
  const testResults = specs.map(({ name, failure }): TestResult['testResults'][number] => {
    const titles = name.split(' › ');
    return {
      ancestorTitles: titles.slice(0, -1),
      title: titles[titles.length - 1],
      fullName: titles.join(' '),
      status: failure ? 'failed' : 'passed',
      failureMessages: failure ? [failureText(failure)] : [],
      failureDetails: [],
      numPassingAsserts: 0,
    };
  });
  const failures = testResults.flatMap(({ failureMessages }) => failureMessages);
  return {
    ...createEmptyTestResult(),
    testFilePath: path,
    testResults,
    failureMessage: failures.at(0),
    numFailingTests: failures.length,
    numPassingTests: specs.length - failures.length,
    numPendingTests: skipped,
  };
}
