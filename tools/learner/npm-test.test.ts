import { expect, test } from '@jest/globals';
import { poolThatFirst, rightPool, unorderedPool } from '../dev/testing/pools';
import { cli, npmTest } from '../dev/testing/processes';
import { fileOf, newStarter, read, solutionOf, stubOf, write } from '../dev/testing/workspace';

const starter = newStarter(['bounded-pool', 'batch-sum', 'team-assistant']);
const savePool = (source: string) => write(starter, fileOf('bounded-pool'), source);

test('a fresh copy is a starting point, and exits non-zero', async () => {
  const { code, output } = await npmTest(starter);

  expect(code).toBe(1);
  expect(output).toMatch(/· 04 bounded-pool +0\/\d+ specs {2}not started/);
  expect(output).toContain('Edit  katas/04-bounded-pool/bounded-pool.ts');
  expect(output).not.toMatch(/✗|Error/);
});

test('a started kata shows its first failure in full, its logs, and the others by name', async () => {
  savePool(`console.log('loaded');\n${unorderedPool}`);
  const { output } = await npmTest(starter, 'bounded-pool');

  expect(output).toMatch(
    /✗ 04 bounded-pool › gives the results in input order[^]*█[^]*│ loaded[^]*Also failing/,
  );
  expect(output.match(/Received/g)).toHaveLength(1);
});

test('a number picks one kata, in a file with CRLF and a byte-order mark too', async () => {
  savePool(`\uFEFF${rightPool.replaceAll('\n', '\r\n')}`);

  const { code, output } = await npmTest(starter, '4');

  expect([code, output.match(/specs/g)?.length]).toEqual([0, 1]);
});

test('a wrong name lists the right ones, and a run of no specs is not green', async () => {
  expect(await npmTest(starter, 'pool')).toEqual({
    code: 1,
    output: expect.stringMatching(/no kata named "pool"[^]*09 batch-sum\n/),
  });
  expect(await npmTest(starter, '4', '-t', 'no such spec')).toEqual({
    code: 1,
    output: 'No spec was run.\n',
  });
});

test('a skipped spec is not green', async () => {
  const spec = 'test/04-bounded-pool.spec.ts';
  const original = read(starter, spec);
  write(starter, spec, original.replace('\ntest(', '\ntest.skip('));
  savePool(rightPool);

  const result = await npmTest(starter, '4').finally(() => write(starter, spec, original));

  expect(result).toEqual({ code: 1, output: expect.stringContaining('Some specs were skipped') });
});

test('a runaway and an exit are red, while another kata still gets its verdict', async () => {
  savePool(poolThatFirst('while (true) await 0;'));
  write(starter, fileOf('batch-sum'), solutionOf('batch-sum'));
  write(starter, fileOf('team-assistant'), 'process.exit(0);');
  const { code, output } = await npmTest(starter);

  expect(code).toBe(1);
  expect(output).toMatch(
    /loop does not end[^]*bounded-pool\.ts:2[^]*process\.exit[^]*✓ 09 batch-sum/,
  );
});

test('a call that no guard can stop ends the run, and names its spec', async () => {
  savePool(poolThatFirst('/^(a+)+$/.test("a".repeat(60) + "b");'));
  const { code, output } = await npmTest(starter, '4');

  expect(code).not.toBe(0);
  expect(output).toMatch(/✗ 04 bounded-pool › runs one task[^]*regular expression/);
});

test("the solutions are judged without touching the learner's files", async () => {
  savePool(stubOf('bounded-pool'));

  expect(await cli(starter, 'test-solutions')).toMatchObject({ code: 0 });
  expect(read(starter, fileOf('bounded-pool'))).toBe(stubOf('bounded-pool'));
});
