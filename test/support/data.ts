import { types } from 'node:util';

/** A copy of a list for the answer to be given, and a check that it has left that copy alone. */
export function lend<T>(items: readonly T[]): { given: T[]; isIntact: () => boolean } {
  const given = [...items];
  return { given, isIntact: () => !Object.isFrozen(given) && isSameList(given, items) };
}

/** It is an array of these very values, with no hole. */
export function isSameList(actual: unknown, expected: readonly unknown[]): boolean {
  return (
    Array.isArray(actual) &&
    actual.length === expected.length &&
    expected.every((value, index) => index in actual && Object.is(actual[index], value))
  );
}

/**
 * A value of the answer's that can take no part in being judged: Jest would let an object with an
 * `asymmetricMatch` decide what it equals. An ordinary value comes back as it is.
 */
export function asData<T>(value: T, depth: number = 6): T {
  if (Object(value) !== value || depth === 0) return value;
  const object = value as object;
  if (types.isProxy(object) || 'asymmetricMatch' in object) return '[not plain data]' as T;
  const fields = Object.keys(object).map((key): [string, unknown] => [
    key,
    asData(Reflect.get(object, key), depth - 1),
  ]);
  // A getter has no value of its own, and could give another the next time.
  const isAsItWas = ([key, data]: [string, unknown]): boolean => {
    const field = Object.getOwnPropertyDescriptor(object, key);
    return !field?.get && Object.is(field?.value, data);
  };
  if (fields.every(isAsItWas)) return value;
  const copy = Object.fromEntries(fields);
  return (Array.isArray(object) ? Object.assign(Array(object.length), copy) : copy) as T;
}
