import path from 'node:path';
import { expect, test } from '@jest/globals';
import { newFolder } from '../../dev/testing/workspace';
import { kataNames, readAssignment } from './assignment';
import { daysLate, lateDoubts } from './late';
import { checkMarks, overridesByStudent, readOverrides } from './overrides';

const fileWith = (text: string) =>
  path.join(newFolder({ 'hw.yml': text, 'secret/04-bounded-pool.spec.ts': '' }), 'hw.yml');

test.each(['[04, speedup=2]', '4,speedup=2', '\n  4:\n  speedup: 2', '\n- 4\n- speedup: 2'])(
  'katas: %j',
  (katas) => {
    const assignment = fileWith(`katas: ${katas}\nprivate: secret`);

    expect(readAssignment({ assignment })).toMatchObject({
      points: { '04-bounded-pool': 10, '05-speedup': 20 },
      privateSpecs: [path.join(assignment, '../secret/04-bounded-pool.spec.ts')],
      late: undefined,
    });
    expect(kataNames({ assignment })[1]).toBe('speedup');
    expect(readAssignment({ assignment, katas: '2' }).points).toEqual({ '02-start-together': 10 });
  },
);

test.each([
  ['kata: 4', /no setting "kata"/],
  ['katas: []', /"katas" needs one value/],
  ['katas: [4, bounded-pool]', /twice/],
  ['katas: [4=0]', /from 0.01 to 1000/],
  ['katas: [4', /could not be read/],
  ['late: { percent-per-day: 5 }', /needs "due"/],
  ['late: { due: 2026-02-30 }', /such as 2026-03-03/],
  ['late: { due: 03/04/2026 }', /such as 2026-03-03/],
  ['late: { percent: 101 }', /from 0 to 100/],
])('%s is refused', (text, message) => {
  expect(() => readAssignment({ assignment: fileWith(text) })).toThrow(message);
});

test('the minute that is due is on time, and what cannot be told is said', () => {
  const { late } = readAssignment({
    assignment: fileWith('late: { due: 2026-03-03 12:00Z, percent: 5 }'),
  });
  const times = ['03T12:00:59', '03T12:01:00', '04T12:00:59', '04T12:01:00'];

  expect(times.map((time) => daysLate({ time: Date.parse(`2026-03-${time}Z`) }, late))).toEqual([
    0, 1, 1, 2,
  ]);
  expect([daysLate({ isLate: true }, late), daysLate({ isLate: true }, late, 1)]).toEqual([1, 0]);
  expect(lateDoubts([{}], late)).toEqual([expect.stringContaining('does not say when')]);
  expect(lateDoubts([{}, { isLate: true }], undefined)).toEqual([]);
});

test.each([
  ['- { student: 1, mark: 5 }', /"reason" needs one value/],
  ['- { student: 1, reason: r }', /needs one of mark/],
  ['- { student: 1, file: a.ts, reason: r }', /"file" needs "kata"/],
  ['- { student: Bo, mark: 5, reason: r }', /Give the id: 1 or 2/],
  ['- { student: Di, mark: 5, reason: r }', /nobody in the download/],
  ['- { student: 1, mark: 11, reason: r }', /above the maximum of 10/],
  ['- { student: 1, kata: 5, mark: 1, reason: r }', /05-speedup is not being graded/],
  ['- { student: 1, mark: 0, reason: r }\n'.repeat(2), /Override 2.*sets the same "mark"/],
])('the override %s is refused', (text, message) => {
  const submissions = ['1', '2'].map((id) => ({ name: 'Bo', id, items: [] }));

  expect(() => {
    const overrides = readOverrides(newFolder({ 'overrides.yml': text }));
    overridesByStudent(overrides, submissions);
    checkMarks(overrides, { '04-bounded-pool': 10 });
  }).toThrow(message);
});
