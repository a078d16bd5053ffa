import { answerLimits } from '../limits';
import { seededRandom } from '../seeded';
import { show } from '../text';
import type { Tracing, Where } from '../trace/tracing';
import { lostTimeoutNote, type TimeoutHolding } from './abort-signal';
import { originOf, type Program } from './program';
import { realImmediate, realTimeout } from './real';
import { type Failure, Fault, type Line, type Picture } from './results';
import { Sandbox } from './sandbox';
import { Threads } from './threads';
import type { Globals, Timers } from './timers';

const specIsOver = new Fault('The spec is over.');
const runsAsItLoads = 'Your file runs code as it loads, outside any call that the specs make.';

export interface AttemptOptions {
  program: Program;
  realm: Globals;
  globals: Globals;
  /** Set once this answer has run away, so that its later specs give up sooner. */
  isSuspect: boolean;
  holding: TimeoutHolding;
  /** How many times the everyday number of schedules to try. */
  depth: number;
  /** The source of a worker's first code, for a kata whose answers may start threads. */
  workerScript: (() => string) | undefined;
  /** For a run with probes in the answer. */
  tracing?: Tracing;
  keepsOrder?: boolean;
  onPulse?: () => void;
  onLine?: (line: string) => void;
}

/** One spec's dealings with a fresh copy of the answer. Specs reach it through test/support. */
export class Attempt {
  /** The first thing that the code did wrong, whatever the spec goes on to assert. */
  fault: Fault | undefined;
  /** The first unhandled rejection. The case goes on, since a rule may have broken before it. */
  strayRejection:
    ({ reason: unknown; promise: object } & Pick<Attempt, 'evidence' | 'cases'>) | undefined;
  /** Whether that rejection is all that is wrong. */
  isStrayTheFault = false;
  /** For the spec's hooks: it threw, or was ended because it waited with nothing left to wake it. */
  badEnding: 'threw' | 'stalled' | undefined;
  /** How many cases have begun. Each timeline is one. */
  cases = 0;
  /** Pictures what happened, should the spec fail. */
  evidence: { depict(): Picture } | undefined;
  /** The likely cause, should the current assertion fail. */
  diagnosis: string | undefined;
  /** What the current assertion is about. */
  where: Where | undefined;
  /** Something that the referee saw, and that may explain a failure. */
  remark: Failure | undefined;
  /** The call that `play` is running the clock for. */
  playing: { status: string } | undefined;
  readonly tracing: Tracing | undefined;
  /** The scenario's events, if they are kept. */
  readonly order: string[] | undefined;
  /** Hears of those events. It is undefined, and so costs nothing, in an ordinary run. */
  readonly onEvent: ((text: string, subject?: object) => void) | undefined;
  readonly threads: Threads;
  readonly sandbox: Sandbox;
  /** The share of each budget that the answer gets. */
  readonly share: number;
  readonly depth: number;
  /** The answer's own `Promise`. It adopts any other kind two microtasks late. */
  readonly Promise: PromiseConstructor;
  #exports: Record<string, unknown> | undefined;

  constructor(private readonly options: AttemptOptions) {
    const share = options.isSuspect ? answerLimits.suspectShare : 1;
    const { workerScript, holding, tracing, keepsOrder } = options;
    this.tracing = tracing;
    this.order = keepsOrder ? [] : undefined;
    if (tracing || keepsOrder) {
      this.onEvent = (text, subject) => {
        this.order?.push(text);
        tracing?.event(text, subject);
      };
    }
    this.share = share;
    this.depth = options.depth;
    this.Promise = options.realm.Promise;
    // An answer with a random pause gets the same verdict, and the same trace, every time.
    options.realm.Math.random = seededRandom(0);
    this.threads = new Threads({
      ...options,
      share,
      workerScript: workerScript as () => string,
      objection: () =>
        workerScript
          ? Boolean(this.timers.divert) && `${runsAsItLoads} It starts a thread. Remove that call.`
          : 'This kata is about one thread, so its answer cannot start a Worker.',
      isAwaited: () => this.playing?.status === 'pending' && !this.timers.isHeld(),
      onUnheld: (origin) => this.timers.isHeld() || this.timers.onUnheld?.(origin),
      refuse: (message, kind) => this.sandbox.refuse(message, kind),
      onFault: this.fail,
      onLine: (line) => this.sandbox.output.print(line),
    });
    this.sandbox = new Sandbox({
      ...options,
      program: tracing ? { ...options.program, code: tracing.code } : options.program,
      recorder: tracing?.recorder,
      share,
      threads: this.threads.api,
      signals: {
        holding,
        isCallPending: () => this.playing?.status === 'pending',
        onLost: (origin) => (this.remark = { cause: lostTimeoutNote, lines: this.origin(origin) }),
      },
      onFault: this.fail,
    });
  }

