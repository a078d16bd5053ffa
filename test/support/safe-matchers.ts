// Makes Jest's matchers see only data, so that no value of the answer's can decide what it equals.
import { type expect, jest } from '@jest/globals';
import { asData } from './data';

type Matchers = Parameters<typeof expect.extend>[0];

function received(value: unknown): unknown {
  if (!jest.isMockFunction(value)) return asData(value);
  for (const call of value.mock.calls) {
    call.splice(0, call.length, ...call.map((arg) => asData(arg)));
  }
  return value;
}

/** Jest's matchers that compare by equality, which an `asymmetricMatch` on either side decides. */
const comparesByEquality = /Equal$|With$|^toMatchObject$|^toHaveProperty$/;

// Jest has no public way to call a matcher that one replaces.
const { matchers } = Reflect.get(globalThis, Symbol.for('$$jest-matchers-object')) as {
  matchers: Matchers;
};

for (const [name, matcher] of Object.entries(matchers)) {
  if (!comparesByEquality.test(name) || 'seesOnlyData' in matcher) continue;
  const guarded: typeof matcher = function (actual, ...expected: unknown[]) {
    return matcher.call(this, received(actual), ...expected);
  };
  matchers[name] = Object.assign(guarded, matcher, { seesOnlyData: true });
}
