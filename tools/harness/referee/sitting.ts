import { types } from 'node:util';
import { Attempt, type AttemptOptions } from './attempt';
import { explain } from './explain';
import { type Failure, Fault } from './results';
import { type SpecWatch, watchSpec } from './spec-watch';

/** One run of one spec: its attempt, and all that has to be watched and undone round it. */
export class Sitting {
  readonly attempt: Attempt;
  readonly watch: SpecWatch;
  readonly #restorers: (() => void)[];

  constructor(options: AttemptOptions) {
    const attempt = new Attempt(options);
    this.attempt = attempt;
    this.watch = watchSpec(attempt, options.onPulse);
    Object.assign(options.globals, { __attempt: attempt });
    this.#restorers = [
      takeOver('uncaughtException', (error) => isOurs(error) || attempt.sandbox.uncaught(error)),
      takeOver('unhandledRejection', (reason, promise) => {
        const { evidence, cases } = attempt;
        if (!isOurs(reason)) attempt.strayRejection ??= { reason, promise, evidence, cases };
      }),
      takeOver('rejectionHandled', () => {}),
    ];
  }

  /** Says why the spec failed, if it did. `errors` is what it and its hooks threw. */
  async end(errors: readonly unknown[]): Promise<Failure | undefined> {
    const { attempt } = this;
    // Node reports an unhandled rejection only once the current turn is over.
    await new Promise<void>(attempt.nextTurn);
    if (errors.length === 0) attempt.faultStrayRejection();
    const failure = attempt.fault || errors.length > 0 ? explain(attempt, errors[0]) : undefined;
    if (attempt.tracing) attempt.tracing.recorder.isOn = false;
    await attempt.close();
    this.watch.end();
    for (const restore of this.#restorers) restore();
    return failure;
  }
}

function isOurs(error: unknown): boolean {
  return !types.isProxy(error) && error instanceof Fault;
}

/** Becomes the only listener for a process event. Returns a function that undoes that. */
export function takeOver(
  event: string,
  listener: (value: unknown, promise: object) => unknown,
): () => void {
  const emitter: NodeJS.EventEmitter = process;
  const others = emitter.listeners(event) as (() => void)[];
  emitter.removeAllListeners(event).on(event, listener);
  return () => {
    emitter.off(event, listener);
    for (const other of others) emitter.on(event, other);
  };
}
