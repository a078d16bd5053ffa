import { expect, test } from '@jest/globals';
import { readAssignment } from '../../instructor/grade/assignment';
import { Course, course } from './course';
import type { Kata } from './kata';

const numbers = (katas: readonly Kata[]) => katas.map(({ number }) => number).join();

test('a route is chosen by its name or its goal, beside katas', () => {
  expect(numbers(course().choose(['core', '2']))).toBe('02,04,05,06,09');
  expect(numbers(course().choose(['A stalled server']))).toBe('01,09,10,12,13');
  expect(() => course().choose(['cor'])).toThrow(/The routes are: core, races/);
});

test('a route leaves out the katas that a course lacks', () => {
  const small = new Course(course().choose(['2', '4', '9']));

  expect(small.routes.map(({ name, katas }) => `${name} ${numbers(katas)}`)).toEqual([
    'core 04,09',
    'stalled-server 09',
  ]);
  expect(() => small.choose(['races'])).toThrow(/no kata named "races"/);
});

test('routes may overlap in an assignment, unless that gives a kata two weights', () => {
  const { katas, points } = readAssignment({ katas: 'core=2,stalled-server=2' });

  expect(numbers(katas)).toBe('01,04,05,06,09,10,12,13');
  expect(new Set(Object.values(points))).toEqual(new Set([20]));
  expect(() => readAssignment({ katas: 'core,9=2' })).toThrow(/09-batch-sum twice/);
});
