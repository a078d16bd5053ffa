import { types } from 'node:util';
import type { Circus } from '@jest/types';
import { answerLimits } from '../limits';
import { failureText } from '../views/failure';
import { TimeoutHolding } from './abort-signal';
import { Attempt, type AttemptOptions } from './attempt';
import { explain } from './explain';
import { cpuMs } from './real';
import { createRealm } from './realm';
import { Fault, notRun, type SpecResult } from './results';
import { watchSpec } from './spec-watch';

type RefereeOptions = Omit<AttemptOptions, 'realm' | 'isSuspect' | 'holding'> & {
  /** Called for every spec in turn, with undefined for one that is skipped. */
  onResult: (result: SpecResult | undefined) => void;
};

export function nameOf(node: Circus.TestEntry | Circus.DescribeBlock): string {
  return node.parent?.parent ? `${nameOf(node.parent)} › ${node.name}` : node.name;
}

/**
 * Sees one answer through one kata's specs, by listening to the events of jest-circus. Both
 * `npm test` and the engine use it, which is why their verdicts agree.
 */
export class Referee {
  readonly #realm = createRealm();
  readonly #holding = new TimeoutHolding();
  readonly #startCpuMs = cpuMs();
  /** Undefined for a spec that is not run, since the answer has run away for too long. */
  #attempt: Attempt | undefined;
  #isSuspect = false;
  #tidyUp: (() => void)[] = [];

  constructor(private readonly options: RefereeOptions) {}

  readonly handleEvent = async (event: Circus.Event): Promise<void> => {
    if (event.name === 'test_started') this.#begin(event.test);
    if (event.name === 'test_fn_start') await this.#attempt?.loadAhead();
    if (event.name === 'test_done') this.#report(event.test, await this.#end(event.test));
    if (event.name === 'test_skip' || event.name === 'test_todo') this.options.onResult(undefined);
  };

  #begin(test: Circus.TestEntry): void {
    const { globals, depth, onPulse } = this.options;
    if (this.#isSuspect && cpuMs() - this.#startCpuMs > answerLimits.runawayKataCpuMs * depth) {
      this.#attempt = undefined;
      // jest-circus does not start a test that has an error already.
      test.errors.push(new Error('not run'));
      return;
    }
    const attempt = new Attempt({
      ...this.options,
      realm: this.#realm,
      holding: this.#holding,
      isSuspect: this.#isSuspect,
    });
    this.#attempt = attempt;
    Object.assign(globals, { __attempt: attempt });
    this.#tidyUp = [
      watchSpec(test, attempt, onPulse),
      takeOver('uncaughtException', (error) => isOurs(error) || attempt.sandbox.uncaught(error)),
      takeOver('unhandledRejection', (reason) => {
        if (!isOurs(reason)) attempt.strayRejection ??= { reason, evidence: attempt.evidence };
      }),
      takeOver('rejectionHandled', () => {}),
    ];
  }

  async #end(test: Circus.TestEntry): Promise<SpecResult> {
    const attempt = this.#attempt;
    if (!attempt) return notRun(nameOf(test), 'runaway');
    // Node reports an unhandled rejection only once the current turn is over.
    await new Promise<void>(attempt.nextTurn);
    if (test.errors.length === 0) attempt.faultStrayRejection();
    const { fault } = attempt;
    const [error] = test.errors.flat() as unknown[];
    const failure = fault || test.errors.length > 0 ? explain(attempt, error) : undefined;
    await attempt.close();
    for (const undo of this.#tidyUp) undo();

    this.#isSuspect ||= fault?.kind === 'runaway';
    return { name: nameOf(test), failure, fault: fault?.kind, logs: attempt.sandbox.output.lines };
  }

  #report(test: Circus.TestEntry, result: SpecResult): void {
    if (result.failure) {
      const text = failureText(result.failure);
      test.errors = [Object.assign(new Error(text), { stack: text })];
    }
    this.options.onResult(result);
  }
}

function isOurs(error: unknown): boolean {
  return !types.isProxy(error) && error instanceof Fault;
}

/** Becomes the only listener for a process event. Returns a function that undoes that. */
function takeOver(event: string, listener: (value: unknown) => unknown): () => void {
  const emitter: NodeJS.EventEmitter = process;
  const others = emitter.listeners(event) as (() => void)[];
  emitter.removeAllListeners(event).on(event, listener);
  return () => {
    emitter.off(event, listener);
    for (const other of others) emitter.on(event, other);
  };
}
