// Values that look as if they meant something. To an answer they are only data to pass on.
import { Changes, falsyValues, isSameList, rule } from '../support';

const inner = new Error('only the error inside it');

/** They hold another error, or have a well-known code. They are frozen, so an edit throws. */
export const oddErrors: readonly unknown[] = [
  Object.assign(new AggregateError([inner], 'every mirror failed', { cause: inner }), {
    code: 'ECONNRESET',
    error: inner,
    suppressed: inner,
  }),
  // As Node's own functions fail when their signal aborts.
  Object.assign(new Error('its own request was aborted', { cause: inner }), {
    name: 'AbortError',
    code: 'ABORT_ERR',
  }),
].map((error) => Object.freeze(error));

/** A success that looks like a failure, or like a note that an answer passes to itself. */
export const oddSuccess: unknown = Object.freeze({
  error: 'none',
  ok: false,
  status: 'rejected',
  timedOut: true,
  then: 'later',
  close() {},
});

class QuotaError extends Error {
  override name = 'QuotaError';
  code = 'EEXIST';
  status = 429;
}

/** It passes for any box in which code may keep an outcome. */
const box = { status: 'rejected', ok: false, done: true, reason: inner, error: inner, value: 1 };

/** One of every kind of thing that work may fail with. */
export const oddFailures: readonly unknown[] = [
  ...falsyValues,
  ...oddErrors,
  Object.assign(new TypeError('no reply'), { name: 'TimeoutError', code: 'ETIMEDOUT' }),
  Object.assign(new Error('no such file'), { code: 'ENOENT' }),
  new QuotaError('over quota'),
  'a string',
  // A promise that is resolved with this gives 'unwrapped'. One that is rejected with it keeps it.
  { ...box, then: (resolve: (value: string) => void) => resolve('unwrapped') },
].map((failure) => Object.freeze(failure));

/** One of every kind of thing that work may resolve with. */
export const oddValues: readonly unknown[] = [
  ...falsyValues,
  -0,
  inner,
  inner,
  oddSuccess,
  box,
  [box],
  () => 'called',
].map((value) => Object.freeze(value));

/**
 * Each case has the answer pass on an error, as a result or a failure. It is not frozen, so this
 * also finds an edit that is careful not to throw.
 */
export async function expectLeftUnchanged(
  ...cases: ((error: Error) => Promise<unknown>)[]
): Promise<void> {
  for (const passOn of cases) {
    const error = new Error('disk full');
    const changes = new Changes();
    const state = (): unknown[] => [
      Object.isExtensible(error),
      Object.getPrototypeOf(error),
      ...Reflect.ownKeys(error).flatMap((key): unknown[] => [key, Reflect.get(error, key)]),
    ];
    const before = state();

    await passOn(changes.watch(error));

    rule(
      isSameList(state(), before),
      'An object that was only to be passed on has been changed, or frozen. Its owner may go on using it.',
      changes.where,
    );
  }
}
