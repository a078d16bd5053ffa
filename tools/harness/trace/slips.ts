// The slips that cut across katas. Each is named only once it has been seen to have its effect.
import { types } from 'node:util';
import type { Site } from './probes';
import type { Frame, Listener } from './recorder';
import type { Step } from './trace';
import { stateOf } from './values';

export interface Slip {
  sentence: string;
  line: number;
}

const givesNoPromise = /^(set(Timeout|Immediate|Interval)|nextTick|queueMicrotask|forEach)$/;

function whyNoPromise({ name = '' }: Site, value: unknown): string | false {
  if (types.isPromise(value) || types.isProxy(value)) return false;
  if (givesNoPromise.test(name)) {
    const cure = name.startsWith('set') ? ', unless it is imported from node:timers/promises' : '';
    return `${name} returns none${cure}`;
  }
  if (typeof value === 'function') return 'it is a function, which has not been called';
  return (
    Array.isArray(value) && value.some(types.isPromise) && 'an array of them needs Promise.all'
  );
}

export class Slips implements Listener {
  /** The slips that are sure to have an effect, and so are noted as soon as they happen. */
  readonly #seen: Slip[] = [];
  readonly #forEachCalls = new Set<Frame>();
  readonly #returnedFromTry: { promise: Promise<unknown>; line: number }[] = [];
  readonly #droppedThens = new Map<object, Site>();
  /** Code that settles a promise by hand drops others on purpose. */
  #settlesByHand = false;

  onProbe(kind: Step['kind'], frame: Frame, value?: unknown): void {
    const { site, start, ending, exit } = frame;
    const why = kind === 'pause' && site.role === undefined && whyNoPromise(site, value);
    if (why) {
      this.#seen[0] ??= {
        sentence: `This awaits something that is no promise: ${why}.`,
        line: site.line,
      };
    }

    if (kind === 'pause' && start.name === 'forEach callback') this.#forEachCalls.add(frame);
    if (kind === 'return' || kind === 'throw') this.#forEachCalls.delete(frame);

    const promise = ending?.kind === 'return' && exit.within === 'try' && ending.value;
    if (!types.isPromise(promise) || start.role !== 'async function') return;
    if (kind === 'return') this.#returnedFromTry.push({ promise, line: exit.line });
    if (site.within === 'finally' && stateOf(promise) === 'pending') {
      this.#seen[0] ??= unawaited('the finally block ran before it had settled', exit.line);
    }
  }

  onPromise(promise: object, { site }: Frame): void {
    this.#settlesByHand ||= site.name === 'Promise';
    if (site.role === 'result dropped' && /^(then|finally)$/.test(site.name ?? '')) {
      this.#droppedThens.set(promise, site);
    }
  }

  /** The work that is still under way as the call resolves, if a slip let go of it. */
  abandoned(): Slip | undefined {
    if (this.#settlesByHand) return undefined;
    const [callback] = this.#forEachCalls;
    if (callback) return forEachSlip(callback.start.line);
    const [, site] =
      [...this.#droppedThens].find(
        ([promise]) => stateOf(promise as Promise<unknown>) === 'pending',
      ) ?? [];
    return site && droppedSlip(site);
  }

  /** `stray` is a promise that rejected with nothing awaiting it. */
  found(stray: object | undefined): Slip | undefined {
    const dropped = stray && this.#droppedThens.get(stray);
    const skipped = this.#returnedFromTry.find(({ promise }) => stateOf(promise) === 'rejected');
    return (
      (dropped && droppedSlip(dropped)) ??
      this.#seen.at(0) ??
      (skipped && unawaited('its rejection went past the catch block', skipped.line))
    );
  }
}

function forEachSlip(line: number): Slip {
  return { sentence: 'forEach does not wait for an async callback: it drops each promise.', line };
}

function droppedSlip({ name, line }: Site): Slip {
  return {
    sentence: `The promise from this .${name}() is dropped, so nothing waits for it or hears it fail.`,
    line,
  };
}

function unawaited(effect: string, line: number): Slip {
  return { sentence: `This returns a promise from a try block with no await, so ${effect}.`, line };
}
