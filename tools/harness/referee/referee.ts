import type { Circus } from '@jest/types';
import { Attempt, type AttemptOptions } from './attempt';
import { explain } from './explain';
import { createRealm } from './realm';
import { Fault, type SpecResult } from './results';

type RefereeOptions = Omit<AttemptOptions, 'realm' | 'isSuspect'> & {
  onResult: (result: SpecResult) => void;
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
  #attempt: Attempt | undefined;
  #isSuspect = false;
  #restoreListeners: (() => void)[] = [];

  constructor(private readonly options: RefereeOptions) {}

  readonly handleEvent = async (event: Circus.Event): Promise<void> => {
    if (event.name === 'test_started') this.#begin();
    if (event.name === 'test_done') await this.#end(event.test);
  };

  #begin(): void {
    const attempt = new Attempt({
      ...this.options,
      realm: this.#realm,
      isSuspect: this.#isSuspect,
    });
    this.#attempt = attempt;
    Object.assign(this.options.globals, { __attempt: attempt });
    this.#restoreListeners = [
      takeOver('uncaughtException', (error) => isOurs(error) || attempt.sandbox.uncaught(error)),
      takeOver('unhandledRejection', (reason) => {
        if (!isOurs(reason)) attempt.strayRejection ??= { reason, evidence: attempt.evidence };
      }),
      takeOver('rejectionHandled', () => {}),
    ];
  }

  async #end(test: Circus.TestEntry): Promise<void> {
    const attempt = this.#attempt as Attempt;
    // Node reports an unhandled rejection only once the current turn is over.
    await new Promise<void>((resolve) => attempt.nextTurn(resolve));
    if (test.errors.length === 0) attempt.faultStrayRejection();
    const { fault } = attempt;
    const [error] = test.errors.flat() as unknown[];
    const failure = fault || test.errors.length > 0 ? explain(attempt, error) : undefined;
    await attempt.close();
    for (const restore of this.#restoreListeners) restore();

    this.#isSuspect ||= fault?.kind === 'runaway';
    if (failure !== undefined) {
      test.errors = [Object.assign(new Error(failure), { stack: failure })];
    }
    const logs = attempt.sandbox.output.lines;
    this.options.onResult({ name: nameOf(test), failure, fault: fault?.kind, logs });
  }
}

function isOurs(error: unknown): boolean {
  return error instanceof Fault;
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
