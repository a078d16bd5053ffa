import { readdirSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from '@jest/globals';
import { cli, start, startCli } from '../../dev/testing/processes';
import {
  fileOf,
  newFolder,
  newStarter,
  read,
  solutionOf,
  stubOf,
} from '../../dev/testing/workspace';
import { mistakesOf, stylesOf } from '../../harness/course/bank';
import { course } from '../../harness/course/course';
import { projectRoot, readText } from '../../harness/project';
import { starterFiles } from './starter';

function filesIn(folder: string) {
  const entries = readdirSync(folder, { recursive: true, withFileTypes: true });
  return entries
    .filter((entry) => entry.isFile())
    .map((entry) => path.join(entry.parentPath, entry.name));
}

/** Every run of five lines of code, without white space. */
function passagesOf(text: string) {
  const lines = text
    .split('\n')
    .map((line) => line.replace(/\s/g, ''))
    .filter((line) => line.length > 3);
  return lines.slice(4).map((_, index) => lines.slice(index, index + 5).join('\n'));
}

test('a subset holds those katas alone, as pristine stubs', async () => {
  const folder = newFolder();

  await cli(projectRoot, 'init', folder, '--katas', 'batch-sum,4');

  for (const part of ['katas', 'solutions', 'test/stubs']) {
    expect(readdirSync(path.join(folder, part))).toEqual(['04-bounded-pool', '09-batch-sum']);
  }
  expect(read(folder, fileOf('4'))).toBe(stubOf('4'));
  expect(read(folder, 'package-lock.json')).not.toMatch(
    /node_modules\/(eslint|prettier|yauzl|csv-stringify)"/,
  );
});

test('with --no-solutions, no passage of any answer or walkthrough remains', async () => {
  const folder = newFolder();
  await cli(projectRoot, 'init', folder, '--no-solutions');
  const shipped = new Set(filesIn(folder).flatMap((file) => passagesOf(read(file))));

  for (const kata of course().katas) {
    const given = new Set(stubOf(kata.id).replace(/[ \t]/g, '').split('\n'));
    const answers = [...stylesOf(kata), ...mistakesOf(kata)].map(({ source }) => source);
    const texts = [
      solutionOf(kata.id),
      readText(`solutions/${kata.id}/walkthrough.md`),
      ...answers,
    ];
    const secret = texts
      .flatMap(passagesOf)
      .filter((passage) => passage.split('\n').some((line) => !given.has(line)));
    expect(secret.length).toBeGreaterThan(0);
    expect(secret.filter((passage) => shipped.has(passage))).toEqual([]);
  }
  expect(
    filesIn(folder).filter((file) =>
      /solutions|walkthrough|mistakes|styles/.test(path.relative(folder, file)),
    ),
  ).toEqual([]);
});

test('it refuses a folder that is not empty', async () => {
  const folder = newFolder({ 'mine.txt': '' });

  expect(await cli(projectRoot, 'init', folder)).toEqual({
    code: 1,
    output: expect.stringContaining('not an empty folder'),
  });
  expect(readdirSync(folder)).toEqual(['mine.txt']);
});

test('it accepts a folder that holds only .git', async () => {
  const folder = newFolder({ '.git/HEAD': 'mine' });

  expect((await cli(projectRoot, 'init', folder, '--katas', '4')).code).toBe(0);
  expect([read(folder, '.git/HEAD'), read(folder, fileOf('4'))]).toEqual(['mine', stubOf('4')]);
});

test('the dev container opens on the first lesson of its own copy', () => {
  const lessonsIn = (folder: string) =>
    read(folder, '.devcontainer/devcontainer.json').match(/katas\/[^"]+/g);
  const [first, fourth] = [course().katas[0], course().require('4')];

  expect(lessonsIn(projectRoot)).toEqual([first.lessonPath, first.lessonPath]);
  expect(lessonsIn(newStarter(['4', '9']))).toEqual([fourth.lessonPath, fourth.lessonPath]);
});

test('it stops if npm has swallowed --no-solutions', async () => {
  const folder = newFolder();

  const { code } = await startCli(projectRoot, ['init', folder], { npm_config_solutions: '' })
    .finished;

  expect([code, readdirSync(folder)]).toEqual([1, []]);
});

test.each(['18.20.0', '20.18.3', '21.7.3', '22.7.0'])(
  'Node %s gets one sentence',
  async (version) => {
    const script = `Object.defineProperty(process.versions, 'node', { value: '${version}' }); require('./tools/cli.cjs');`;

    expect(await start(projectRoot, process.execPath, ['--eval', script]).finished).toEqual({
      code: 1,
      output: `Async Katas needs Node 20.19, or 22.8 or later, and this is Node ${version}.\n`,
    });
  },
);

test('tools/instructor/starter/lock.json is a copy of package-lock.json (copy it again after an upgrade)', () => {
  const packagesOf = (file: string) =>
    Object.entries(
      (JSON.parse(readText(file)) as { packages: Record<string, { version?: string }> }).packages,
    ).map(([place, { version }]) => `${place}@${version}`);

  expect(packagesOf('tools/instructor/starter/lock.json')).toEqual(packagesOf('package-lock.json'));
});

test('a one-kata starter holds only its own scenarios, and type-checks', async () => {
  const folder = newStarter(['bounded-pool']);
  const slugs = course().katas.map(({ slug }) => slug);

  const scenarios = readdirSync(path.join(folder, 'test/scenarios'));

  expect(slugs.filter((slug) => scenarios.some((name) => name.startsWith(slug)))).toEqual([
    'bounded-pool',
  ]);
  expect(
    await start(folder, process.execPath, [require.resolve('typescript/bin/tsc')]).finished,
  ).toEqual({ code: 0, output: '' });
});

test('the manual in a starter links only to files that the starter has', () => {
  const files = starterFiles({ katas: course().katas, hasSolutions: false });
  const pages = Object.keys(files).filter((name) => /^docs\/.*\.md$/.test(name));

  const targets = pages.flatMap((page) =>
    [...String(files[page]).matchAll(/\]\((?!https?:)([^)#]+)/g)].map(([, link]) =>
      path.posix.join('docs', link),
    ),
  );

  expect(targets).toContain('docs/trace-page.png');
  expect(targets.filter((target) => !(target in files))).toEqual([]);
});
