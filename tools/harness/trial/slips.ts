import type { Config } from '@jest/types';
import { trialLimits } from '../limits';
import { linesAt, originOf } from '../referee/program';
import type { Failure, Line } from '../referee/results';
import type { Globals } from '../referee/timers';
import { isError } from '../text';
import type { HiddenClock, RealTimer } from './hidden-clock';
import type { JestInRealm } from './jest-in-realm';
import { words } from './slip-words';
import type { TestProgram } from './test-program';

const advances = /^(advanceTimers|run(All|OnlyPending)Timers)/;
const crashes = /is not (a function|defined)|^Cannot read properties|^Value of "this"/;

/** A promise of Jest's that nothing has awaited yet. */
interface Floating {
  kind: 'advance' | 'assertion';
  cause: string;
  origin: Error;
}

/** Likely causes, should a test fail. Few tests do, so the lines are looked up later. */
export type Suspicions = Partial<
  Record<'realClock' | 'dateJumped' | 'syncAdvance' | 'stillRunning', () => Failure>
>;

/** What the fake timers keep on their own `setTimeout`. */
interface FakeClock {
  jobs?: unknown[];
  timers?: Map<number, { delay?: number }>;
}

/** What has been seen of one test, with its hooks. */
class Notes {
  /** The first slip. It is refused even if the test passes. */
  slip: Failure | undefined;
  readonly suspicions: Suspicions = {};
  /** The calls and loop turns of the code under test. */
  steps = 0;
  stepsAtThrow: number | undefined;
  /** What follows a failure is its effect, and no slip. */
  hasThrown = false;
  pausedAt: [line: number, column: number] | undefined;
  readonly floating = new Set<Floating>();

  constructor(readonly startMs: number) {}
}

/** Watches how tests use Jest, to name the usual slips of test writers. It changes no result. */
export class Slips {
  #notes = new Notes(0);
  #isFaked = false;
  #isInstalling = false;
  hasReadRealClock = false;
  #timerCount: () => unknown = () => 0;

  constructor(
    private readonly program: TestProgram,
    private readonly clock: HiddenClock,
    private readonly realm: Globals,
  ) {}

  /** The await at which the test paused last. */
  get pausedLines(): Line[] {
    const { pausedAt } = this.#notes;
    return pausedAt ? linesAt(this.program, ...pausedAt) : [];
  }

  /** Called by each marked await. */
  readonly awaits = (line: number, column: number, value: unknown): unknown => {
    this.#notes.pausedAt = [Number(line), Number(column)];
    return value;
  };

  /** Called at the very moment when the body of a test or hook throws. */
  readonly throws = (error: unknown): unknown => {
    this.#notes.stepsAtThrow = this.#notes.steps;
    return error;
  };

