import { getEventListeners } from 'node:events';
import { expect } from '@jest/globals';
import { isError, show } from '../../tools/harness/text';
import { attempt } from './attempt';
import type { Outcome } from './outcome';
import type { Played } from './play';

/** Jest's `expect`, with the likely cause to print if the matcher fails. */
export function expectThat(actual: unknown, likelyCause: string): ReturnType<typeof expect> {
  attempt().diagnosis = likelyCause;
  return expect(actual);
}

/** An assertion in words. It is far cheaper than `expect`, for specs that try many cases. */
export function rule(holds: boolean, ifBroken: string | (() => string)): asserts holds {
  if (holds) return;
  const message = typeof ifBroken === 'string' ? ifBroken : ifBroken();
  throw Object.assign(new Error(message), { name: 'BrokenRule' });
}

function ending({ status, value, reason }: Outcome<unknown>): string {
  if (status === 'pending') return 'is still pending';
  return status === 'resolved' ? `resolved with ${show(value)}` : `failed with ${show(reason)}`;
}

function mismatch(wanted: string, outcome: Outcome<unknown>, likelyCause: string): string {
  const origin = attempt().origin(outcome.reason);
  return `The call should ${wanted}\nIt ${ending(outcome)}${origin}\n\n${likelyCause}`;
}

/** The value of a call that must have resolved. */
export function resultOf<T>(outcome: Outcome<T>, likelyCause: string = ''): T {
  rule(outcome.status === 'resolved', () => mismatch('resolve.', outcome, likelyCause));
  return outcome.value as T;
}

/** The call must have failed with this very value. */
export function expectFailure(
  outcome: Outcome<unknown>,
  reason: unknown,
  likelyCause: string,
): void {
  rule(outcome.status === 'rejected' && Object.is(outcome.reason, reason), () => {
    const isCopy = outcome.status === 'rejected' && show(outcome.reason) === show(reason);
    return mismatch(
      `fail with ${isCopy ? 'the original ' : ''}${show(reason)}`,
      outcome,
      likelyCause,
    );
  });
}

/** The call must have failed with an error of this class, named since realms differ. */
export function expectRefusal(
  outcome: Outcome<unknown>,
  className: string,
  likelyCause: string,
): void {
  const { reason } = outcome;
  // A stack overflow is a RangeError too, but only by accident.
  const isDeliberate = isError(reason) && !String(reason.message).includes('call stack size');
  rule(outcome.status === 'rejected' && isDeliberate && isA(reason, className), () =>
    mismatch(`fail with a ${className}.`, outcome, likelyCause),
  );
}

function isA(value: object, className: string): boolean {
  const prototype = Object.getPrototypeOf(value) as object | null;
  return (
    prototype !== null && (prototype.constructor.name === className || isA(prototype, className))
  );
}

/** No timer or thread outlived the call, and no abort listener is left on these signals. */
export function expectNothingLeft(played: Played<unknown>, ...signals: AbortSignal[]): void {
  rule(played.leftover === undefined, played.leftover ?? '');
  const listeners = signals.flatMap((signal) => getEventListeners(signal, 'abort'));
  rule(
    // Node keeps an empty wrapper after `signal.onabort = null`.
    listeners.every((listener) => 'handler' in listener && !listener.handler),
    'An abort listener is still on the signal, though the call has ended. Remove it on every ' +
      'path: { once: true } only does so if the signal aborts.',
  );
}
