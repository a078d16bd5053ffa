import { expect, test } from '@jest/globals';
import { cli, npmTest } from '../dev/testing/processes';
import { fileOf, newStarter, read, solutionOf, stubOf, write } from '../dev/testing/workspace';

const given = 'katas/15-debounce/debounce.ts';

test("a learner's own test file runs as ordinary Jest, and only when it is named", async () => {
  const starter = newStarter(['debounce']);
  write(starter, fileOf('debounce'), solutionOf('debounce'));
  write(
    starter,
    'katas/15-debounce/mine.spec.ts',
    "test('has globals', () => expect(require('node:fs').existsSync(__filename)).toBe(true));\n" +
      "test('times out', () => new Promise(() => {}), 1);",
  );

  const [plain, named] = await Promise.all([
    npmTest(starter),
    npmTest(starter, 'mine.spec.ts', 'debounce.test.ts'),
  ]);

  expect(plain).toEqual({ code: 0, output: expect.stringContaining('9/9 specs') });
  expect(named.code).toBe(1);
  expect(named.output).toMatch(/5 passed, 0 failed[^]*✓ has globals[^]*Exceeded timeout/);
  expect(named.output).not.toContain('specs');
});

test('the hints for a missed bug go from a scenario to its diff, and start again for the next', async () => {
  const starter = newStarter(['debounce'], false);
  const hint = async () => (await cli(starter, 'hint')).output;
  write(starter, fileOf('debounce'), solutionOf('debounce').replace("call('c')", "call('ca')"));

  const hints = [await hint(), await hint(), await hint()];
  write(starter, fileOf('debounce'), solutionOf('debounce').replace(/.*\(200\);/, ''));

  expect(hints[0]).toContain('To show bug 5');
  expect(hints.map((text) => text.includes('burst.push'))).toEqual([false, false, true]);
  expect(await hint()).toContain('To show bug 4');
});

test('reset brings back the starting file and the given code, and keeps both versions', async () => {
  const starter = newStarter(['debounce']);
  const pristine = read(starter, given);
  write(starter, given, 'broken');
  write(starter, fileOf('debounce'), 'mine');

  await cli(starter, 'reset', '15');

  expect([given, fileOf('debounce')].map((file) => read(starter, file))).toEqual([
    pristine,
    stubOf('debounce'),
  ]);
  expect([1, 2].map((n) => read(starter, `backups/15-debounce.${n}.ts`))).toEqual([
    'broken',
    'mine',
  ]);
});
