import { getEventListeners } from 'node:events';
import { expect } from '@jest/globals';
import { indent, isError, show } from '../../tools/harness/text';
import { attempt } from './attempt';
import { asData } from './data';
import { endingOf, type Outcome } from './outcome';
import type { Played } from './play';
import { showOnFailure } from './timeline';

/** Jest's `expect`, with the likely cause to print if the matcher fails. */
export function expectThat(actual: unknown, likelyCause: string): ReturnType<typeof expect> {
  attempt().diagnosis = likelyCause;
  return expect(asData(actual));
}

/** An assertion in words. It is far cheaper than `expect`, for specs that try many cases. */
export function rule(
  holds: boolean,
  ifBroken: string | (() => string),
  /** An error whose stack names the learner's line. */
  origin?: unknown,
): asserts holds {
  if (holds) return;
  const message = typeof ifBroken === 'string' ? ifBroken : ifBroken();
  throw Object.assign(new Error(message), { name: 'BrokenRule', lines: attempt().origin(origin) });
}

function mismatch(wanted: string, outcome: Outcome<unknown>, likelyCause: string): void {
  const { reason } = outcome;
  // An error of the kata's own class was thrown on purpose, so its line is seldom the fault.
  const origin = isError(reason) && reason.name in globalThis ? reason : undefined;
  rule(false, `The call should ${wanted}\nIt ${endingOf(outcome)}\n\n${likelyCause}`, origin);
}

/** The value of a call that must have resolved. */
export function resultOf<T>(outcome: Outcome<T>, likelyCause: string = ''): T {
  if (outcome.status !== 'resolved') mismatch('resolve.', outcome, likelyCause);
  return asData(outcome.value as T);
}

/** The call must have failed with this very value. */
export function expectFailure(
  outcome: Outcome<unknown>,
  reason: unknown,
  likelyCause: string,
): void {
  if (outcome.status === 'rejected' && Object.is(outcome.reason, reason)) return;
  const isCopy = outcome.status === 'rejected' && show(outcome.reason) === show(reason);
  mismatch(`fail with ${isCopy ? 'the original ' : ''}${show(reason)}`, outcome, likelyCause);
}

/** The call must have failed with an error of this class, named since realms differ. */
export function expectRefusal(
  outcome: Outcome<unknown>,
  className: string,
  likelyCause: string,
): void {
  if (!isRefusal(outcome, className)) mismatch(`fail with a ${className}.`, outcome, likelyCause);
}

/** Tries every bad argument, so that one failure lists all those that were not refused. */
export async function expectEachRefused<T>(
  badValues: readonly T[],
  className: string,
  tryWith: (value: T) => Outcome<unknown> | Promise<Outcome<unknown>>,
  likelyCause: string,
): Promise<void> {
  const accepted: string[] = [];
  for (const value of badValues) {
    let outcome: Outcome<unknown> = { status: 'pending' };
    try {
      outcome = await tryWith(value);
    } catch (error) {
      // A call that never settles is one more row of the list.
      if (!isError(error) || error.name !== 'Fault' || attempt().fault) throw error;
    }
    if (!isRefusal(outcome, className)) accepted.push(`${show(value)}: it ${endingOf(outcome)}`);
  }
  showOnFailure(() => '');
  rule(
    accepted.length === 0,
    `Each of these should fail with a ${className}:\n${indent(accepted.join('\n'))}\n\n${likelyCause}`,
  );
}

function isRefusal({ status, reason }: Outcome<unknown>, className: string): boolean {
  // A stack overflow or a bad array length is a RangeError too, but only by accident.
  const isDeliberate =
    isError(reason) && !/call stack size|Invalid array length/.test(reason.message);
  return status === 'rejected' && isDeliberate && isA(reason, className);
}

function isA(value: object, className: string): boolean {
  const prototype = Object.getPrototypeOf(value) as object | null;
  return (
    prototype !== null && (prototype.constructor.name === className || isA(prototype, className))
  );
}

const mismatchedRemovals = new WeakSet<AbortSignal>();

/** A controller for the caller. Its signal notes an attempt to remove a listener that it lacks. */
export function newCaller(): AbortController {
  const controller = new AbortController();
  const { signal } = controller;
  const remove = signal.removeEventListener.bind(signal);
  const value: typeof remove = (type, listener, options) => {
    if (!getEventListeners(signal, type).includes(listener as () => void)) {
      mismatchedRemovals.add(signal);
    }
    remove(type, listener, options);
  };
  Object.defineProperty(signal, 'removeEventListener', { value });
  return controller;
}

/** No timer, thread or channel outlived the call, and no abort listener is left on these signals. */
export function expectNothingLeft(played: Played<unknown>, ...signals: AbortSignal[]): void {
  rule(played.leftover === undefined, played.leftover ?? '', played.leftoverOrigin);
  const listeners = signals.flatMap((signal) => getEventListeners(signal, 'abort'));
  rule(
    // Node keeps an empty wrapper after `signal.onabort = null`.
    listeners.every((listener) => 'handler' in listener && !listener.handler),
    () =>
      'An abort listener is still on the signal, though the call has ended. ' +
      (signals.some((signal) => mismatchedRemovals.has(signal))
        ? 'removeEventListener was given another function than addEventListener was, so it ' +
          'removed nothing. Keep the listener in a variable, and pass that to both.'
        : 'Remove it on every path: { once: true } only does so if the signal aborts.'),
  );
}
