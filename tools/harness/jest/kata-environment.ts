import type { Context } from 'node:vm';
import type { EnvironmentContext, JestEnvironmentConfig } from '@jest/environment';
import type { Circus } from '@jest/types';
import { TestEnvironment } from 'jest-environment-node';
import { folderUnderTest, readAnswer } from '../course/answers';
import { course } from '../course/course';
import { verdictOn } from '../course/verdict';
import { inProject } from '../project';
import { bridgeForSpecs } from '../referee/realm';
import { noTimeout } from '../referee/referee';
import type { SpecResult } from '../referee/results';
import { workerScript } from '../referee/worker-script';
import { programOf } from '../trial/prepare';
import { refereeFor } from '../trial/trial-referee';
import { logsText } from '../views/failure';
import { outcomes } from './run-plan';

/** Jest's Node environment, with a referee between the specs and the answer. */
export class KataEnvironment extends TestEnvironment {
  readonly handleTestEvent: (event: Circus.Event, state: Circus.State) => Promise<void>;

  constructor(config: JestEnvironmentConfig, context: EnvironmentContext) {
    super(config, context);
    const kata = course().ofSpec(context.testPath);
    if (!kata) {
      throw new Error('A spec file is named after its kata, as in 04-bounded-pool.spec.ts');
    }
    bridgeForSpecs.runInContext(this.getVmContext() as Context);
    const answer = readAnswer(kata, folderUnderTest());
    const results: (SpecResult | undefined)[] = [];
    const referee = refereeFor({
      program: programOf(answer, inProject(answer.file)),
      globals: this.global,
      depth: 1,
      probing: 'failures',
      workerScript: kata.usesThreads ? workerScript : undefined,
      onResult: (result) => results.push(result),
    });

    this.handleTestEvent = async (event, state) => {
      // The referee stops runaway code. A timeout would only fail a paused debugger.
      if (event.name === 'run_start') state.testTimeout = noTimeout;
      await referee.handleEvent(event, state);
      if (event.name !== 'run_finish') return;
      const verdict = verdictOn(answer, results);
      outcomes.set(context.testPath, { verdict });
      // For an editor, which brings its own reporter.
      const logs = logsText(verdict.specs);
      if (logs) context.console.log(logs);
    };
  }
}
