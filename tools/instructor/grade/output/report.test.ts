import { beforeAll, expect, test } from '@jest/globals';
import type { Page } from 'playwright-core';
import { browserTest, openPage, overflowOf, phone } from '../../../dev/testing/browser';
import { judgeFor } from '../../../dev/testing/judging';
import { poolThatFirst, rightPool, uncappedPool, unorderedPool } from '../../../dev/testing/pools';
import { solutionOf } from '../../../dev/testing/workspace';
import { course } from '../../../harness/course/course';
import { scoreOf, sumOf } from '../../../harness/course/score';
import { withoutStep } from '../../../harness/course/steps';
import { failedSpecs } from '../../../harness/course/verdict';
import { adjusted } from '../adjust';
import { matchesAmong } from '../copying';
import type { Override } from '../overrides';
import { reviewOf } from '../review';
import type { Grades, KataGrade, StudentGrade } from '../student';
import { reportHtml } from './report';

const kata = course().require('bounded-pool');
const judge = judgeFor('bounded-pool');
const ownPool = `${unorderedPool}\nexport const version = 2;`;
const signed = `// By Zoë Ångström\n${uncappedPool.replaceAll('results', 'ångströmResults')}export const version = 1;`;

async function studentWith(name: string, source: string | undefined): Promise<StudentGrade> {
  const verdict = await judge(source);
  const score = scoreOf(kata, verdict).points;
  const path = `${name}/pool (1).ts`;
  const grade = { kata, path, source, verdict, score, maxScore: 10, isReferenceCopy: false };
  return {
    name,
    id: '',
    isLate: false,
    score,
    maxScore: 10,
    katas: [grade],
    notes: [],
    adjustments: [],
  };
}

function reportOn(students: StudentGrade[]): string {
  const assignment = { katas: students[0].katas.map((grade) => grade.kata) };
  const matches = matchesAmong(students);
  const absent = { kind: 'absent', name: 'Nell', id: '7', reason: 'No work.' };
  const review = [...students.flatMap(reviewOf), absent];
  return reportHtml({
    assignment,
    students,
    matches,
    review,
    ungraded: [],
    notes: [],
  } as unknown as Grades);
}

let students: StudentGrade[];
let zoe: KataGrade;
let report: string;

beforeAll(async () => {
  students = [
    await studentWith('Zoë Ångström', signed),
    await studentWith('Ben', ownPool),
    await studentWith('Cy', `// mine\n${ownPool.replaceAll('worker', 'lane')}`),
    await studentWith('Ada', rightPool),
    await studentWith('Eve', undefined),
    await studentWith('Lou', poolThatFirst('for (;;) await new Promise(setImmediate);')),
  ];
  [zoe] = students[0].katas;
  report = reportOn(students);
});

const namesIn = (page: Page) => page.locator('.map tbody tr:visible bdi').allInnerTexts();
const focused = (page: Page) => page.locator(':focus').innerText();
async function follow(page: Page, link: string | RegExp, to: string) {
  await page.getByRole('link', { name: link }).first().click();
  await page.locator(to).waitFor();
}

browserTest("a student's view has the code, its file, every failed spec and the sum", async () => {
  const page = await openPage(report);

  await follow(page, 'Zoë', '.student');

  expect((await page.locator('.graded > * > .listing .line').allTextContents()).join('\n')).toBe(
    signed.trimEnd(),
  );
  expect(await page.locator('.student').innerText()).toContain('Zoë Ångström/pool (1).ts');
  expect(await page.locator('.failed-spec h3').allInnerTexts()).toEqual(
    failedSpecs(zoe.verdict).map(({ name }) => `✗ ${withoutStep(name)}`),
  );
  expect(await page.locator('.sum').innerText()).toMatch(
    new RegExp(`Step 1[^]*★ spec failed[^]*×\\s0.45\\s+In all\\s+${zoe.score}/10`),
  );
  expect(await page.locator('.timeline .bar').count()).toBeGreaterThan(3);
});

browserTest(
  'it sorts by each column, both ways, and finds a name without its accents',
  async () => {
    const page = await openPage(report);
    const sortBy = async (name: string) => {
      await page.getByRole('button', { name }).click();
      return namesIn(page);
    };

    expect(await sortBy('Student')).toEqual(['Ada', 'Ben', 'Cy', 'Eve', 'Lou', 'Zoë Ångström']);
    expect((await sortBy('Total')).slice(2)).toEqual(['Zoë Ångström', 'Ben', 'Cy', 'Ada']);
    expect((await sortBy('Total'))[0]).toBe('Ada');
    expect((await sortBy(kata.title))[0]).toBe('Eve');
    expect((await sortBy('To review'))[0]).toBe('Zoë Ångström');
    await page.getByRole('searchbox').fill('angstrom, ZOE');
    expect(await namesIn(page)).toEqual(['Zoë Ångström']);
  },
);

browserTest('the list to review has missing files, timeouts and copies', async () => {
  const page = await openPage(report);

  await follow(page, 'To review', '[data-tab=review]');

  const groups = await page.locator('[data-tab=review] details').allInnerTexts();
  expect(groups.map((text) => text.replace(/\s+/g, ' '))).toEqual([
    expect.stringMatching(/Zeros.* Eve/),
    expect.stringMatching(/stopped.* Lou/),
    expect.stringMatching(/no work was found.* Nell 7/),
    expect.stringMatching(/another student.* Ben · Cy/),
    expect.stringMatching(/published.* Ada .*solutions\/04/),
  ]);
  await follow(page, 'Cy', '.student');
  expect(await page.locator('body').innerText()).not.toContain('Ben');
});

