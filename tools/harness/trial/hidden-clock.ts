import type { Globals } from '../referee/timers';

/** Every run starts at the same moment, so that the time cannot tell one run from another. */
const startsAt = { date: Date.UTC(2025, 0, 6, 9, 30), performance: 512.25 };
/** A real clock moves between two readings, and a loop may be waiting for it to. */
const msPerReading = 0.01;

export interface RealTimer {
  dueAt: number;
  /** 0 for an immediate. */
  delay: number;
  fire: () => void;
  /** Its stack tells where it was set. Jest's own timeouts, and immediates, have none. */
  origin?: Error;
}

interface ClockOptions {
  onDeadline: () => void;
  onReading: () => void;
  /** How long the process is held up before each reading, as on a busy machine. */
  stallMs: number;
}

/**
 * Plays the part of real time for one run: of all that Jest's fake timers miss, or have not been
 * asked to fake. When nothing else can happen it jumps to its next timer, so nobody waits.
 */
export class HiddenClock {
  readonly timers = new Set<RealTimer>();
  /** The time that has passed. */
  ms = 0;
  /** The real timers and clocks, under the names that they have in Node. */
  readonly globals: Globals;
  /** For jest-circus, which times each test. */
  readonly deadlines: object;

  constructor(realm: Globals, { onDeadline, onReading, stallMs }: ClockOptions) {
    const clear = (timer: RealTimer): boolean => this.timers.delete(timer);
    let stalledMs = 0;
    const read = (): number => {
      onReading();
      return (this.ms += msPerReading) + (stalledMs += stallMs);
    };
    this.globals = {
      setImmediate: (fire: () => void) => this.#set(fire, 0),
      setTimeout: (fire: () => void, delay: number) => this.#set(fire, delay, new Error()),
      setInterval: (fire: () => void, delay: number) => {
        const again = (): void => {
          this.timers.add(Object.assign(timer, { dueAt: this.ms + delay }));
          fire();
        };
        const timer = this.#set(again, delay, new Error());
        return timer;
      },
      clearImmediate: clear,
      clearTimeout: clear,
      Date: dateOn(realm, () => Math.floor(startsAt.date + read())),
      performance: new Performance(() => startsAt.performance + read()),
      process: { hrtime: hrtimeOn(() => startsAt.performance + read()) },
    } as unknown as Globals;
    this.deadlines = {
      [Symbol.for('jest-native-now')]: () => this.ms,
      setTimeout: (fire: () => void, delay: number) =>
        this.#set(() => (onDeadline(), fire()), Number(delay) || 1),
      clearTimeout: clear,
    };
  }

  #set(fire: () => void, delay: number, origin?: Error): RealTimer {
    const timer = { dueAt: this.ms + delay, delay, fire, origin };
    this.timers.add(timer);
    return timer;
  }

  /** Moves on to the timer that is due first, and hands it over to be fired. */
  takeNext(): RealTimer | undefined {
    let next: RealTimer | undefined;
    for (const timer of this.timers) if (!next || timer.dueAt < next.dueAt) next = timer;
    if (!next) return undefined;
    this.timers.delete(next);
    // Even a turn takes some time, or a poll on immediates would keep every timer from firing.
    this.ms = Math.max(this.ms + msPerReading / 10, next.dueAt);
    return next;
  }
}

/** Like Node's, its `now` throws when it is called without its object. */
class Performance {
  readonly timeOrigin = startsAt.date - startsAt.performance;
  readonly #read: () => number;

  constructor(read: () => number) {
    this.#read = read;
  }

  now(): number {
    if (!(this instanceof Performance)) {
      throw new TypeError('Value of "this" must be of type Performance');
    }
    return this.#read();
  }
}

function dateOn({ Date }: Globals, now: () => number): DateConstructor {
  Date.now = now;
  return new Proxy(Date, {
    apply: () => String(new Date(now())),
    construct: (_, args, type) =>
      Reflect.construct(Date, args.length > 0 ? args : [now()], type) as Date,
  });
}

function hrtimeOn(read: () => number): object {
  const bigint = (): bigint => BigInt(Math.round(read() * 1e6));
  const hrtime = ([seconds, nanoseconds] = [0, 0]): number[] => {
    const passed = Number(bigint()) - seconds * 1e9 - nanoseconds;
    return [Math.floor(passed / 1e9), passed % 1e9];
  };
  return Object.assign(hrtime, { bigint });
}
