import { describe, expect, test } from '@jest/globals';
import { judgeFor } from '../../dev/testing/judging';
import { readText } from '../project';
import { workingOut } from '../views/steps';
import { readAnswer } from './answers';
import { course } from './course';
import { Kata } from './kata';
import { scoreOf } from './score';
import { verdictOn } from './verdict';

function pointsIn(name: string) {
  const judge = judgeFor(name);
  return async (answer) => {
    const verdict = await judge(readText(`tools/dev/testing/scores/${answer}.txt`));
    return scoreOf(course().require(name), verdict).points;
  };
}

describe('marks that a teacher would give', () => {
  const [pool, together] = ['bounded-pool', 'start-together'].map(pointsIn);

  test('one right function of two gets half, and two serial ones about a quarter', async () => {
    expect(await together('one-function-of-two')).toBe(5);
    expect(Math.abs((await together('both-serial')) - 2.4)).toBeLessThan(0.5);
  });

  test('a real pool with no fine print gets most, and code that is no pool under half', async () => {
    expect(Math.abs((await pool('real-pool-no-fine-print')) - 7.6)).toBeLessThan(0.5);
    expect(await pool('fixed-groups')).toBeLessThan(5);
    expect(await pool('limit-only-if-2')).toBeLessThan(5);
  });
});

const kataWith = (fields: Partial<Kata>) => Object.assign(new Kata('04-bounded-pool'), fields);

/** A name that ends in ✗ has failed, and one that holds "private" is private. */
const results = (...names: string[]) =>
  names.map((name) => ({
    name,
    failure: name.endsWith('✗') ? { cause: '', lines: [] } : undefined,
    isPrivate: name.includes('private'),
    logs: [],
  }));
const points = (kata: Kata, ...names: string[]) =>
  scoreOf(kata, { specs: results(...names) }).points;

test('the sum is worked out by part and step, and a ★ cuts only its own part', () => {
  const kata = kataWith({ steps: ['idea', 'failures', 'rest'], parts: ['f', 'g'] });
  const specs = results(
    ...['step 1, idea › f › ★', 'step 1, idea › g › a', 'step 1, idea › g › ★ ✗'],
    ...['step 2, failures › f › ✗', 'step 3, rest › f › a', 'step 3, rest › g › a', 'private ✗'],
  );

  expect(workingOut(scoreOf(kata, { specs }, 24)).split('\n')).toEqual([
    'f: 7.5/12 points',
    '  step 1, idea: 1/1 specs, 6/6 points',
    '  step 2, failures: 0/1 specs, 0/3 points',
    '  step 3, rest: 1/2 specs, 1.5/3 points',
    'g: 2.7/12 points',
    '  step 1, idea: 1/2 specs, 4/8 points',
    '  step 3, rest: 1/2 specs, 2/4 points',
    "  × 0.45, since a ★ spec failed, and those are the kata's point",
    '= 10.2/24 points',
  ]);
});

test('a kata with no kata.json is one step, and shares its points evenly', () => {
  expect(points(new Kata('99-own'), 'a', 'b', '✗')).toBe(6.66);
});

describe('where the code is given', () => {
  const steps = ['a', 'b', 'c'];
  const [guard, second, third] = ['step 1, a › ', 'step 2, b › ', 'step 3, c › '];

  test('unmended code earns nothing, and a mend that breaks the everyday specs loses marks', () => {
    const kata = kataWith({ kind: 'repair', steps });

    expect(points(kata, guard, `${second}✗`, `${third}✗`, 'private')).toBe(0);
    expect(points(kata, guard, second, `${third}✗`)).toBe(5);
    expect(points(kata, guard, `${guard}✗`, second, third)).toBe(5);
    expect(points(kata, guard, second, third)).toBe(10);
  });

  test('an untouched repair stub is not started, though its first step passes', () => {
    const stub = readAnswer(kataWith({ kind: 'repair', steps }), 'test/stubs');

    expect(verdictOn(stub, results(guard, `${second}✗`, 'private')).status).toBe('not-started');
  });

  test('tests that never fail earn nothing, and nor do tests that fail on right code', () => {
    const kata = kataWith({ kind: 'test', steps });

    expect(points(kata, guard, `${second}✗`, `${third}✗`)).toBe(0);
    expect(points(kata, guard, `${guard}✗`, second, third)).toBe(0);
    expect(points(kata, guard, second, `${third}✗`)).toBe(5);
  });
});
