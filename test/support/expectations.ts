import { getEventListeners } from 'node:events';
import { expect } from '@jest/globals';
import { indent, isError, show } from '../../tools/harness/text';
import type { Where } from '../../tools/harness/trace/tracing';
import { attempt } from './attempt';
import { asData } from './data';
import { endingOf, type Outcome } from './outcome';
import type { Played } from './play';
import { here, introduced } from './pointing';
import { mentionOf } from './pointing-by-name';
import { showOnFailure } from './timeline';

/** Jest's `expect`, with the likely cause to print if the matcher fails. */
export function expectThat(
  actual: unknown,
  likelyCause: string,
  where?: Where,
): ReturnType<typeof expect> {
  attempt().diagnosis = likelyCause;
  attempt().where = where;
  return expect(asData(actual));
}

/** An assertion in words. It is far cheaper than `expect`, for specs that try many cases. */
export function rule(
  holds: boolean,
  ifBroken: string | (() => string),
  /** What to point at. By default it is where the last call ended. */
  where?: Where,
): asserts holds {
  if (holds) return;
  const message = typeof ifBroken === 'string' ? ifBroken : ifBroken();
  throw Object.assign(new Error(message), {
    name: 'BrokenRule',
    lines: attempt().origin(where),
    where,
  });
}

function mismatch(wanted: string, outcome: Outcome<unknown>, likelyCause: string): void {
  const { reason } = outcome;
  // An error of the kata's own class was thrown on purpose, so its line is seldom the fault.
  const where = isError(reason) && reason.name in globalThis ? reason : outcome;
  rule(false, `The call should ${wanted}\nIt ${endingOf(outcome)}\n\n${likelyCause}`, where);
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
    'the beginning',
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

/** For each caller's signal, where each listener was added, and a removal that removed nothing. */
const listening = new WeakMap<
  AbortSignal,
  { added: Map<unknown, Where | undefined>; miss?: { where?: Where }; usesOnce?: boolean }
>();

/** A controller for the caller. Its signal notes an attempt to remove a listener that it lacks. */
export function newCaller(): AbortController {
  const controller = new AbortController();
  const { signal } = controller;
  const notes: NonNullable<ReturnType<typeof listening.get>> = { added: new Map() };
  listening.set(signal, notes);
  const add: AbortSignal['addEventListener'] = (type, listener, options) => {
    notes.added.set(listener, here());
    notes.usesOnce ||= typeof options === 'object' && options?.once;
    EventTarget.prototype.addEventListener.call(signal, type, listener, options);
  };
  const remove: AbortSignal['removeEventListener'] = (type, listener, options) => {
    if (!notes.added.has(listener)) notes.miss ??= { where: here() };
    EventTarget.prototype.removeEventListener.call(signal, type, listener, options);
  };
  signal.addEventListener = add;
  signal.removeEventListener = remove;
  return controller;
}

/** No timer, thread or channel outlived the call, and no abort listener is left on these signals. */
export function expectNothingLeft(played: Played<unknown>, ...signals: AbortSignal[]): void {
  rule(played.leftover === undefined, played.leftover ?? '', played.leftoverOrigin);
  for (const signal of signals) {
    // Node keeps an empty wrapper after `signal.onabort = null`.
    const left = getEventListeners(signal, 'abort').find(
      (each) => !('handler' in each) || each.handler,
    );
    const removal = mentionOf('removeEventListener');
    const { added, miss, usesOnce } = listening.get(signal) ?? {};
    rule(
      left === undefined,
      'An abort listener is still on the signal, though the call has ended. ' +
        (miss
          ? 'removeEventListener was given another function than addEventListener was, so it ' +
            'removed nothing. Keep the listener in a variable, and pass that to both.'
          : usesOnce
            ? 'Remove it on every path: { once: true } only does so if the signal aborts.'
            : 'Is it removed on every path, and from the same signal that it was added to?'),
      miss?.where ??
        (removal
          ? introduced(
              'It was added here, and this line did not remove it:',
              added?.get(left),
              removal,
            )
          : added?.get(left)),
    );
  }
}
