import { mkdirSync, readFileSync, rmSync } from 'node:fs';
import path from 'node:path';
import { beforeAll, expect, test } from '@jest/globals';
import { unzipSync } from 'fflate';
import { poolThatFirst, rightPool, unorderedPool } from '../../dev/testing/pools';
import { cli, start } from '../../dev/testing/processes';
import { lendPackages, newFolder, read, write } from '../../dev/testing/workspace';
import { projectRoot } from '../../harness/project';

interface Results {
  score: number;
  output: string;
  tests: { status: string; score: number; max_score: number; output: string; visibility: string }[];
}

const root = newFolder();
let entries: Record<string, Uint8Array>;

beforeAll(async () => {
  const zip = path.join(root, 'autograder.zip');
  const specs = newFolder({
    '04-bounded-pool.spec.ts': `import { expect, test } from '@jest/globals';
      import { loadAnswer } from 'async-katas/support';
      import { count } from './data/pool.json';
      test('★ takes two arguments', () => expect(loadAnswer().runPool.length).toBe(count));`,
    'data/pool.json': '{ "count": 2 }',
    'my-solutions.ts': rightPool,
  });
  await cli(projectRoot, 'gradescope', '--out', zip, '--katas', '4=2', '--private', specs);
  entries = unzipSync(readFileSync(zip));
  for (const [name, contents] of Object.entries(entries)) write(root, `source/${name}`, contents);
  lendPackages(path.join(root, 'source', 'async-katas'));
});

async function submit(source?: string) {
  rmSync(path.join(root, 'submission'), { recursive: true, force: true });
  mkdirSync(path.join(root, 'submission'));
  if (source) write(root, 'submission/bounded-pool.ts', source);
  const run = await start(root, 'bash', ['source/run_autograder'], { AUTOGRADER_ROOT: root })
    .finished;
  expect(run).toEqual({ code: 0, output: '' });
  return JSON.parse(read(root, 'results/results.json')) as Results;
}

test('the zip has its two scripts at the root, and no solutions', () => {
  expect(Object.keys(entries).filter((name) => !name.includes('/'))).toEqual([
    'setup.sh',
    'run_autograder',
  ]);
  expect(Object.keys(entries).filter((name) => name.includes('solutions'))).toEqual([]);
});

test('a private spec that needs a file from outside its folder is refused', async () => {
  const folder = newFolder({ 'specs/04-bounded-pool.spec.ts': "import '../x';", 'x.ts': '' });
  const args = ['--out', path.join(folder, 'a.zip'), '--private', path.join(folder, 'specs')];

  expect(await cli(projectRoot, 'gradescope', ...args)).toEqual({
    code: 1,
    output: expect.stringMatching(/x\.ts,[^]*Move\sit\sthere/),
  });
});

test('a right answer has full points, and a private spec is hidden until grades are published', async () => {
  const { score, tests } = await submit(rightPool);

  expect(score).toBe(20);
  expect(tests.map(({ visibility }) => visibility).slice(-3)).toEqual([
    'visible',
    'after_published',
    'after_published',
  ]);
});

test('a private ★ failure cuts the score, and changes nothing that the student can see', async () => {
  const visible = ({ output, tests }: Results) => [
    output,
    tests.filter((each) => each.visibility === 'visible'),
  ];
  const right = await submit(rightPool);
  const wrong = await submit(rightPool.replace('limit: number,', 'limit: number, third,'));

  expect(wrong.score).toBeLessThan(10);
  expect(wrong.tests.reduce((sum, each) => sum + each.score, 0)).toBeCloseTo(wrong.score, 1);
  expect(visible(wrong)).toEqual(visible(right));
});

test('a wrong answer has feedback for each spec, whose scores add up', async () => {
  const { score, tests } = await submit(unorderedPool);

  expect(tests.reduce((sum, each) => sum + each.score, 0)).toBeCloseTo(score, 1);
  expect(tests.find(({ status }) => status === 'failed')?.output).toContain('█');
});

test.each([
  ['an empty', undefined, /No bounded-pool\.ts was found/],
  ['a runaway', `while (true);\n${poolThatFirst('')}`, /loop does not end/],
])('%s submission scores 0 and says why', async (_, source, reason) => {
  const { score, tests } = await submit(source);

  expect([score, tests[0].output]).toEqual([0, expect.stringMatching(reason)]);
});
