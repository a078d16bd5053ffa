import type { EventEmitter } from 'node:events';
import type { Attempt } from '../../tools/harness/referee/attempt';

/** The referee's record of the spec that is running. */
export function attempt(): Attempt {
  const { __attempt } = globalThis as { __attempt?: Attempt };
  if (!__attempt) {
    throw new Error(
      "Kata code can only be used inside a spec, under this project's jest.config.ts.",
    );
  }
  return __attempt;
}

/** The exports of the answer under test. Each spec gets a freshly loaded copy of the file. */
export function loadAnswer<Exports extends object>(): Exports {
  return new Proxy({} as Exports, { get: (_, name) => attempt().exported(String(name)) });
}

/** How many of the answer's timers have fired in this spec, and the delay that they asked for. */
export function timersFired(): { count: number; delayMs: number } {
  return { ...attempt().timers.fired };
}

/** How many workers the answer has started in this spec, and how many it has left running. */
export function threads(): { started: number; running: number } {
  const { started, running } = attempt().threads;
  return { started, running };
}

/** The `Worker` class that the answer gets. Each spec has one of its own. */
export function workerClass(): typeof EventEmitter {
  return (attempt().threads.api as unknown as { Worker: typeof EventEmitter }).Worker;
}

/** How many cases have begun in this spec, after adding any that it takes from an earlier spec. */
export function countCases(reused: number = 0): number {
  return (attempt().cases += reused);
}

/** Keeps one missing handler from failing every spec in which the work fails. */
export function forgiveUnhandledRejection(): void {
  attempt().strayRejection = undefined;
}

/** A promise for the answer to await, which it notices exactly when it would in plain Node. */
export function promiseForAnswer<T>(
  executor: (resolve: (value: T) => void, reject: (reason: unknown) => void) => void,
): Promise<T> {
  return new (attempt().Promise)(executor);
}
