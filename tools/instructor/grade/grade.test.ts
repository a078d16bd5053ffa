import { existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import path from 'node:path';
import { beforeAll, expect, test } from '@jest/globals';
import { parse } from 'csv-parse/sync';
import { unzipSync } from 'fflate';
import { browserTest, openPage } from '../../dev/testing/browser';
import { poolThatFirst, rightPool, uncappedPool, unorderedPool } from '../../dev/testing/pools';
import { cli, start, startCli } from '../../dev/testing/processes';
import { newFolder, read, solutionOf, stubOf, write } from '../../dev/testing/workspace';
import { zipOf } from '../../dev/testing/zip';
import { projectRoot } from '../../harness/project';

interface Student {
  name: string;
  score: number;
  feedback: string;
  katas: Record<string, { status: string; score: number; isReferenceCopy: boolean }>;
}

const markup = '<img src=x onerror=alert(1)>';
const moodle = (name: string, id: number, file: string) =>
  `${name}_${id}_assignsubmission_file/${file}`;
const download = zipOf({
  [moodle('Zoë "Z", Ng', 1, 'bounded-pool.ts')]: `// my own work\n${rightPool}`,
  [moodle('Zoë "Z", Ng', 1, 'batch-sum.ts')]: 'export const = ;',
  [moodle('=1+1', 2, 'bounded-pool.ts')]: uncappedPool,
  [moodle('=1+1', 2, 'batch-sum.ts')]: `// by me\n${stubOf('batch-sum')}`,
  [moodle(markup, 3, 'bounded-pool.ts')]: `console.log('</pre>${markup}');\n${unorderedPool}`,
  [moodle('Lou', 4, 'bounded-pool.ts')]: poolThatFirst('while (true);'),
  [moodle('Lou', 4, 'batch-sum.ts')]: solutionOf('batch-sum'),
});
const input = path.join(newFolder({ 'class.zip': download }), 'class.zip');
const out = newFolder();

const grade = (...args: string[]) => cli(projectRoot, 'grade', ...args);
const gradesIn = (folder: string) =>
  JSON.parse(read(folder, 'grades.json')) as { partial: boolean; students: Student[] };
const student = (name: string) =>
  gradesIn(out).students.find((each) => each.name === name) as Student;

beforeAll(async () => {
  expect(await grade(input, '--out', out, '--katas', '4=2,batch-sum')).toMatchObject({ code: 0 });
});

test('each kata gets its own status', () => {
  const statuses = gradesIn(out).students.map(({ name, katas }) => [
    name,
    Object.values(katas).map(({ status }) => status),
  ]);

  expect(Object.fromEntries(statuses)).toEqual({
    'Zoë "Z", Ng': ['passed', 'error'],
    '=1+1': ['failed', 'not-started'],
    [markup]: ['failed', 'missing'],
    Lou: ['timeout', 'passed'],
  });
});

test('missing the point earns under half, a slip earns most, and a copy is flagged but not docked', () => {
  expect(student('=1+1').score).toBeGreaterThan(0);
  expect(student('=1+1').score).toBeLessThan(10);
  expect(student(markup).score).toBeGreaterThan(15);
  expect(student('Zoë "Z", Ng').katas['bounded-pool']).toMatchObject({
    score: 20,
    isReferenceCopy: true,
  });
});

test('the CSV opens in Excel, and a formula stays text', () => {
  const csv = read(out, 'grades.csv');

  expect(csv).toMatch(/^\uFEFFname,id,bounded-pool,batch-sum,total,max,notes\r\n/);
  expect(csv).toContain('\r\n"Zoë ""Z"", Ng",1,20,0,20,30,');
  expect(csv).toContain("\r\n'=1+1,2,");
});

test('every zero and timeout is on the list to review, and a stub beside real work is not', () => {
  const rows = parse(read(out, 'review.csv'), { bom: true, from: 2 });

  expect(rows.filter(([kind]) => kind !== 'note').map((row) => row.slice(1))).toEqual(
    expect.arrayContaining([
      [markup, '3', 'batch-sum', 'No file was found.'],
      ['Zoë "Z", Ng', '1', 'batch-sum', expect.stringContaining('Syntax error')],
      ['Lou', '4', 'bounded-pool', 'The code had to be stopped.'],
    ]),
  );
  expect(rows.filter(([, , id]) => id === '2')).toEqual([]);
});

test('feedback shows the failure with its timeline', () => {
  expect(read(out, student('=1+1').feedback)).toMatch(
    /★ never runs more[^]*task A +█[^]*4 tasks ran at once/,
  );
});

browserTest("the report shows the graded file, and a student's text stays text", async () => {
  const page = await openPage(read(out, 'report.html'));

  await page.getByRole('link', { name: markup }).click();

  expect(await page.locator('.logs').innerText()).toContain(`│ </pre>${markup}`);
  expect(await page.locator('#kata-1').innerText()).toMatch(
    /Graded file: (?!katas).*bounded-pool.ts\s+console.log/,
  );
  expect(await page.locator('img').count()).toBe(0);
});

test("a second run gives the same grades with one job, and keeps the first and the user's files", async () => {
  const first = read(out, 'grades.json');
  write(out, 'feedback/mine.txt', 'mine');
  rmSync(path.join(out, '.verdicts.json'));

  await grade(input, '--out', out, '--katas', '4=2,batch-sum', '--jobs', '1');

  expect([
    read(out, 'grades.json'),
    read(out, 'earlier-1/grades.json'),
    read(out, 'feedback/mine.txt'),
  ]).toEqual([first, first, 'mine']);
});

test('it refuses to write into the submissions or over a file of someone else', async () => {
  const folder = newFolder({ 'ada/bounded-pool.ts': rightPool });
  const taken = newFolder({ 'grades.csv': 'mine' });

  expect((await grade(folder, '--out', path.join(folder, 'out'))).output).toContain(
    'inside the submissions',
  );
  expect((await grade(folder, '--out', taken)).output).toContain('did not write');
  expect((await grade(folder, '--out', path.join(taken, 'grades.csv', 'out'))).output).toMatch(
    /^Nothing was graded, because/,
  );
  expect([readdirSync(folder), readdirSync(taken)]).toEqual([['ada'], ['grades.csv']]);
});

test('private specs count, and one that the reference fails stops the grading', async () => {
  const specWith = (expected: string) =>
    newFolder({
      '04-bounded-pool.spec.ts': `import { expect, test } from '@jest/globals';
        import { loadAnswer } from 'async-katas/support';
        test('has a helper', () => expect(loadAnswer().runPool.length).toBe(${expected}));`,
    });
  const folder = newFolder({
    'ada/bounded-pool.ts': rightPool.replace('limit: number', 'limit = 1'),
  });
  const results = newFolder();

  expect(await grade(folder, '--out', results, '--katas', '4', '--private', specWith('3'))).toEqual(
    { code: 1, output: expect.stringContaining('Nothing was graded') },
  );
  await grade(folder, '--out', results, '--katas', '4', '--private', specWith('2'));
  expect(gradesIn(results).students[0].katas['bounded-pool']).toMatchObject({
    status: 'failed',
    failed: ['has a helper'],
  });
});

(process.platform === 'win32' ? test.skip : test)(
  'Ctrl-C keeps what was finished, and marks it partial',
  async () => {
    const folder = newFolder({
      'a/bounded-pool.ts': rightPool,
      'b/bounded-pool.ts': poolThatFirst('/^(a+)+$/.test("a".repeat(60) + "b");'),
    });
    const results = newFolder();
    const run = startCli(projectRoot, [
      'grade',
      folder,
      '--out',
      results,
      '--katas',
      '4',
      '--jobs',
      '1',
    ]);
    await run.until(/1\/2 graded/);

    run.child.kill('SIGINT');

    expect((await run.finished).code).toBe(130);
    expect(gradesIn(results)).toMatchObject({
      partial: true,
      students: [{ name: 'a', score: 10 }],
      ungraded: [{ name: 'b' }],
    });
  },
);

test('a term: an assignment file, a gradebook, late work and overrides, run after run', async () => {
  const upload = (who: string, day: number) => `${who} - Mar ${day}, 2026 900 AM/bounded-pool.ts`;
  const folder = newFolder({
    'hw.yml': 'katas:\n  4: 2\nlate:\n  due: 2026-03-03\n  percent-per-day: 10\n',
    'export.csv':
      'OrgDefinedId,Last Name,First Name,HW Points Grade <Numeric MaxPoints:50>,End-of-Line Indicator\n' +
      '#1,Okafor,Ada,,#\n#2,Chen,Bo,,#\n#3,Diaz,Cy,,#\n',
    [`class/${upload('71-8 - Ada Okafor', 3)}`]: rightPool,
    [`class/${upload('72-8 - Bo Chen', 5)}`]: rightPool,
  });
  const at = (name: string) => path.join(folder, name);
  const run = async () => {
    const args = ['--assignment', at('hw.yml'), '--gradebook', at('export.csv')];
    const { output } = await grade(at('class'), '--out', at('out'), ...args);
    const rows = parse(read(at('out/gradebook.csv')), { from: 2 });
    return { output, marks: rows.map((cells) => cells[3]) };
  };

  expect(await run()).toEqual({
    marks: ['50', '40', ''],
    output: expect.stringMatching(/from Brightspace[^]*no work was found:\s+Cy Diaz/),
  });
  expect(Object.keys(unzipSync(readFileSync(at('out/feedback.zip'))))[0]).toBe(
    '71-8 - Ada Okafor - Mar 3, 2026 900 AM - feedback.txt',
  );

  write(folder, `class/${upload('73-8 - Cy Diaz', 4)}`.replace('bounded-pool', 'mine'), rightPool);
  write(
    folder,
    'out/overrides.yml',
    `- { student: Bo Chen, extension: 2026-03-04, reason: ill }
- { student: 71, kata: 4, mark: 10, reason: agreed }
- { student: Cy Diaz, kata: 4, file: mine.ts, reason: misnamed }`,
  );
  expect(await run()).toEqual({
    marks: ['25', '45', '45'],
    output: expect.stringContaining('Answers judged now: 1. Unchanged since an earlier run: 2.'),
  });
  expect(read(at('out/feedback/Ada-Okafor-71-feedback.txt'))).toContain('20 to 10 (agreed)');
  expect(existsSync(at('out/earlier-1/gradebook.csv'))).toBe(true);
});

test('with no katas named, those that were worked on count, and private/ is found where one stands', async () => {
  const folder = newFolder({
    'class/ada/bounded-pool.ts': rightPool,
    'class/ada/speedup.ts': stubOf('speedup'),
    'private/04-bounded-pool.spec.ts': `import { expect, test } from '@jest/globals';
      import { loadAnswer } from 'async-katas/support';
      test('takes two', () => expect(loadAnswer().runPool.length).toBe(2));`,
  });
  const args = [path.join(projectRoot, 'tools/cli.cjs'), 'grade', 'class', '--out', 'out'];

  const { output } = await start(folder, process.execPath, args).finished;

  expect(output).toMatch(/with 1 private[^]*of 10 points[^]*04\s+bounded-pool \(1 student\)/);
});
