// Folders as learners really have them.
import { rmSync, unlinkSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from '@jest/globals';
import { rightPool, unorderedPool } from '../dev/testing/pools';
import { cli, npmTest, start, startCli } from '../dev/testing/processes';
import { fileOf, newStarter, write } from '../dev/testing/workspace';

test.each(['tools/harness/jest/jest.cjs', 'tools/cli.cjs'])(
  'with no packages, %s says to install them',
  async (script) => {
    const starter = newStarter(['bounded-pool']);
    unlinkSync(path.join(starter, 'node_modules'));

    expect(await start(starter, process.execPath, [script], { NODE_PATH: '' }).finished).toEqual({
      code: 1,
      output: 'The packages are not installed yet. Run "npm install" in this folder first.\n',
    });
  },
);

test("another project's Yarn manifest in a parent folder does no harm", async () => {
  const starter = newStarter(['bounded-pool']);
  const packageRegistryData = [
    [null, [[null, { packageLocation: './', packageDependencies: [] }]]],
  ];
  write(
    starter,
    '../.pnp.cjs',
    `const RAW_RUNTIME_STATE = '${JSON.stringify({ packageRegistryData })}';`,
  );
  write(starter, fileOf('4'), rightPool);

  expect(await cli(starter, 'solution')).toMatchObject({ code: 0 });
});

test('a deleted kata folder gets its cure, and reset brings the stub back', async () => {
  const starter = newStarter(['bounded-pool']);
  rmSync(path.join(starter, 'katas'), { recursive: true });

  expect((await npmTest(starter)).output).toMatch(/is missing\.\s+"npm run reset"/);
  expect((await cli(starter, 'hint')).output).toMatch(/hints\.md is missing\. Copy/);
  expect((await cli(starter, 'reset')).output).toContain('is the stub again');
});

test('where .katas cannot be written, verdicts still come and hint says why it is stuck', async () => {
  const starter = newStarter(['bounded-pool']);
  write(starter, fileOf('4'), unorderedPool);
  write(starter, '.katas', 'a file in the way');

  expect((await cli(starter, 'hint')).output).toMatch(/hint 1 of[^]*cannot be written/);
});

test('a command that a starter lacks is one sentence', async () => {
  expect(await cli(newStarter(['bounded-pool']), 'grade')).toEqual({
    code: 1,
    output: expect.stringMatching(/^"grade" is not part of this copy\.[^\n]*\n$/),
  });
});

test('an option that npm swallowed is refused, and "anyway" needs no dashes', async () => {
  const starter = newStarter(['bounded-pool']);

  const swallowed = await startCli(starter, ['solution'], { npm_config_anyway: 'true' }).finished;

  expect(swallowed).toEqual({ code: 1, output: expect.stringContaining('npm kept --anyway') });
  expect((await cli(starter, 'solution', '4', 'anyway')).output).toContain(rightPool);
});
