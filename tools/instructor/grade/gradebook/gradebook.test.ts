import path from 'node:path';
import { expect, test } from '@jest/globals';
import { newFolder } from '../../../dev/testing/workspace';
import { zipOf } from '../../../dev/testing/zip';
import type { Override } from '../overrides';
import { Opener } from '../submissions/archives';
import { readRoster } from '../submissions/roster';
import { onDisk } from '../submissions/tree';
import { fillIn, readGradebook } from './gradebook';
import { join, mendNames } from './join';

const lines = (...rows: string[]) => `${rows.join('\r\n')}\r\n`;
const download = (...names: string[]) => zipOf(Object.fromEntries(names.map((name) => [name, ''])));
const read = (contents: string | Uint8Array, column?: string) =>
  readGradebook(path.join(newFolder({ 'export.csv': contents }), 'export.csv'), column);

/** Everyone has 1 point of 8. `rows` is an override for the first submission. */
async function fill(
  zip: Uint8Array,
  contents: string | Uint8Array,
  column?: string,
  rows?: string[],
) {
  using opener = new Opener();
  const roster = await readRoster(
    onDisk(path.join(newFolder({ 'all.zip': zip }), 'all.zip')),
    opener,
  );
  const { submissions } = roster;
  const gradebook = read(contents, column);
  mendNames(roster, gradebook);
  const { owners, review } = join(
    roster,
    gradebook,
    new Map([[submissions[0], [{ rows } as Override]]]),
  );
  const grades = new Map(submissions.map((each) => [each, { score: 1, maxScore: 8 }]));
  return {
    csv: fillIn(gradebook, owners, grades).csv,
    review: review.map(({ kind, name }) => `${kind}: ${name}`),
    submissions,
  };
}

const canvas = (ada: string, ben: string = '') =>
  lines(
    'Student,ID,SIS Login ID,Section,Quiz (11),Katas (12),Current Score',
    ',,,,Manual Posting,Manual Posting,',
    '    Points Possible,,,,5.00,20.00,(read only)',
    `"Okafor, Ada",1,ao,=A,4.50,${ada},90.00`,
    `"Lind, Ben",2,bl,=A,,${ben},`,
    '"Diaz, Cy",3,cd,=A,,EX,',
  );

test('Canvas: only the marks change, and the absent, excused and unknown are named', async () => {
  const zip = download('okaforada_1_901_a.ts', 'diazcy_3_902_a.ts', 'gone_4_903_a.ts');

  expect(await fill(zip, `\uFEFF${canvas('')}`, 'katas')).toMatchObject({
    csv: `\uFEFF${canvas('2.5')}`,
    review: ['gradebook: diazcy', 'gradebook: gone', 'absent: Lind, Ben'],
  });
});

test("an override gives a group's mark to its members", async () => {
  const { csv } = await fill(download('team_1_1_901_a.ts'), canvas(''), 'Katas', ['1', 'bl']);

  expect(csv).toBe(canvas('2.5', '2.5'));
});

test('folders are matched by user name, or by name in any order', async () => {
  const { csv } = await fill(download('ada_okafor/a.ts', 'BL/a.ts'), canvas(''), '(12)');

  expect(csv).toBe(canvas('2.5', '2.5'));
});

test('Moodle, translated and saved by a spreadsheet, with names that its zip garbled', async () => {
  const sheet = (mark: string) =>
    lines(
      'ID;Vollständiger Name;Status;Bewertung;Bestwertung;Feedback',
      `Teilnehmer/in501;王芳;Abgegeben;${mark};100,00;`,
      'Teilnehmer/in502;Jo;Keine Abgabe;;100,00;"a\nb"',
    );
  const gbk = Buffer.from(download('XXXX_501_assignsubmission_file/a.ts'))
    .toString('latin1')
    .replaceAll('XXXX', '\xcd\xf5\xb7\xbc');

  expect(await fill(Buffer.from(gbk, 'latin1'), `sep=;\n${sheet('')};;;;;\n`)).toMatchObject({
    csv: sheet('12,5'),
    submissions: [{ name: '王芳', feedbackPath: '王芳_501_assignsubmission_file/feedback.txt' }],
  });
});

test("Moodle: a group's mark goes to its members, not to the student with its number", async () => {
  const sheet = (mark: string) =>
    lines(
      'Identifier,Full name,Status,Group,Grade,Maximum Grade',
      `Participant 1,Ada,Submitted,Blue,${mark},8.00`,
      `Participant 2,Ben,Submitted,Blue,${mark},8.00`,
      'Participant 31,Cy,No submission,Red,,8.00',
      'Participant 32,Di,No submission,Red,,8.00',
    );
  const zip = download('Blue_31_assignsubmission_file/a', 'Green_32_assignsubmission_file/a');

  expect((await fill(zip, sheet(''))).csv).toBe(sheet('1'));
});

test('Brightspace: namesakes on either side get no mark', async () => {
  const sheet = (mark: string) =>
    lines(
      'OrgDefinedId,Last Name,First Name,HW Points Grade <Numeric MaxPoints:16 Weight:10>,End-of-Line Indicator',
      `#2,Ñu,José,${mark},#`,
      '#1,Chen,Bo,,#',
      '#3,Chen,Bo,,#',
      '#4,Diaz,Cy,,#',
    );
  const names = ['1-9 - Jose Nu', '2-9 - Bo Chen', '3-9 - Cy Diaz', '4-9 - Cy Diaz'];

  expect(
    await fill(download(...names.map((name) => `${name} - Mar 3, 2026 900 AM/a.ts`)), sheet('')),
  ).toMatchObject({
    csv: sheet('2'),
    review: ['gradebook: Bo Chen', 'gradebook: Cy Diaz', 'gradebook: Cy Diaz'],
  });
});

test("Blackboard's .xls, which is UTF-16 text with tabs, comes back as CSV", async () => {
  const sheet = (mark: string) =>
    lines(
      'Last Name,First Name,Username,Total [Total Pts: up to 80 Score] |1,HW [Total Pts: 80 Score] |2',
      `Chen,Bo,bchen,,${mark}`,
    );
  const xls = Buffer.from(`\uFEFF${sheet('Needs Grading').replaceAll(',', '\t')}`, 'utf16le');

  expect((await fill(download('HW_bchen_attempt_2026-03-03-09-15-00_a.ts'), xls)).csv).toBe(
    `\uFEFF${sheet('10')}`,
  );
});

test.each([
  [canvas(''), undefined, /Which column[^]*Quiz \(11\)\n {2}Katas \(12\)/],
  [canvas('').replace('20.00', '"1,000"'), 'Katas', /maximum of "Katas".*"1,000"/],
  [canvas('').replace('20.00', '0'), 'Katas', /above 0/],
  [canvas('').replace('"Okafor, Ada"', 'Okafor, Ada'), 'Katas', /more cells than the header/],
  [Buffer.from(canvas('é'), 'latin1'), 'Katas', /CSV UTF-8/],
  ['name,mark\nada,\n', undefined, /is not a gradebook/],
])('what is unclear is refused, with its cause (%#)', (contents, column, message) => {
  expect(() => read(contents, column)).toThrow(message);
});
