import type { Circus } from '@jest/types';
import { nameOf, Referee, type RefereeOptions, showInJest } from '../referee/referee';
import type { Failure } from '../referee/results';
import { show } from '../text';
import { isTestProgram, type TestProgram } from './test-program';
import { type Findings, Trial } from './trial';

/** The referee of a test kata. It holds the trial once, and each spec reads one finding. */
class TrialReferee {
  #findings: Findings | undefined;

  constructor(
    private readonly options: RefereeOptions,
    private readonly program: TestProgram,
  ) {}

  readonly handleEvent = async (event: Circus.Event): Promise<void> => {
    const { globals, onPulse, onResult } = this.options;
    if (event.name === 'test_started') {
      this.#findings ??= await new Trial(this.program, onPulse).hold();
      Object.assign(globals, { __findings: this.#findings });
    }
    if (event.name === 'test_done') this.#report(event.test, this.#findings as Findings);
    if (event.name === 'test_skip' || event.name === 'test_todo') onResult(undefined);
  };

  #report(test: Circus.TestEntry, { logs, fault }: Findings): void {
    const [error] = test.errors.flat() as ({ failure?: Failure } | undefined)[];
    const failure =
      error && (error.failure ?? { cause: `The spec could not go on: ${show(error)}`, lines: [] });
    if (failure) showInJest(test, failure);
    this.options.onResult({ name: nameOf(test), failure, fault, logs });
  }
}

/** The referee that suits the answer. */
export function refereeFor(options: RefereeOptions): Referee | TrialReferee {
  const { program } = options;
  return isTestProgram(program) ? new TrialReferee(options, program) : new Referee(options);
}
