import type { Circus } from '@jest/types';
import { answerLimits } from '../limits';
import { failureText } from '../views/failure';
import { TimeoutHolding } from './abort-signal';
import type { AttemptOptions } from './attempt';
import { explain } from './explain';
import { cpuMs } from './real';
import { createRealm } from './realm';
import { type FirstRun, Reruns } from './rerun';
import { type Failure, notRun, type SpecResult } from './results';
import { Sitting } from './sitting';
import type { SpecFunction } from './spec-watch';

/**
 * Which specs are run again with probes. `steps` also gives the first one its trace, and `check`
 * is for showing that probes change nothing.
 */
export type Probing = 'none' | 'first failure' | 'failures' | 'steps' | 'check';

export type RefereeOptions = Omit<AttemptOptions, 'realm' | 'isSuspect' | 'holding'> & {
  probing: Probing;
  /** Called for every spec in turn, with undefined for one that is skipped. */
  onResult: (result: SpecResult | undefined) => void;
};

export const noTimeout: number = 2 ** 30;

export function nameOf(node: Circus.TestEntry | Circus.DescribeBlock): string {
  return node.parent?.parent ? `${nameOf(node.parent)} › ${node.name}` : node.name;
}

/** Puts our words in place of the errors that Jest would print for this spec. */
export function showInJest(test: Circus.TestEntry, failure: Failure): void {
  const text = failureText(failure);
  test.errors = [Object.assign(new Error(text), { stack: text })];
}

/**
 * Sees one answer through one kata's specs, by listening to the events of jest-circus. Both
 * `npm test` and the engine use it, which is why their verdicts agree.
 */
export class Referee {
  readonly #options: Omit<AttemptOptions, 'isSuspect'>;
  readonly #reruns: Reruns;
  readonly #startCpuMs = cpuMs();
  /** Undefined for a spec that is not run, since the answer has run away for too long. */
  #current: { sitting: Sitting; spec: SpecFunction } | undefined;
  #result: SpecResult | undefined;
  #isSuspect = false;
  #hasFailed = false;
  #hasTraced = false;

  constructor(private readonly options: RefereeOptions) {
    const keepsOrder = options.probing === 'check';
    this.#options = { ...options, keepsOrder, realm: createRealm(), holding: new TimeoutHolding() };
    this.#reruns = new Reruns(this.#options);
  }

  readonly handleEvent = async (event: Circus.Event, state: Circus.State): Promise<void> => {
    if (event.name === 'run_start') this.#addLastHook(state);
    if (event.name === 'test_started') this.#begin(event.test);
    if (event.name === 'test_fn_start') await this.#current?.sitting.attempt.loadAhead();
    if (event.name === 'test_done') this.#report(event.test);
    if (event.name === 'test_skip' || event.name === 'test_todo') this.options.onResult(undefined);
  };

  /** A spec can be run again only from a hook: after its hooks, Jest refuses to fake timers. */
  #addLastHook(state: Circus.State): void {
    const parent = state.rootDescribeBlock;
    const fn = async (): Promise<void> => {
      this.#result = await this.#end(state.currentlyRunningTest as Circus.TestEntry);
    };
    parent.hooks.push({
      type: 'afterEach',
      fn,
      parent,
      timeout: noTimeout,
      asyncError: new Error(),
      seenDone: false,
    });
  }

  #begin(test: Circus.TestEntry): void {
    const cpuLimit = answerLimits.runawayKataCpuMs * this.options.depth;
    if (this.#isSuspect && cpuMs() - this.#startCpuMs > cpuLimit) {
      this.#current = undefined;
      // jest-circus does not start a test that has an error already.
      test.errors.push(new Error('not run'));
      return;
    }
    const sitting = new Sitting({ ...this.#options, isSuspect: this.#isSuspect });
    const spec = test.fn as SpecFunction;
    this.#current = { sitting, spec };
    test.timeout = noTimeout;
    test.fn = () => sitting.watch.run(spec);
  }

  async #end(test: Circus.TestEntry): Promise<SpecResult> {
    if (!this.#current) return notRun(nameOf(test), 'runaway');
    const { sitting, spec } = this.#current;
    const { attempt } = sitting;
    const failure = await sitting.end(test.errors.flat());
    const fault = failure && attempt.fault?.kind;
    this.#isSuspect ||= fault === 'runaway';
    const result = { name: nameOf(test), failure, fault, logs: attempt.sandbox.output.lines };
    return fault === 'unusable' ? result : this.#probe({ test, spec, attempt, result });
  }

  async #probe(first: FirstRun): Promise<SpecResult> {
    const { probing } = this.options;
    let { result } = first;
    const isFirstFailure = result.failure !== undefined && !this.#hasFailed;
    this.#hasFailed ||= isFirstFailure;
    const isWanted = {
      none: false,
      'first failure': isFirstFailure,
      steps: isFirstFailure,
      failures: result.failure !== undefined,
      check: isFirstFailure || !this.#hasFailed,
    }[probing];
    // The guard has named a runaway's line already.
    if (isWanted && !this.#isSuspect) {
      result = await this.#reruns.illustrate(first, probing === 'check');
    }
    if (probing !== 'steps' || this.#hasTraced) return result;
    this.#hasTraced = true;
    return this.#reruns.trace({ ...first, result });
  }

  #report(test: Circus.TestEntry): void {
    const result = this.#result ?? { name: nameOf(test), logs: [] };
    this.#result = undefined;
    // Jest counts `expect.assertions` only now.
    if (!result.failure && test.errors.length > 0 && this.#current) {
      result.failure = explain(this.#current.sitting.attempt, test.errors.flat()[0]);
    }
    if (result.failure) showInJest(test, result.failure);
    this.options.onResult(result);
  }
}
