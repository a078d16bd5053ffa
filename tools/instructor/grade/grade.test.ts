import { readdirSync } from 'node:fs';
import path from 'node:path';
import { beforeAll, expect, test } from '@jest/globals';
import { browserTest, openPage } from '../../dev/testing/browser';
import { projectRoot } from '../../harness/project';
import { poolThatFirst, rightPool, uncappedPool, unorderedPool } from '../../dev/testing/pools';
import { cli, startCli } from '../../dev/testing/processes';
import { newFolder, read, solutionOf, stubOf, write } from '../../dev/testing/workspace';
import { zipOf } from '../../dev/testing/zip';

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