browserTest(
  "the sum runs on through an instructor's marks, and a missing file is listed",
  async () => {
    const other = { ...students[4].katas[0], kata: course().require('deadline') };
    const ada = { ...students[3], katas: [students[3].katas[0], other] };
    const overrides = [
      { kata, mark: 8, reason: 'viva' },
      { mark: 9, reason: 'appeal' },
    ] as Override[];
    const page = await openPage(
      reportOn([adjusted(ada, undefined, overrides), { ...ada, name: 'Al' }]),
    );

    await follow(page, 'To review', '[data-tab=review]');
    expect(await page.locator('details').first().innerText()).toMatch(
      /Missing files 1\s+Al.*deadline/,
    );
    await follow(page, 'Ada', '.student');

    expect(await page.locator('.student').innerText()).toMatch(
      /8 \+ 0 = 8\s+.*appeal\): 8 → 9[^]*In all\s+10\/10\s+.*viva\): 10 → 8/,
    );
  },
);

test('a failed spec that shares its name with a passed one has its example', () => {
  const specs = [
    { name: 'twin', logs: [] },
    { name: 'twin', logs: [], failure: { cause: 'Too slow.', lines: [] } },
  ];
  const katas = [{ ...zoe, verdict: { ...zoe.verdict, specs } }];

  expect(reportOn([{ ...students[0], katas }])).toMatch(/"example-1":.*Too slow/);
});

test('a copy of a reference too short for a match is listed, and apart', () => {
  const short = course().require('start-together');
  const grade = {
    ...students[3].katas[0],
    kata: short,
    source: solutionOf(short.slug),
    isReferenceCopy: true,
  };
  const text = reportOn([{ ...students[3], katas: [grade] }]);

  expect(text).toContain('a reference so short');
  expect(text).not.toContain('Matches a published');
});

browserTest('the most failed specs and their examples show no name or mark', async () => {
  const page = await openPage(report, { viewport: { width: 1920, height: 1080 } });
  const personal = /Zoë|ångström|Ben|pool \(1\)|points|mean/i;

  await follow(page, 'Most failed', '[data-tab=most-failed]');
  expect(await page.locator('body').innerText()).not.toMatch(personal);
  await follow(page, /never runs more/, '.example');

  const text = await page.locator('body').innerText();
  expect(text).toMatch(/tasks ran at once[^]*…Results\[index\][^]*task A/);
  expect(text).not.toMatch(personal);
  expect((await page.locator('.line:visible').first().boundingBox())?.height).toBeGreaterThan(32);
});

browserTest('the keyboard alone opens a student, scrolls them, and comes back', async () => {
  const page = await openPage(report);

  await page.keyboard.press('/');
  await page.keyboard.type('zoe\n');
  await page.locator('.student').waitFor();
  expect(await focused(page)).toContain('Zoë');
  await page.keyboard.press('PageDown');
  await page.evaluate(
    'new Promise((done) => { const look = () => scrollY > 300 ? done() : setTimeout(look, 20); look(); })',
  );
  await page.mouse.click(2, 300);
  expect(await page.locator('h1:visible').innerText()).toContain('Zoë');
  await page.keyboard.press('Escape');
  await page.locator('[data-tab=students]').waitFor();
  expect(await page.locator(':focus').inputValue()).toBe('zoe');
});

browserTest('every view fits a phone', async () => {
  const page = await openPage(report, phone);
  const overflows = [await overflowOf(page)];

  for (const [link, to] of [
    ['Zoë', '.student'],
    ['Back', '[data-tab=students]'],
    ['To review', '[data-tab=review]'],
    ['Most failed', '[data-tab=most-failed]'],
    ['never runs more', '.example'],
  ]) {
    await follow(page, link, to);
    overflows.push(await overflowOf(page));
  }

  expect(overflows).toEqual([0, 0, 0, 0, 0, 0]);
});

browserTest('on paper, a folded kata is unfolded, and no failure is cut off', async () => {
  const page = await openPage(report, { viewport: { width: 700, height: 1000 } });
  await follow(page, 'Zoë', '.student');
  await page.locator('.student summary').click();

  await page.emulateMedia({ media: 'print' });
  await page.evaluate("window.dispatchEvent(new Event('beforeprint'))");

  expect(await page.locator('.failed-spec:visible').count()).toBe(failedSpecs(zoe.verdict).length);
  const clipped = `[...document.querySelectorAll('body *')].filter((each) =>
    each.checkVisibility() && getComputedStyle(each).overflow !== 'visible').length`;
  expect([await page.evaluate(clipped), await overflowOf(page)]).toEqual([0, 0]);
});

browserTest('300 students by 21 katas stay small, sort, print and keep the place', async () => {
  const large = Array.from({ length: 300 }, (_, row) => {
    const katas = Array.from({ length: 21 }, (_, at) => students[(row + at * at) % 6].katas[0]);
    const score = sumOf(katas.map((grade) => grade.score));
    return { ...students[0], name: `Student ${row + 1}`, katas, score, maxScore: 210 };
  });
  const text = reportOn(large);
  const page = await openPage(text, phone);
  const first = page.locator('.map tbody th a').first();

  expect(text.length).toBeLessThan(20e6);
  expect(await overflowOf(page)).toBe(0);
  await page.locator('.map thead button').first().dblclick();
  expect(await first.innerText()).toContain('Student 300');
  const link = page.locator('.map a[href="#student-7"]');
  await link.press('Enter');
  await page.locator('#kata-21').waitFor();
  await page.goBack();
  await page.locator('[data-tab=students]').waitFor();
  expect(await focused(page)).toContain('Student 7');
  expect((await link.boundingBox())?.y).toBeLessThan(phone.viewport.height);
  await page.setViewportSize({ width: 700, height: 1000 });
  await page.emulateMedia({ media: 'print' });
  expect(await overflowOf(page)).toBe(0);
});