  /** Ends one test's notes, and starts the next one's. */
  endTest(): Pick<Notes, 'slip' | 'suspicions'> {
    for (const { cause, origin } of this.#notes.floating) this.#note(cause, origin);
    if (this.clock.ms - this.#notes.startMs > trialLimits.realMsPerTest) {
      this.#note(words.realTimePassed);
    }
    const notes = this.#notes;
    this.#notes = new Notes(this.clock.ms);
    return notes;
  }

  onCodeStep(): void {
    this.#notes.steps++;
  }

  onRealReading(): void {
    if (this.#isInstalling) return;
    this.hasReadRealClock = true;
    if (this.#isFaked) this.#suspect('realClock', words.realClock);
  }

  onRealTimer({ delay, origin }: RealTimer): void {
    if (!origin || delay <= trialLimits.realTimerMs) return;
    const cure = this.#isFaked ? words.missedByFakes : words.neverFaked;
    const hasTimers = /\bset(Timeout|Interval)\b/.test(this.program.given.code);
    this.#note(`${words.realWait(delay)} ${hasTimers ? cure : words.sleepsLongEnough}`, origin);
  }

  onTimeout(): void {
    for (const timer of this.clock.timers) this.onRealTimer(timer);
    const suspicion = this.#notes.suspicions.syncAdvance?.();
    if (!this.#isFaked) return this.#note(words.stuck);
    const { jobs = [], timers = [] } = (Reflect.get(this.realm.setTimeout, 'clock') ??
      {}) as FakeClock;
    if (jobs.length > 0 || [...timers.values()].some(({ delay }) => !delay)) {
      return this.#note(words.fakedTick);
    }
    if (this.#timerCount() === 0) return this.#note(words.stuck);
    if (!suspicion?.lines.length) {
      return this.#note(this.#notes.pausedAt ? words.awaitsFirst : words.neverAdvances);
    }
    this.#notes.slip ??= {
      cause: `It waits for ever, so Jest would time it out. ${suspicion.cause}`,
      lines: [...suspicion.lines, ...this.pausedLines],
    };
  }

  onThrow(): void {
    // An assertion that was kept for later is never reached now, which is no slip.
    for (const { cause, origin, kind } of this.#notes.floating) {
      if (kind === 'advance') this.#note(cause, origin);
    }
    const { steps, stepsAtThrow = steps, suspicions } = this.#notes;
    if (steps > stepsAtThrow) {
      const cause = `${words.stillRunning} ${this.#isFaked ? words.drainFaked : words.drainReal}`;
      const lines = this.pausedLines;
      suspicions.stillRunning ??= () => ({ cause, lines });
    }
    this.#notes.hasThrown = true;
  }

  onUnheard(reason: unknown): void {
    const message = isError(reason) ? reason.message : '';
    // A failed assertion is reported where it is awaited, or as one that nothing awaits.
    if (/^expect\(/.test(message)) return;
    this.#note(crashes.test(message) ? words.crashed(reason) : words.unheard(reason));
  }

  watchJest(jest: JestInRealm['jest']): void {
    const { useFakeTimers, useRealTimers, setSystemTime } = jest;
    this.#timerCount = jest.getTimerCount;
    jest.useFakeTimers = (config) => {
      const early = [...this.clock.timers].find(({ origin }) => origin);
      if (early) this.#note(words.fakedLate, early.origin);
      if ((config as Config.FakeTimersConfig | undefined)?.advanceTimers) {
        this.#note(words.followsRealTime, new Error());
      }
      this.#isInstalling = true;
      useFakeTimers(config);
      [this.#isFaked, this.#isInstalling] = [true, false];
      return jest;
    };
    jest.useRealTimers = () => {
      this.#isFaked = false;
      return useRealTimers();
    };
    jest.setSystemTime = (time) => {
      // Before the code has run, it only chooses the date at which the test starts.
      if (this.#notes.steps > 0) this.#suspect('dateJumped', words.dateJumped);
      return setSystemTime(time);
    };
    for (const name of Object.keys(jest).filter((key) => advances.test(key))) {
      const advance = jest[name];
      jest[name] = (...args) => {
        if (!this.#isFaked) this.#note(words.notFaked(name), new Error());
        if (name.endsWith('Async')) {
          return this.#mustBeAwaited(advance(...args), 'advance', words.advanceNotAwaited(name));
        }
        if (/\bawait\b|\.then\(/.test(this.program.given.code)) {
          this.#suspect('syncAdvance', words.syncAdvance(name));
        }
        return advance(...args);
      };
    }
  }

  watchExpect(expect: JestInRealm['expect']): JestInRealm['expect'] {
    const watched = (matchers: object, kind: string): object =>
      new Proxy(matchers, {
        get: (_, name): unknown => {
          const matcher = Reflect.get(matchers, name) as (...args: unknown[]) => unknown;
          if (name === 'not') return watched(matcher, kind);
          if (typeof matcher !== 'function') return matcher;
          return (...args: unknown[]) =>
            this.#mustBeAwaited(matcher(...args), 'assertion', words.notAwaited(kind));
        },
      });
    return new Proxy(expect, {
      apply(_, self, args): unknown {
        const expectation = Reflect.apply(expect, self, args) as Record<string, object>;
        for (const kind of ['resolves', 'rejects']) {
          expectation[kind] = watched(expectation[kind], kind);
        }
        return expectation;
      },
    });
  }

  /** `await`, `then` and `Promise.all` all read a promise's constructor, and so show themselves. */
  #mustBeAwaited(promise: unknown, kind: Floating['kind'], cause: string): unknown {
    const [{ floating }, entry] = [this.#notes, { kind, cause, origin: new Error() }];
    const { constructor } = promise as object;
    floating.add(entry);
    return Object.defineProperty(promise, 'constructor', {
      get: () => (floating.delete(entry), constructor),
    });
  }

  #suspect(name: keyof Suspicions, cause: string): void {
    if (this.#notes.suspicions[name]) return;
    const origin = new Error();
    this.#notes.suspicions[name] = () => ({ cause, lines: originOf(this.program, origin) });
  }

  #note(cause: string, origin?: Error): void {
    if (this.#notes.slip || this.#notes.hasThrown) return;
    const lines = originOf(this.program, origin);
    this.#notes.slip = { cause, lines: lines.length > 0 ? lines : this.pausedLines };
  }
}
