// Values that look as if they meant something. To an answer they are only data to pass on.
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
