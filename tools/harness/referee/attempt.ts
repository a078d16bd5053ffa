import { type Program, quoteOrigin } from './program';
import { realImmediate, realTimeout } from './real';
import { Fault } from './results';
import { Sandbox } from './sandbox';
import { show } from '../text';
import { Threads } from './threads';
import type { Globals, Timers } from './timers';

const specIsOver = new Fault('The spec is over.');

export interface AttemptOptions {
  program: Program;
  realm: Globals;
  globals: Globals;
  /** Set once this answer has run away, so that its later specs give up sooner. */
  isSuspect: boolean;
  /** How many times the everyday number of schedules to try. */
  depth?: number;
  workerScript: () => string;
  onPulse?: () => void;
  onLine?: (line: string) => void;
}

/** One spec's dealings with a fresh copy of the answer. Specs reach it through test/support. */
export class Attempt {
  /** The first thing that the code did wrong, whatever the spec goes on to assert. */
  fault: Fault | undefined;
  /** The first unhandled rejection. The case goes on, since a rule may have broken before it. */
  strayRejection: { reason: unknown; evidence: Attempt['evidence'] } | undefined;
  /** Draws what happened, should the spec fail. */
  evidence: { draw(): string } | undefined;
  /** The likely cause, should the current assertion fail. */
  diagnosis: string | undefined;
  readonly threads: Threads;
  readonly isSuspect: boolean;
  readonly depth: number;
  /** The answer's own `Promise`. It adopts any other kind two microtasks late. */
  readonly Promise: PromiseConstructor;
  #sandbox: Sandbox | undefined;
  #exports: Record<string, unknown> | undefined;

  constructor(private readonly options: AttemptOptions) {
    this.isSuspect = options.isSuspect;
    this.depth = options.depth ?? 1;
    this.Promise = options.realm.Promise;
    this.threads = new Threads({
      ...options,
      budgetMs: options.isSuspect ? 200 : 1000,
      refuse: (message) => this.sandbox.refuse(message),
      onFault: this.fail,
      onLine: (line) => this.sandbox.output.print(line),
    });
  }

  /** Made on first use, by when the spec has chosen fake or real timers. */
  get sandbox(): Sandbox {
    const { options, threads } = this;
    const budgetMs = options.isSuspect ? 50 : 1000;
    this.#sandbox ??= new Sandbox({
      ...options,
      budgetMs,
      threads: threads.api,
      onFault: this.fail,
    });
    return this.#sandbox;
  }

  get timers(): Timers {
    return this.sandbox.timers;
  }

  get steps(): number {
    return this.sandbox.guard.steps;
  }

  readonly fail = (fault: Fault): void => {
    this.fault ??= fault;
    this.#sandbox?.guard.stop(fault);
  };

  /** Fails the spec for a stray rejection, now that its case has broken no other rule. */
  faultStrayRejection(): void {
    if (!this.strayRejection || this.fault) return;
    const { reason, evidence } = this.strayRejection;
    this.evidence = evidence;
    this.strayRejection = undefined;
    this.fail(
      new Fault(
        `Unhandled rejection: ${show(reason)}\nA promise rejected while nothing was awaiting it, ` +
          'which would crash Node. Look for a promise that is awaited late or never, or for a ' +
          `.then() or .finally() whose own promise is dropped.${this.origin(reason)}`,
      ),
    );
  }

  exported(name: string): unknown {
    this.#exports ??= this.#load();
    const value = this.#exports[name];
    if (value === undefined) {
      const { file } = this.options.program;
      this.fail(
        new Fault(`${file} does not export ${name}. Keep its name, and the word "export".`),
      );
    }
    if (this.fault) throw this.fault;
    return value;
  }

  #load(): Record<string, unknown> {
    const { problem } = this.options.program;
    try {
      if (problem === undefined) return { ...this.sandbox.load() };
      this.fail(new Fault(problem, 'unusable'));
    } catch (error) {
      const message = `Loading your file threw ${show(error)}${this.origin(error)}`;
      this.fail(new Fault(message, 'unusable'));
    }
    return {};
  }

  /** The learner's line that made this error, as a paragraph, or nothing. */
  origin(error: unknown): string {
    return quoteOrigin(this.options.program, error);
  }

  /** Calls back in the next real turn of the event loop, whatever timers the spec has faked. */
  nextTurn(callback: () => void): void {
    realImmediate(callback);
  }

  /** Like `nextTurn`, but leaves the processor to others meanwhile. */
  rest(callback: () => void): void {
    this.options.onPulse?.();
    realTimeout(callback, 1);
  }

  /** Ends whatever the code left running, so that nothing spills into the next spec. */
  async close(): Promise<void> {
    this.#sandbox?.guard.stop(specIsOver);
    this.#sandbox?.timers.clearAll();
    await this.threads.close();
    await new Promise<void>((resolve) => this.nextTurn(resolve));
    this.#sandbox?.timers.clearAll();
  }
}
