class QuotaError extends Error {
  override name = 'QuotaError';
  code = 'EDQUOT';
}

/** A stock error, one of the caller's own class, and one that looks like a cancellation. */
export const errorsOfEachKind: readonly unknown[] = [
  new Error('disk full'),
  new QuotaError('over quota'),
  Object.assign(new Error('the server hung up'), { name: 'AbortError' }),
];