  get timers(): Timers {
    return this.sandbox.timers;
  }

  /** Grows whenever the answer does anything. */
  get activity(): number {
    return this.sandbox.activity;
  }

  readonly fail = (fault: Fault): void => {
    this.fault ??= fault;
    this.sandbox.guard.stop(fault);
    this.timers.clearAll();
  };

  /** Fails the spec for a stray rejection, now that its case has broken no other rule. */
  faultStrayRejection(): void {
    if (!this.strayRejection || this.fault) return;
    const { reason, evidence, cases } = this.strayRejection;
    Object.assign(this, { evidence, cases, isStrayTheFault: true });
    const message =
      `Unhandled rejection: ${show(reason)}\nA promise rejected while nothing was awaiting it, ` +
      'which would crash Node. Look for a promise that is awaited late or never, or for a ' +
      '.then() or .finally() whose own promise is dropped.';
    this.fail(new Fault(message, 'broken', this.origin(reason)));
  }

  /** Loads the file a turn ahead of the spec. A trial call at its foot then disturbs nothing. */
  async loadAhead(): Promise<void> {
    if (this.#exports) return;
    this.timers.divert = ({ kind, origin }) => {
      if (kind !== 'interval') return;
      const message = `${runsAsItLoads} It sets an interval, which would keep Node running.`;
      this.fail(new Fault(message, 'broken', this.origin(origin)));
    };
    this.#exports = this.#load();
    await new Promise<void>(this.nextTurn);
    this.timers.divert = undefined;
  }

  exported(name: string): unknown {
    this.#exports ??= this.#load();
    const value = this.#exports[name];
    if (value === undefined) {
      const cure =
        'default' in this.#exports
          ? 'It has a default export, but the specs import by name: remove the word "default".'
          : 'Keep its name, and the word "export".';
      this.fail(new Fault(`${this.options.program.file} does not export ${name}. ${cure}`));
    }
    if (this.fault) throw this.fault;
    return value;
  }

  #load(): Record<string, unknown> {
    const { problem } = this.options.program;
    try {
      if (problem === undefined) return { ...this.sandbox.load() };
      this.fail(new Fault(problem.cause, 'unusable', problem.lines));
    } catch (error) {
      this.fail(
        new Fault(`Loading your file threw ${show(error)}`, 'unusable', this.origin(error)),
      );
    }
    return {};
  }

  /** The learner's line that made this error, if there is one. */
  origin(error: unknown): Line[] {
    return originOf(this.options.program, error);
  }

  /** Calls back in the next real turn of the event loop, whatever timers the spec has faked. */
  nextTurn(this: void, callback: () => void): void {
    realImmediate(callback);
  }

  /** Like `nextTurn`, but leaves the processor to others meanwhile. */
  rest(this: void, callback: () => void): void {
    realTimeout(callback, 1);
  }

  /** Ends whatever the code left running, so that nothing spills into the next spec. */
  async close(): Promise<void> {
    this.sandbox.guard.stop(specIsOver);
    this.timers.clearAll();
    await this.threads.close();
    await new Promise<void>(this.nextTurn);
    this.timers.clearAll();
  }
}
