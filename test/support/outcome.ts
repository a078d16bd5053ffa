import { show } from '../../tools/harness/text';
import { attempt } from './attempt';
import { currentTimeline } from './timeline';

/** What has become of a call so far. A synchronous throw counts as a rejection. */
export interface Outcome<T> {
  status: 'pending' | 'resolved' | 'rejected';
  value?: T;
  reason?: unknown;
  /** When it settled, on the current timeline. */
  at?: number;
}

/** Makes the call and keeps its outcome up to date. With a label, the timeline shows its end. */
export function observe<T>(call: () => T | PromiseLike<T>, label?: string): Outcome<T> {
  const outcome: Outcome<T> = { status: 'pending' };
  const [timeline, { tracing }] = [currentTimeline(), attempt()];
  tracing?.watches();
  const settle = (ending: Outcome<T>): void => {
    Object.assign(outcome, ending, { at: timeline?.now() });
    if (label) timeline?.mark(label, ending.status);
    tracing?.settles(outcome);
  };
  const onFailure = (reason: unknown): void => settle({ status: 'rejected', reason });
  try {
    // Not `await`: that would notice a promise from the learner's realm two microtasks late.
    const result = call();
    const promise = isThenable(result) ? result : Promise.resolve(result);
    promise.then((value) => settle({ status: 'resolved', value }), onFailure);
  } catch (reason) {
    onFailure(reason);
  }
  return outcome;
}

/** What became of a call, in words that follow "It". */
export function endingOf({ status, value, reason }: Outcome<unknown>): string {
  if (status === 'pending') return 'never settled';
  return status === 'resolved' ? `resolved with ${show(value)}` : `failed with ${show(reason)}`;
}

export function isThenable<T>(value: T | PromiseLike<T>): value is PromiseLike<T> {
  return typeof (value as Partial<PromiseLike<T>> | undefined)?.then === 'function';
}
