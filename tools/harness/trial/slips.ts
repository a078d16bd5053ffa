import type { Config } from '@jest/types';
import { trialLimits } from '../limits';
import { linesAt, originOf } from '../referee/program';
import type { Failure, Line } from '../referee/results';
import { isError, show } from '../text';
import type { HiddenClock, RealTimer } from './hidden-clock';
import type { JestInRealm } from './jest-in-realm';
import type { TestProgram } from './test-program';

const advances = /^(advanceTimers|run(All|OnlyPending)Timers)/;

const words = {
  notFaked: (name: string) =>
    `It calls jest.${name}() while the timers are real, so that call does nothing. Call ` +
    'jest.useFakeTimers() first, for example in beforeEach.',
  fakedLate:
    'A timer is set here, before jest.useFakeTimers() is called. It stays a real timer, which ' +
    'the fake clock cannot move. Fake the timers first.',
  followsRealTime:
    'With advanceTimers, the fake clock follows the real one, so the test really waits. Leave ' +
    'that option out, and advance the clock yourself.',
  realWait: (ms: number) =>
    `It waits for a real timer of ${ms} ms. That makes a test slow, and flaky on a busy machine.`,
  neverFaked: 'Call jest.useFakeTimers() before the timer is set, and move the clock yourself.',
  missedByFakes:
    "Jest's fake timers miss node:timers, node:timers/promises, AbortSignal.timeout, and a " +
    'setTimeout that was stored before they were installed. To let time pass, await ' +
    'jest.advanceTimersByTimeAsync(ms).',
  realTimePassed:
    'It lets real time pass, in a loop that reads a clock or sleeps. Move a fake clock instead.',
  awaitsFirst:
    'It waits here for ever, so Jest would time it out. A fake timer is pending, and only your ' +
    'test can move the clock. Start the call without await, advance the clock far ' +
    'enough, and await last.',
  fakedTick:
    'It waits here for ever, so Jest would time it out. Jest fakes process.nextTick, ' +
    'queueMicrotask and setImmediate too. To let promise callbacks run, use ' +
    'await jest.advanceTimersByTimeAsync(0).',
  stuck:
    'It waits for ever, so Jest would time it out. No timer is pending, and nothing else is left ' +
    'that could end the wait. Is a promise of yours never settled, or done never called?',
  notAwaited: (kind: string) =>
    `Nothing awaits this expect(...).${kind}, so the test can end before it has checked ` +
    'anything. Put await before it, or keep its promise and await that later.',
  unheard: (reason: unknown) =>
    `A promise rejected while nothing was listening to it: ${show(reason)}\nNode reports that as ` +
    'an unhandled rejection. Attach expect(...).rejects or .catch() before you advance the ' +
    'clock or abort, and await it afterwards.',
  syncAdvance: (name: string) =>
    `It uses jest.${name}(), which runs timers but no promise callbacks, so code after an await ` +
    `has not yet run when it returns. Use await jest.${name}Async().`,
  advanceNotAwaited: (name: string) =>
    `Nothing awaits this jest.${name}(), so the test goes on before the clock has moved.`,
  realClock:
    "A real clock was read while the timers were fake. Jest's fake timers do not move the " +
    'performance of node:perf_hooks, nor a performance or Date that was stored before they were ' +
    'installed. Give the code a clock that moves with the fake timers.',
};

/** A promise of Jest's that nothing has awaited yet. */
interface Floating {
  kind: 'advance' | 'assertion';
  cause: string;
  origin: Error;
}

/** What has been seen of one test, with its hooks. */
class Notes {
  /** The first slip. It is refused even if the test passes. */
  slip: Failure | undefined;
  /** A likely cause, should the test fail. */
  suspicion: Failure | undefined;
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
  #readings = 0;
  #timerCount: () => unknown = () => 0;

  constructor(
    private readonly program: TestProgram,
    private readonly clock: HiddenClock,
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

  /** Ends one test's notes, and starts the next one's. */
  endTest(): Pick<Notes, 'slip' | 'suspicion'> {
    this.#checkReadings();
    for (const { cause, origin } of this.#notes.floating) this.#note(cause, origin);
    if (this.clock.ms - this.#notes.startMs > trialLimits.realMsPerTest) {
      this.#note(words.realTimePassed);
    }
    const notes = this.#notes;
    this.#notes = new Notes(this.clock.ms);
    return notes;
  }

  onRealTimer({ delay, origin }: RealTimer): void {
    if (!origin || delay <= trialLimits.realTimerMs) return;
    const cure = this.#isFaked ? words.missedByFakes : words.neverFaked;
    this.#note(`${words.realWait(delay)} ${cure}`, origin);
  }

  onTimeout(): void {
    for (const timer of this.clock.timers) this.onRealTimer(timer);
    const { suspicion } = this.#notes;
    if (!this.#isFaked) return this.#note(words.stuck);
    if (this.pausedLines.some(({ text }) => /nextTick|queueMicrotask|setImmediate/.test(text))) {
      return this.#note(words.fakedTick);
    }
    if (this.#timerCount() === 0) return this.#note(words.stuck);
    if (!suspicion?.lines.length) return this.#note(words.awaitsFirst);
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
    this.#notes.hasThrown = true;
  }

  onUnheard(reason: unknown): void {
    // A failed assertion is reported where it is awaited, or as one that nothing awaits.
    if (!isError(reason) || !/^expect\(/.test(reason.message)) this.#note(words.unheard(reason));
  }

  watchJest(jest: JestInRealm['jest']): void {
    const { useFakeTimers, useRealTimers } = jest;
    this.#timerCount = jest.getTimerCount;
    jest.useFakeTimers = (config) => {
      const early = [...this.clock.timers].find(({ origin }) => origin);
      if (early) this.#note(words.fakedLate, early.origin);
      if ((config as Config.FakeTimersConfig | undefined)?.advanceTimers) {
        this.#note(words.followsRealTime, new Error());
      }
      useFakeTimers(config);
      [this.#isFaked, this.#readings] = [true, this.clock.readings];
      return jest;
    };
    jest.useRealTimers = () => {
      this.#checkReadings();
      this.#isFaked = false;
      return useRealTimers();
    };
    for (const name of Object.keys(jest).filter((key) => advances.test(key))) {
      const advance = jest[name];
      jest[name] = (...args) => {
        if (!this.#isFaked) this.#note(words.notFaked(name), new Error());
        if (name.endsWith('Async')) {
          return this.#mustBeAwaited(advance(...args), 'advance', words.advanceNotAwaited(name));
        }
        if (/\bawait\b|\.then\(/.test(this.program.given.code)) {
          this.#notes.suspicion ??= {
            cause: words.syncAdvance(name),
            lines: originOf(this.program, new Error()),
          };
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

  #checkReadings(): void {
    if (this.#isFaked && this.clock.readings > this.#readings) {
      this.#notes.suspicion = { cause: words.realClock, lines: [] };
    }
    this.#readings = this.clock.readings;
  }

  #note(cause: string, origin?: Error): void {
    if (this.#notes.slip || this.#notes.hasThrown) return;
    const lines = originOf(this.program, origin);
    this.#notes.slip = { cause, lines: lines.length > 0 ? lines : this.pausedLines };
  }
}
