import { expect, test } from '@jest/globals';
import { poolThatFirst, rightPool, unorderedPool } from '../dev/testing/pools';
import { cli, type Finished, npmTest, start, startJest } from '../dev/testing/processes';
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
    /✗ 04 bounded-pool › gives the results in input order[^]*Received[^]*█[^]*│ loaded[^]*later steps can wait[^]*✗ 1 the pool \(1 to go\)[^]*specs {2}8\.\d+\/10 points/,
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
  write(starter, spec, original.replace(' test(', ' test.skip('));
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

test.each([
  ['never returns', '/^(a+)+$/.test("a".repeat(60) + "b");', /regular expression/],
  ['takes all memory', 'Array(1e9).fill(0);', /huge/],
  ['patches Node', 'require("events").prototype.emit = null;', /cannot replace/],
  ['patches a stream', 'require("stream").Readable.prototype.pipe = null;', /cannot replace/],
])(
  'a call that %s is red, and the other katas keep their verdicts',
  async (_, statements, cause) => {
    savePool(poolThatFirst(statements));
    write(starter, fileOf('batch-sum'), solutionOf('batch-sum'));
    const { code, output } = await npmTest(starter, '4', '9');

    expect(code).toBe(1);
    expect(output).toMatch(cause);
    expect(output).toMatch(/✗ 04 bounded-pool +0.*\n✓ 09 batch-sum/);
  },
);

test('a plain run skips what is unchanged, and shows what a full run does', async () => {
  const folder = newStarter(['start-together', 'bounded-pool', 'batch-sum', 'team-assistant']);
  write(folder, fileOf('start-together'), solutionOf('start-together'));
  write(folder, fileOf('bounded-pool'), unorderedPool);
  await npmTest(folder);
  write(folder, fileOf('batch-sum'), solutionOf('batch-sum'));
  const unchangedIn = ({ output }: Finished) => output.match(/(?<=^. )\d\d(?= .* unchanged$)/gm);

  const [plain, full] = [
    await npmTest(folder),
    await startJest(folder, [], { CI: 'true' }).finished,
  ];

  expect([unchangedIn(plain), unchangedIn(full)]).toEqual([['02', '04'], null]);
  const withoutNotes = plain.output.replace(/ {2}unchanged|What is unchanged.*\n\n/g, '');
  expect({ ...plain, output: withoutNotes }).toEqual(full);
  for (const file of ['test/support/play.ts', 'tools/harness/limits.ts']) {
    write(folder, file, `${read(folder, file)}\n`);
    expect(unchangedIn(await npmTest(folder))).toBeNull();
  }
});

test('a run of everything does not go by a remembered runaway', async () => {
  const folder = newStarter(['bounded-pool']);
  write(folder, fileOf('4'), rightPool);
  const remember = `require('./tools/harness/load-typescript.cjs').enableTypeScript();
    const load = (name) => require('./tools/harness/course/' + name);
    const answer = load('answers').readAnswer(load('course').course().katas[0]);
    load('progress').rememberVerdict(answer, { status: 'timeout', specs: [], skipped: 0 });`;
  expect(await start(folder, process.execPath, ['-e', remember]).finished).toMatchObject({
    code: 0,
  });

  expect((await npmTest(folder, '--all')).output).toContain('Every kata is green');
});

test("in Jest's own workers, each kata still gets its line", async () => {
  savePool(rightPool);

  const { output } = await npmTest(
    starter,
    '4',
    '--runner=jest-runner',
    '--workerIdleMemoryLimit=1G',
  );

  expect(output).toMatch(/^✓ 04 bounded-pool {2}\d+\/\d+ specs/);
});

test('coverage does not turn a right kata red', async () => {
  const folder = newStarter(['worker-offload']);
  write(folder, fileOf('worker-offload'), solutionOf('worker-offload'));

  expect(await npmTest(folder, '--coverage')).toMatchObject({ code: 0 });
});

test("the solutions are judged without touching the learner's files", async () => {
  savePool(stubOf('bounded-pool'));

  expect(await cli(starter, 'test-solutions')).toMatchObject({ code: 0 });
  expect(read(starter, fileOf('bounded-pool'))).toBe(stubOf('bounded-pool'));
});

test('an untouched repair kata shows its incident, and can be traced, before any edit', async () => {
  const folder = newStarter(['token-refresh']);

  const { output } = await npmTest(folder, '19');

  expect(output).toMatch(/★ signs nobody out[^]*█[^]*not started[^]*npm run trace -- 19/);
  expect((await cli(folder, 'trace', '19')).output).toMatch(
    /● refresh 2 starts[^]*the last change[^]*│ cached = undefined;[^]*│ cached \?\?= server/,
  );
});

test('an untouched repair kata that is not the next one shows no failure', async () => {
  const { output } = await npmTest(newStarter(['bounded-pool', 'token-refresh']), '--all');

  expect(output).toMatch(/· 19 token-refresh +\d+\/\d+ specs {2}not started/);
  expect(output).not.toContain('✗');
});
