import { expect } from '@jest/globals';
import type { Page } from 'playwright-core';
import { browserTest, openPage, overflowOf, phone } from '../../dev/testing/browser';
import { poolTrace } from '../../dev/testing/traces';
import type { Step, Trace } from '../trace/trace';
import { tracePage } from './trace-page';

const open = (changes: Partial<Trace> = {}, options = {}) =>
  openPage(tracePage({ ...poolTrace, ...changes }), options);
const textOf = (page: Page, selector: string) => page.locator(selector).innerText();
const marksOn = (page: Page, line: number) =>
  page.locator(`[data-line="${line}"] .chip`).allInnerTexts();

async function press(page: Page, ...keys: string[]) {
  for (const key of keys) await page.keyboard.press(key);
  return textOf(page, '#position');
}

browserTest('it opens where the rule broke, with the cause and the paused calls', async () => {
  const page = await open();

  expect(await textOf(page, '#now')).toMatch(
    /worker #2 resumes at line 8\s+Turn 2 · 30 ms · woken by a microtask/,
  );
  expect(await textOf(page, '#fault')).toMatch(/broke here[^]*Do you push each one/);
  expect(await textOf(page, '[aria-current]')).toContain('results.push(await');
  expect([await marksOn(page, 8), await marksOn(page, 12)]).toEqual([
    ['▶ worker #2', '‖ worker #1'],
    ['‖ runPool'],
  ]);
  const cursor = await page.evaluate<string>(
    "getComputedStyle(document.querySelector('.track'), '::after').left",
  );
  const taskB = await page.locator('.bar').nth(1).boundingBox();
  expect(Math.abs(parseFloat(cursor) - (taskB?.width ?? NaN))).toBeLessThan(2);
});

browserTest('a fault at a step with no line still scrolls to the line that is blamed', async () => {
  const failure = {
    cause: 'Wrong.',
    lead: 'See:',
    lines: [{ file: poolTrace.file, number: 90, text: '' }],
  };
  const page = await open({ source: 'run();\n'.repeat(99), failure, faultStep: 7 });

  expect(await textOf(page, '#fault')).toContain('See: line 90');
  expect((await page.locator('.blamed').boundingBox())?.y).toBeLessThan(600);
});

browserTest('keys, buttons and the slider move both ways, and output follows', async () => {
  const page = await open();

  expect(await press(page, 'ArrowRight')).toBe('Step 10 of 16');
  expect(await page.locator('.changed').allInnerTexts()).toEqual(["[ 'B' ]"]);
  expect(await press(page, 'Shift+ArrowRight')).toBe('Step 13 of 16');
  expect(await textOf(page, '#output')).toBe('B is in');
  expect(await press(page, 'Shift+ArrowLeft', 'Shift+ArrowLeft')).toBe('Step 7 of 16');
  expect(await textOf(page, '#output')).toBe('');
  expect(await press(page, 'Home', 'ArrowLeft')).toBe('Step 1 of 16');
  expect(await press(page, 'End', 'ArrowRight')).toBe('Step 16 of 16');
  expect(await page.locator('#calls li').count()).toBe(0);
  expect(await press(page, 'f')).toBe('Step 9 of 16');
  await page.getByRole('button', { name: 'Back' }).click();
  expect(await textOf(page, '#what')).toContain('task B ends');
  await page.getByRole('slider').fill('2');
  expect(await press(page, 'ArrowRight')).toBe('Step 4 of 16');
});

browserTest('predict asks before it shows, and only when there is a choice', async () => {
  const page = await open({ faultStep: 15 });

  expect(await press(page, 'p')).toBe('Step 1 of 16');
  expect(await press(page, ...Array<string>(4).fill('Shift+ArrowRight'))).toBe('Step 8 of 16');
  expect(await page.locator('#choices .chip').allInnerTexts()).toEqual([
    'runPool',
    'worker #1',
    'worker #2',
  ]);
  expect(await press(page, '2')).toBe('Step 9 of 16');
  expect(await textOf(page, '#answer')).toMatch(/Not worker #1.*0 of 1/);
  expect(await press(page, 'Shift+ArrowRight', 'Tab', 'Enter')).toBe('Step 13 of 16');
  expect(await textOf(page, '#answer')).toMatch(/Right.*1 of 2/);
  expect(await press(page, 'Enter', 'Enter')).toBe('Step 15 of 16');
});

browserTest('code, names and values stay text, and fit a phone', async () => {
  const text = `</script><img src=x><!--${'long'.repeat(40)}`;
  const step: Step = { ...poolTrace.steps[3], call: 0, line: 1, variables: [[text, text]] };
  const page = await open(
    {
      title: text,
      source: `'${text}' ${text}`,
      calls: [{ name: text, nth: 1 }],
      steps: [step, { ...step, kind: 'output', text }],
      timeline: { title: text, unit: 'ms', rows: [{ label: text, start: 0, note: text }] },
      failure: { cause: text, lines: [] },
      faultStep: 1,
    },
    phone,
  );

  for (const part of ['h1', '#code', '#what', '#fault', '#variables', '#output', '#picture']) {
    expect(await textOf(page, part)).toContain(text);
  }
  expect([await page.locator('img').count(), await overflowOf(page)]).toEqual([0, 0]);
  const forward = await page.locator('#forward').boundingBox();
  expect(forward?.y).toBeLessThan(phone.viewport.height - 44);
});

browserTest('a script has no clock, and 2,000 steps draw only what fits', async () => {
  const calls = Array.from({ length: 1000 }, (_, index) => ({ name: 'job', nth: index + 1 }));
  const steps = calls.flatMap((_, call) => [
    { ...poolTrace.steps[2], call },
    { ...poolTrace.steps[3], call },
  ]);
  const { title, file, source } = poolTrace;
  const page = await openPage(tracePage({ title, file, source, calls, steps, dropped: 7 }));

  expect(await textOf(page, '#when')).toBe('Turn 1 · the first run of the code');
  expect(await textOf(page, 'header')).toContain('7 earlier steps not kept');
  expect(await press(page, 'End')).toBe('Step 2000 of 2000');
  expect(await textOf(page, '.marks')).toContain('+996');
  expect(await page.locator('*').count()).toBeLessThan(400);
});

browserTest('a trace without steps still gives the cause, here in the dark', async () => {
  const page = await open({ steps: [], faultStep: undefined }, { colorScheme: 'dark' });

  expect(await textOf(page, 'main')).toMatch(/None of this code ran[^]*Do you push/);
  expect(await page.evaluate('getComputedStyle(document.body).color')).toBe('rgb(230, 234, 240)');
});
