import { getEventListeners } from 'node:events';
import v8 from 'node:v8';
import vm from 'node:vm';
import type { Timers } from './timers';

export const lostTimeoutNote =
  'Your AbortSignal.timeout never fired. Nothing held it but AbortSignal.any, so it was ' +
  'garbage-collected, as it can be on Node 20. Use setTimeout and an AbortController.';

function collectGarbage(): void {
  v8.setFlagsFromString('--expose-gc');
  const gc = vm.runInNewContext('gc') as () => void;
  v8.setFlagsFromString('--no-expose-gc');
  gc();
}

/**
 * Finds out whether one answer keeps hold of the timeouts that it combines. Collecting garbage is
 * slow, so what the first one shows stands for the rest.
 */
export class TimeoutHolding {
  #isHeld: boolean | undefined;

  survives(signal: WeakRef<AbortSignal>, letGo: () => void): boolean {
    if (this.#isHeld === undefined) {
      letGo();
      collectGarbage();
      this.#isHeld = signal.deref() !== undefined;
    }
    return this.#isHeld;
  }
}

export interface SignalOptions {
  holding: TimeoutHolding;
  /** Whether a call of the answer is under way, so that a timeout still matters. */
  isCallPending: () => boolean;
  onLost: (origin: Error) => void;
}

/** `AbortSignal`, with its `timeout` on the learner's timers and as weakly held as Node 20's. */
export function abortSignalOn(timers: Timers, options?: SignalOptions): typeof AbortSignal {
  const controllers = new WeakMap<AbortSignal, AbortController>();
  const combined = new WeakSet<AbortSignal>();
  const held = new Map<WeakRef<AbortSignal>, AbortSignal>();

  const isAtRisk = (signal: AbortSignal | undefined): boolean =>
    signal !== undefined && combined.has(signal) && getEventListeners(signal, 'abort').length === 0;

  const expire = (weak: WeakRef<AbortSignal>, origin: Error): void => {
    if (options?.isCallPending() && isAtRisk(held.get(weak))) {
      if (!options.holding.survives(weak, () => held.delete(weak))) return options.onLost(origin);
    }
    const reason = new DOMException('The operation was aborted due to timeout', 'TimeoutError');
    controllers.get(weak.deref() as AbortSignal)?.abort(reason);
  };

  const own = {
    timeout(ms: number): AbortSignal {
      AbortSignal.timeout(ms); // Node checks the argument.
      const controller = new AbortController();
      const weak = new WeakRef(controller.signal);
      controllers.set(controller.signal, controller);
      held.set(weak, controller.signal);
      timers.set('timeout', expire.bind(undefined, weak, new Error()), ms, true);
      return controller.signal;
    },
    any(signals: AbortSignal[]): AbortSignal {
      const signal = AbortSignal.any(signals);
      for (const source of signals) combined.add(source);
      return signal;
    },
  };
  return new Proxy(AbortSignal, {
    get: (target, key): unknown => Reflect.get(Object.hasOwn(own, key) ? own : target, key),
  });
}
