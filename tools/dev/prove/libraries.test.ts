import { expect, test } from '@jest/globals';
import { buildSync } from 'esbuild';
import { failedSpecs } from '../../harness/course/verdict';
import { judgeFor } from '../testing/judging';

const judge = judgeFor('bounded-pool');

/** An answer is one file, so the library is bundled into it. */
function adapter(imports: string, body: string) {
  const contents = `${imports}
    export async function runPool(tasks, limit) {
      if (limit !== Infinity && !(Number.isInteger(limit) && limit > 0)) throw new RangeError();
      ${body}
    }`;
  return buildSync({
    stdin: { contents, resolveDir: __dirname },
    bundle: true,
    format: 'esm',
    platform: 'node',
    write: false,
  }).outputFiles[0].text;
}

test('p-map keeps the contract', async () => {
  const verdict = await judge(
    adapter(
      "import pMap from 'p-map';",
      'return pMap(tasks, (task) => task(), { concurrency: limit });',
    ),
  );

  expect(verdict).toMatchObject({ status: 'passed', message: '' });
});

test('p-limit alone breaks one rule: it goes on starting tasks after a failure', async () => {
  const verdict = await judge(
    adapter(
      "import pLimit from 'p-limit';",
      'const run = pLimit(limit); return Promise.all(tasks.map((task) => run(task)));',
    ),
  );

  expect(failedSpecs(verdict)[0].name).toBe(
    'step 2, failures › starts no more tasks after a failure',
  );
});

test('p-limit keeps the contract once its queue is cleared on a failure', async () => {
  const body = `const run = pLimit(limit);
    return Promise.all(tasks.map((task) => run(task))).finally(() => run.clearQueue());`;

  expect(await judge(adapter("import pLimit from 'p-limit';", body))).toMatchObject({
    status: 'passed',
    message: '',
  });
});
