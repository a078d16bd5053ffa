import { symlinkSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from '@jest/globals';
import { course } from '../../../harness/course/course';
import { inProject } from '../../../harness/project';
import { newFolder, stubOf } from '../../../dev/testing/workspace';
import { zipOf } from '../../../dev/testing/zip';
import { collectAnswers } from './collect';
import { readRoster } from './roster';
import { onDisk } from './tree';
import { Opener } from './zip';

const inPlace = 'katas/04-bounded-pool/bounded-pool.ts';

/** For each student: `name#id`, their pool, and their notes. */
async function readClass(input: string) {
  using opener = new Opener();
  const { submissions } = await readRoster(onDisk(input), opener);
  const students: Record<string, (string | undefined)[]> = {};
  for (const { name, id, items } of submissions) {
    const { answers, notes } = await collectAnswers(items, [course().require('4')]);
    students[id ? `${name}#${id}` : name] = [answers[0].source, ...notes];
  }
  return students;
}
const readFolder = (files: Parameters<typeof zipOf>[0]) => readClass(newFolder(files));
const readZip = (files: Parameters<typeof zipOf>[0]) =>
  readClass(path.join(newFolder({ 'all.zip': zipOf(files) }), 'all.zip'));

test.each([readFolder, readZip])('clones: only the kata file counts (%p)', async (read) => {
  const students = await read({
    [`class/ada/${inPlace}`]: 'ada',
    'class/ada/solutions/04-bounded-pool/bounded-pool.ts': 'reference',
    'class/ada/test/stubs/04-bounded-pool/bounded-pool.ts': 'stub',
    'class/ada/backups/04-bounded-pool.1.ts': 'old',
    'class/ada/node_modules/x/bounded-pool.ts': 'package',
    'class/ada/jest.config.ts': 'config',
    'class/ben/solutions/04-bounded-pool/bounded-pool.ts': 'reference',
    'class/cy/node_modules/x/index.js': '',
    [`class/test/${inPlace}`]: 'test',
  });

  expect(students).toEqual({
    ada: ['ada'],
    ben: [undefined, 'No kata file was found.', expect.stringContaining('does not count')],
    cy: [undefined, 'No kata file was found.'],
    test: ['test'],
  });
});

test('Moodle: folders, flat files and blind marking, with the id telling namesakes apart', async () => {
  const students = await readZip({
    'José Ñ_11_assignsubmission_file/Bounded-Pool.TS': '\uFEFFa\r\nb',
    'José Ñ_12_assignsubmission_file_/work.zip': zipOf({
      [`deep/work/${inPlace}`]: 'nested',
      '__MACOSX/deep/._bounded-pool.ts': '',
    }),
    'Participant_13_assignsubmission_file_bounded-pool.ts': 'flat',
    'Participant_13_assignsubmission_file_notes.ts': '',
  });

  expect(students).toEqual({
    'José Ñ#11': ['a\nb'],
    'José Ñ#12': ['nested'],
    'Participant#13': ['flat', expect.stringContaining('notes.ts fits no kata')],
  });
});

test('Canvas: late, anonymous and re-uploaded files', async () => {
  const students = await readZip({
    'leeann_21_900_bounded-pool.ts': 'old',
    'leeann_21_1000_bounded-pool-1.ts': 'new',
    'ngbo_LATE_22_901_katas.zip': zipOf({ [inPlace]: 'late' }),
    'LATE_anon_Xy7_902_boundedPool.ts': 'anonymous',
  });

  expect(students).toEqual({
    'leeann#21': [
      'new',
      expect.stringMatching(/more than one file.*Graded .*pool-1\.ts, not .*pool\.ts/),
    ],
    'ngbo#22': ['late'],
    'anon#Xy7': ['anonymous'],
  });
});

test('one starter, one student, loose files and two downloads are each read as what they are', async () => {
  expect(await readZip({ [inPlace]: 'one', 'test/x.ts': '', 'package.json': '' })).toEqual({
    all: ['one'],
  });
  expect(await readFolder({ [`ada/work/${inPlace}`]: 'one' })).toEqual({ ada: ['one'] });
  expect(await readFolder({ 'ada_bounded-pool.ts': 'a', 'ben-04-bounded-pool.ts': 'b' })).toEqual({
    ada: ['a'],
    ben: ['b'],
  });
  expect(
    await readFolder({
      'monday.zip': zipOf({ 'a_1_9_bounded-pool.ts': 'a' }),
      'friday.zip': zipOf({ 'b_2_9_bounded-pool.ts': 'b' }),
    }),
  ).toEqual({ 'a#1': ['a'], 'b#2': ['b'] });
});

test('the file that npm test judges wins over a copy, and a copy with other work is noted', async () => {
  const students = await readFolder({
    [`ada/${inPlace}`]: stubOf('4'),
    'ada/bounded-pool copy.ts': 'work',
    'ben/bounded-pool.ts': 'work',
    'ben/bounded-pool (2).ts': stubOf('4'),
  });

  expect(students).toEqual({
    ada: [stubOf('4'), expect.stringContaining('not ada/bounded-pool copy.ts')],
    ben: ['work'],
  });
});

test('a damaged, deep, oversized or escaping zip costs only its own student, with a reason', async () => {
  const nested = (depth: number): Uint8Array =>
    zipOf(depth === 1 ? { [inPlace]: 'deep' } : { 'more.zip': nested(depth - 1) });
  const students = await readFolder({
    'damaged.zip': 'not a zip',
    'deep.zip': nested(4),
    'escaping.zip': zipOf({ '../../bounded-pool.ts': 'outside' }),
    'large.zip': zipOf({ [inPlace]: ' '.repeat(2 ** 20) }),
    'right.zip': nested(3),
  });

  const reasons = Object.values(students).map((entry) => entry.at(-1));
  expect(reasons).toEqual(
    [/not a zip/, /3 zips deep/, /leads out of its folder/, /too large/, /^deep$/].map((reason) =>
      expect.stringMatching(reason),
    ),
  );
});

test.each([
  [
    ['s1234_bounded-pool.ts', 's1234_start-together.ts', 's14_bounded-pool.ts'],
    ['s14', 's1234'],
  ],
  [
    [
      'team-04-bounded-pool.ts',
      'team-04-speedup.ts',
      'ben-04-bounded-pool.ts',
      'ben-05-speedup.ts',
    ],
    ['ben', 'team-04'],
  ],
  [
    ['Ada Lovelace - speedup.ts', 'ada_lovelace_bounded-pool.ts', 'bounded-pool_cy.ts'],
    ['Ada Lovelace', 'cy'],
  ],
  [
    ['cs_101_2026_cy.zip', 'cs_101_2026_di.zip', 'jo_2026_01_15.zip'],
    ['cs_101_2026_cy', 'cs_101_2026_di', 'jo_2026_01_15'],
  ],
  [['_16_912_bounded-pool.ts', '_16_913_speedup.ts'], ['(no name)#16']],
])('nobody is merged or split: %j', async (files, names) => {
  const students = await readFolder(Object.fromEntries(files.map((file) => [file, ''])));

  expect(Object.keys(students)).toEqual(names);
});

test('a folder of several students does not pass for one without a word', async () => {
  const students = await readFolder({
    [`monday/ada/${inPlace}`]: 'ada',
    [`monday/ben/${inPlace}`]: stubOf('4'),
    [`cy/${inPlace}`]: 'cy',
  });

  expect(students).toEqual({
    cy: ['cy'],
    monday: ['ada', expect.stringContaining('different students')],
  });
});

test.each([
  { [`ada/${inPlace}`]: 'wanted', [`ada/old/${inPlace}`]: 'other', 'ben/x': '' },
  { 'ada/bounded-pool.ts': 'wanted', 'ada/bounded-pool-old.ts': 'other' },
  { 'ada/bounded-pool (1).ts': 'wanted', 'ada/bounded-pool.ts': 'other' },
  { 'ada_1_1010_bounded-pool.ts': 'wanted', 'ada_1_909_katas.zip': zipOf({ [inPlace]: 'other' }) },
] as Parameters<typeof zipOf>[0][])(
  'of two answers the likelier is graded, with a note (%#)',
  async (files) => {
    const [student] = Object.values(await readFolder(files));

    expect(student).toEqual(['wanted', expect.stringContaining('more than one file')]);
  },
);

test('a link to the solutions is not followed', async () => {
  const folder = newFolder({ 'ada/notes.md': '', 'ben/notes.md': '' });
  symlinkSync(inProject('solutions'), path.join(folder, 'ada', 'katas'), 'junction');

  expect((await readClass(folder)).ada).toEqual([
    undefined,
    expect.anything(),
    expect.stringContaining('is a link'),
  ]);
});
