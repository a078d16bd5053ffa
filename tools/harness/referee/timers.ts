import { promisify } from 'node:util';

export type Globals = typeof globalThis;
type Callback = (...args: unknown[]) => void;
type Kind = 'timeout' | 'interval' | 'immediate';

export interface PendingTimer {
  id: number;
  kind: Kind;
  delay: number;
  /** Its stack tells where the learner set the timer. */
  origin: Error;
  /** The timer of an `AbortSignal.timeout` cannot be cleared, so it is never a leak. */
  isBackground: boolean;
  handle: NodeJS.Timeout;
  cancel(): void;
}

/**
 * Keeps the books on the learner's timers. Each is passed on to the spec's globals at the moment
 * it is set, so it is fake when the spec's timers are, and real otherwise.
 */
export class Timers {
  readonly pending = new Map<number, PendingTimer>();
  /** The timers that have fired so far, and the delay that they asked for in all. */
  readonly fired = { count: 0, delayMs: 0 };
  /** While this is set, a new timer is handed to it and never armed. */
  divert: ((timer: Pick<PendingTimer, 'kind' | 'origin'>) => void) | undefined;
  onImmediate: (() => void) | undefined;
  /** Hears of an unref'd timer that fires when none of the others would have kept Node running. */
  onUnheld: ((origin: Error) => void) | undefined;
  #lastId = 0;

  constructor(
    private readonly globals: Globals,
    private readonly onThrow: (error: unknown) => void,
  ) {}

  /** Wraps a callback so that an error which nobody could catch is reported, not fatal. */
  contain(callback: Callback, args: unknown[] = []): () => void {
    if (typeof callback !== 'function') {
      throw new TypeError('The "callback" argument must be of type function');
    }
    return () => {
      try {
        callback(...args);
      } catch (error) {
        this.onThrow(error);
      }
    };
  }

  set(kind: Kind, run: () => void, ms?: unknown, isBackground: boolean = false): NodeJS.Timeout {
    const id = ++this.#lastId;
    // As in Node: a delay that is not a sensible number becomes 1 ms.
    const isSensible = Number(ms) >= 1 && Number(ms) < 2 ** 31;
    const delay = kind === 'immediate' ? 0 : isSensible ? Math.trunc(Number(ms)) : 1;
    const origin = new Error();
    if (this.divert) {
      this.divert({ kind, origin });
      return handleFor(
        id,
        () => {},
        () => {},
      );
    }
    const fire = (): void => {
      this.fired.count++;
      this.fired.delayMs += delay;
      if (!isBackground && !handle.hasRef() && !this.isHeld()) this.onUnheld?.(origin);
      if (kind !== 'interval') this.pending.delete(id);
      if (kind === 'immediate') this.onImmediate?.();
      run();
    };
    const arm = (): void => {
      this.clear(id);
      this.pending.set(id, {
        id,
        kind,
        delay,
        origin,
        isBackground,
        handle,
        cancel: this.#arm(kind, fire, delay),
      });
    };
    const handle = handleFor(id, arm, () => this.clear(id));
    arm();
    return handle;
  }

  isHeld(): boolean {
    return [...this.pending.values()].some((timer) => !timer.isBackground && timer.handle.hasRef());
  }

  #arm(kind: Kind, fire: () => void, delay: number): () => void {
    const { setImmediate, clearImmediate, setInterval, setTimeout, clearTimeout } = this.globals;
    if (kind === 'immediate') {
      const immediate = setImmediate(fire);
      return () => clearImmediate(immediate);
    }
    const timer = kind === 'interval' ? setInterval(fire, delay) : setTimeout(fire, delay);
    return () => clearTimeout(timer);
  }

  readonly clear = (handle: unknown): void => {
    this.pending.get(Number(handle))?.cancel();
    this.pending.delete(Number(handle));
  };

  clearAll(): void {
    for (const id of this.pending.keys()) this.clear(id);
  }
}

function handleFor(id: number, refresh: () => void, close: () => void): NodeJS.Timeout {
  let hasRef = true;
  const chained = (action: () => unknown) => () => (action(), handle);
  const handle: object = {
    ref: chained(() => (hasRef = true)),
    unref: chained(() => (hasRef = false)),
    hasRef: () => hasRef,
    refresh: chained(refresh),
    close: chained(close),
    [Symbol.dispose]: close,
    [Symbol.toPrimitive]: () => id,
  };
  return handle as NodeJS.Timeout;
}

/** The functions of `node:timers`, which are also globals. */
export function callbackTimers(timers: Timers, promises: Record<string, unknown>): object {
  const delayed =
    (kind: Kind) =>
    (callback: Callback, ms?: number, ...args: unknown[]) =>
      timers.set(kind, timers.contain(callback, args), ms);
  const immediate = (callback: Callback, ...args: unknown[]): unknown =>
    timers.set('immediate', timers.contain(callback, args));
  return {
    setTimeout: Object.assign(delayed('timeout'), { [promisify.custom]: promises.setTimeout }),
    setImmediate: Object.assign(immediate, { [promisify.custom]: promises.setImmediate }),
    setInterval: delayed('interval'),
    clearTimeout: timers.clear,
    clearImmediate: timers.clear,
    clearInterval: timers.clear,
  };
}
