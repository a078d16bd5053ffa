import type { Attempt } from '../../tools/harness/referee/attempt';
import type { Act } from '../../tools/harness/trace/syntax';
import type { Where } from '../../tools/harness/trace/tracing';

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

/**
 * This moment, for a rule to point at later: the learner's line that is running or, if none is, the
 * awaits at which their calls are paused. It is undefined until a failed spec is run again.
 */
export function here(): Where | undefined {
  return attempt().tracing?.here();
}

/** Like `here`, but the await that the learner's code reached last, whether or not it is over. */
export function lastAwait(): Where | undefined {
  return attempt().tracing?.lastAwait();
}

/** Like `here`, with what led there: the last change to a variable, or the last `if`. */
export function hereAfter(act: Act): Where | undefined {
  return attempt().tracing?.hereAfter(act);
}

/** Whether this is the second run of a spec, with probes in the answer. */
export function isProbed(): boolean {
  return attempt().tracing !== undefined;
}

/** A promise for the answer to await, which it notices exactly when it would in plain Node. */
export function promiseForAnswer<T>(
  executor: (resolve: (value: T) => void, reject: (reason: unknown) => void) => void,
): Promise<T> {
  return new (attempt().Promise)(executor);
}
