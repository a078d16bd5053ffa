import type { EnvironmentContext, JestEnvironmentConfig } from '@jest/environment';
import type { Circus } from '@jest/types';
import { TestEnvironment } from 'jest-environment-node';
import { course } from '../course/course';
import { folders, inProject } from '../project';
import { type Answer, folderUnderTest, readAnswer } from '../course/answers';
import { failureInFull } from '../views/terminal';
import { rememberProgress } from '../course/progress';
import { verdictOn } from '../course/verdict';
import { compile } from '../referee/compile';
import { nameOf, Referee } from '../referee/referee';
import { logsToShow, type SpecResult, stuckInOneCall } from '../referee/results';
import { wrap } from '../text';
import { workerScript } from '../referee/worker-script';
import { endJestUnlessCalledAgain } from './last-resort';

/** Jest's Node environment, with a referee between the specs and the answer. */
export class KataEnvironment extends TestEnvironment {
  readonly #referee: Referee;
  readonly #results: SpecResult[] = [];
  readonly #console: Console;
  readonly #answer: Answer;
  #isWholeRun = true;
  #ifStuck: string | undefined;

  constructor(config: JestEnvironmentConfig, context: EnvironmentContext) {
    super(config, context);
    const kata = course().ofSpec(context.testPath);
    if (!kata) {
      throw new Error('A spec file is named after its kata, as in 04-bounded-pool.spec.ts');
    }
    this.#answer = readAnswer(kata, folderUnderTest());
    this.#console = context.console;
    this.#referee = new Referee({
      program: compile(this.#answer, inProject(this.#answer.file)),
      globals: this.global,
      workerScript,
      onPulse: () => endJestUnlessCalledAgain(this.#ifStuck),
      onResult: (result) => this.#results.push(result),
    });
  }

  async handleTestEvent(event: Circus.Event): Promise<void> {
    if (event.name === 'test_started') this.#watch(nameOf(event.test));
    await this.#referee.handleEvent(event);
    if (event.name === 'test_done') this.#watch(undefined);
    if (event.name === 'test_skip') this.#isWholeRun = false;
    if (event.name === 'run_finish') this.#finish();
  }

  #watch(name: string | undefined): void {
    const failure = wrap(`${stuckInOneCall} The remaining specs were not run.`);
    this.#ifStuck = name && `${failureInFull(this.#answer.kata, { name, failure, logs: [] })}\n`;
    endJestUnlessCalledAgain(this.#ifStuck);
  }

  #finish(): void {
    const logs = logsToShow(this.#results);
    if (logs) this.#console.log(logs);
    if (this.#isWholeRun && folderUnderTest() === folders.learner) {
      rememberProgress(this.#answer, verdictOn(this.#answer, this.#results));
    }
  }
}
