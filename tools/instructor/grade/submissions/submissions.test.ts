import { readFileSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { gzipSync } from 'node:zlib';
import { expect, test } from '@jest/globals';
import { create } from 'tar';
import { newFolder, stubOf } from '../../../dev/testing/workspace';
import { zipOf } from '../../../dev/testing/zip';
import { course } from '../../../harness/course/course';
import { Kata } from '../../../harness/course/kata';
import { inProject } from '../../../harness/project';
import { Opener } from './archives';
import { collectWork, notesOn } from './collect';
import { kataFile } from './names';
import { readRoster } from './roster';
import { onDisk } from './tree';

type Files = Parameters<typeof zipOf>[0];

const inPlace = 'katas/04-bounded-pool/bounded-pool.ts';
/** Code that is about the pool, whatever its file is called. It is shown as `label`. */
const pool = (label: string) => `runPool: ${label}`;

/** For each student: `name#id`, their pool, their notes, and any doubt about who they are. */
async function readClass(input: string) {
  using opener = new Opener();
  const { submissions } = await readRoster(onDisk(input), opener);
  const students: Record<string, (string | undefined)[]> = {};
  for (const submission of submissions) {
    const { name, id, doubt } = submission;
    const work = await collectWork(submission, [course().require('4')]);
    students[id ? `${name}#${id}` : name] = [
      work.choices[0].answer.source?.replace(pool(''), ''),
      ...notesOn(work, work.choices),
      ...(doubt ? [doubt] : []),
    ];
  }
  return students;
}
const readFolder = (files: Files) => readClass(newFolder(files));
const readZip = (files: Files) =>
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
  expect(
    await readFolder({ 'ada_bounded-pool.ts': pool('a'), 'ben-04-bounded-pool.ts': pool('b') }),
  ).toEqual({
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

test('a starter in which hand-in has been run is still one student', async () => {
  const files = { [inPlace]: 'one', 'hand-in/Ada-3f9a.zip': zipOf({ [inPlace]: 'one' }) };

  expect(await readZip(files)).toEqual({ all: ['one'] });
});

test('a stub never beats work, wherever it lies and however late it came', async () => {
  expect(
    await readFolder({
      [`ada/${inPlace}`]: `// untouched\n${stubOf('4')}`,
      'ada/bounded-pool - Copy.ts': pool('work'),
      'ben/bounded-pool.ts': 'work',
      'ben/bounded-pool (2).ts': '',
    }),
  ).toEqual({ ada: ['work'], ben: ['work'] });
  expect(
    await readZip({ 'cy_1_900_bounded-pool.ts': 'work', 'cy_1_901_bounded-pool.ts': stubOf('4') }),
  ).toEqual({ 'cy#1': ['work'] });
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
    [/not a zip/, /3 archives deep/, /leads out of its folder/, /too large/, /^deep$/].map(
      (reason) => expect.stringMatching(reason),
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
  { 'ada/bounded-pool.ts': 'wanted', 'ada/bounded-pool-old.ts': pool('other') },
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

test('Brightspace: the latest work counts, across uploads, in folders or flat', async () => {
  const students = await readZip({
    'index.html': '',
    '7-88 - Bo Chen - Mar 3, 2026 1102 PM/katas.zip': zipOf({ [inPlace]: 'old' }),
    '7-88 - Bo Chen - Mar 10, 2026 905 AM/bounded-pool.ts': 'new',
    '7-88 - Bo Chen - Mar 11, 2026 905 AM/speedup.ts': '',
    '8-88 - Bo Chen - Mar 3, 2026 1259 PM - bounded-pool.ts': 'noon',
    '8-88 - Bo Chen - Mar 3, 2026 100 PM - bounded-pool.ts': 'one',
    '9-88 - Li-Na Wu - 3 juin 2026 915/bounded-pool.ts': 'undated',
  });

  expect(students).toEqual({
    'Bo Chen#7': ['new'],
    'Bo Chen#8': ['one'],
    'Li-Na Wu#9': ['undated'],
  });
});

test('Blackboard: receipts give names and are no students, and "_" may be anywhere', async () => {
  const students = await readZip({
    'HW_1_b_chen_attempt_2026-03-03-23-02-00.txt': 'Name: Bo Chen (b_chen)\r\nAssignment: HW_1',
    'HW_1_b_chen_attempt_2026-03-03-23-02-00_katas.zip': zipOf({ [inPlace]: 'old' }),
    'HW_1_b_chen_attempt_2026-03-04-09-05-00_bounded-pool.ts': 'new',
    'HW_1_c_diaz_attempt_2026-03-03-13-00-00_bounded-pool.ts': 'cy',
  });

  expect(students).toEqual({ 'Bo Chen#b_chen': ['new'], 'c_diaz#c_diaz': ['cy'] });
});

test('Gradescope: names come from the metadata, which is no student', async () => {
  const students = await readZip({
    'export/submission_metadata.yml':
      'submission_1:\n  :submitters:\n  - :name: Ada\n    :sid: 007\n  - :name: Ben\n',
    'export/submission_1/bounded-pool.ts': 'pair',
    'export/submission_2/bounded-pool.ts': 'other',
  });

  expect(students).toEqual({
    'Ada & Ben#007': ['pair'],
    'submission_2#2': ['other', expect.stringContaining('names nobody')],
  });
});

test.each([
  [
    [
      'team_1_1201_90011_bounded-pool.ts',
      'team_1_1201_90012_12_backpressure.ts',
      'team_2_LATE_1202_90013_04_bounded_pool.ts',
      'team_2_LATE_1202_100014_deadline.ts',
    ],
    ['team_1#1201', 'team_2#1202'],
  ],
  [
    ['team_1_12001_90011_bounded-pool.ts', 'ada_12002_90012_20261005_bounded-pool.ts'],
    ['ada#12002', 'team_1#12001'],
  ],
  [
    ['lind_ben12_question_77_901_bounded-pool.ts', 'lind_ben13_question_77_902_bounded-pool-1.ts'],
    ['lind_ben#12', 'lind_ben#13'],
  ],
  [
    ['Pool/bounded-pool - Ada Okafor.ts', 'Pool/deadline - Ben Lind (1).ts'],
    ['Ada Okafor', 'Ben Lind'],
  ],
  [
    ['deadline/ada/bounded-pool.ts', 'deadline/ben/bounded-pool.ts'],
    ['ada', 'ben'],
  ],
  [
    ['ada/bounded_pool_2026_10_05_final.ts', 'ben/bounded-pool.ts'],
    ['ada', 'ben'],
  ],
  [
    [
      'Team Blue_31_assignsubmission_file/bounded-pool.ts',
      'Default group_assignsubmission_file/bounded-pool.ts',
      'Default group_assignsubmission_onlinetext/onlinetext.html',
    ],
    ['Default group', 'Team Blue#31'],
  ],
])('the right people: %j', async (files, names) => {
  const students = await readZip(Object.fromEntries(files.map((file) => [file, ''])));

  expect(Object.keys(students)).toEqual(names);
});

test('an entry that is not named like the rest is never a silent row', async () => {
  const moodle = { 'Ada_1_assignsubmission_file/bounded-pool.ts': 'a' };
  const ben = { 'ben/bounded-pool.ts': 'b' };

  expect((await readZip({ ...moodle, ...ben })).ben[1]).toContain('not named as Moodle');
  expect(
    (await readZip({ ...moodle, ...ben, 'cy/bounded-pool.ts': 'c' }))
      .Ada_1_assignsubmission_file[1],
  ).toContain('named as Moodle would');
});

test('a loose zip takes its name from hand-in.json, and namesakes stay apart', async () => {
  const handIn = (name: unknown, work: string) =>
    zipOf({ 'hand-in.json': JSON.stringify({ name, version: '1' }), [inPlace]: work });

  expect(
    await readFolder({
      'upload (1).zip': handIn('Ada Okafor', 'ada'),
      'a.zip': handIn('Bo Chen', 'one'),
      'b.zip': handIn('Bo Chen', 'two'),
      'cy.zip': handIn(7, 'cy'),
    }),
  ).toEqual({
    'Ada Okafor': ['ada'],
    'Bo Chen#a': ['one', expect.stringContaining('same student?')],
    'Bo Chen#b': ['two', expect.stringContaining('same student?')],
    cy: ['cy'],
  });
  expect(await readZip({ 'di_4_900_x.zip': handIn('Someone Else', 'di') })).toEqual({
    'di#4': ['di'],
  });
});

test('answers are taken as students save them', async () => {
  const packed = newFolder({ [`${'long/'.repeat(22)}${inPlace}`]: 'tar' });
  create({ cwd: packed, file: path.join(packed, 'x.tgz'), gzip: true, sync: true }, ['long']);
  const utf16 = Buffer.from('\uFEFFé\r\n', 'utf16le');

  expect(
    await readFolder({
      'a/bounded-pool.js': 'js',
      'b/bounded-pool.mts': 'mts',
      'c/bounded-pool.ts': utf16,
      'd/bounded-pool.ts': Buffer.from(utf16).swap16(),
      'e.tar.gz': readFileSync(path.join(packed, 'x.tgz')),
      'f/bounded_pool_2026_10_05.ts': pool('dated'),
      'g.tar.gz': gzipSync('not a tar'),
    }),
  ).toEqual({
    a: ['js'],
    b: ['mts'],
    c: ['é\n'],
    d: ['é\n'],
    e: ['tar'],
    f: ['dated'],
    g: [undefined, expect.anything(), expect.stringContaining('is not a tar')],
  });
});

test.each([readFolder, readZip])('work that may be elsewhere is noted (%p)', async (read) => {
  const students = await read({
    [`ada/${inPlace}`]: stubOf('4'),
    'ada/.git/HEAD': 'ref: refs/heads/main\n',
    'ada/.git/refs/heads/main': 'aaa\n',
    'ada/.git/packed-refs': 'aaa refs/remotes/origin/main\nbbb refs/remotes/origin/work\n',
    'ben/bounded-pool.ts': 'export function withDeadline() {}',
    'cy/shared-bounded-pool.ts': 'export function other() {}',
    'di/katas/15-shared-bounded-pool/shared-bounded-pool.ts': pool('of a kata that is not here'),
  });

  expect(students).toEqual({
    ada: [stubOf('4'), expect.stringMatching(/git branch.*not origin\/work\.$/)],
    ben: [expect.anything(), expect.stringContaining('looks like an answer to deadline')],
    cy: [undefined, expect.anything(), expect.stringContaining("none of the kata's functions")],
    di: [undefined, 'No kata file was found.'],
  });
});

test.each([
  ['shared-deadline.ts', 'shared-deadline', true],
  ['moretry_deadline.ts', 'deadline', true],
  ['deadline.test.ts', 'deadline', false],
  ['retry.ts', 'retry', false],
  ['retry.test.ts', 'retry', true],
  ['retry.test-1.ts', 'retry', true],
  ['Retry_Test (2).js', 'retry', true],
])('%s belongs to %s, as its answer: %p', (name, slug, isAnswer) => {
  const katas = [
    new Kata('07-deadline'),
    new Kata('98-shared-deadline'),
    Object.assign(new Kata('99-retry'), { kind: 'test' }),
  ];

  expect(kataFile(name, katas)).toMatchObject({ kata: { slug }, isAnswer });
});
