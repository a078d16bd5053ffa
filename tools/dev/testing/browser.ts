import { existsSync } from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { afterAll, afterEach, expect, test } from '@jest/globals';
import { type Browser, type BrowserContextOptions, chromium, type Page } from 'playwright-core';
import { newFolder } from './workspace';

const executablePath =
  process.env.CHROME_BIN ??
  process.env.PATH?.split(path.delimiter)
    .map((folder) => path.join(folder, 'chromium'))
    .find(existsSync);

/** Skipped on a machine without Chromium, but never in CI. */
export const browserTest = executablePath || process.env.CI ? test : test.skip;

export const phone = { viewport: { width: 390, height: 844 }, hasTouch: true };

let browser: Browser | undefined;
const problems: string[] = [];

afterEach(async () => {
  for (const context of browser?.contexts() ?? []) await context.close();
  expect(problems.splice(0)).toEqual([]);
});
afterAll(() => browser?.close());

async function newPage(options: BrowserContextOptions): Promise<Page> {
  if (!executablePath) {
    throw new Error('No browser was found. Install chromium, or set CHROME_BIN.');
  }
  browser ??= await chromium.launch({ executablePath, args: ['--disable-background-networking'] });
  const page = await (await browser.newContext(options)).newPage();
  page.on('pageerror', ({ message }) => problems.push(message));
  return page;
}

/** Opens a page of a server that the test has started. An error in its script fails the test. */
export async function openAddress(
  address: string,
  options: BrowserContextOptions = {},
): Promise<Page> {
  const page = await newPage(options);
  await page.goto(address);
  return page;
}

/** Opens the page from a file, offline. An error in it, or any request, fails the test. */
export async function openPage(text: string, options: BrowserContextOptions = {}): Promise<Page> {
  const page = await newPage({ offline: true, ...options });
  page.on('console', (message) => problems.push(message.text()));
  page.on('request', (request) => {
    if (!request.isNavigationRequest()) problems.push(`It asked for ${request.url()}`);
  });
  await page.goto(pathToFileURL(path.join(newFolder({ 'page.html': text }), 'page.html')).href);
  return page;
}

/** By how many pixels the page is wider than its window. */
export function overflowOf(page: Page): Promise<number> {
  return page.evaluate('document.documentElement.scrollWidth - window.innerWidth');
}
