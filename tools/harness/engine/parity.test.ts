// Jest and the engine must give one verdict. Here Jest runs alone, with its own runner.
import path from 'node:path';
import { expect, test } from '@jest/globals';
import { startJest } from '../../dev/testing/processes';
import { newStarter, read, write } from '../../dev/testing/workspace';
import { type Answer, readAnswer } from '../course/answers';
import { mistakesOf } from '../course/bank';
import { course } from '../course/course';
import type { Verdict } from '../course/verdict';
import { folders } from '../project';
import { failureText } from '../views/failure';
import type { SpecFiles } from './bundle';
import { Engine, specsOf } from './engine';

interface JestReport {
  testResults: {
    assertionResults: {
      ancestorTitles: string[];
      title: string;
      status: string;
      failureMessages: string[];
    }[];
  }[];
}

const { katas } = course();
const starter = newStarter(katas.map(({ id }) => id));

/** For each spec file, each spec that ran, with its failure if it has one. */
async function byJest(answers: Answer[], ...args: string[]) {
  for (const { file, source = '' } of answers) write(starter, file, source);
  await startJest(starter, ['--runner=jest-runner', '--json', '--outputFile=out.json', ...args])
    .finished;
  const { testResults } = JSON.parse(read(starter, 'out.json')) as JestReport;
  return testResults.map(({ assertionResults }) =>
    assertionResults
      .filter(({ status }) => status === 'passed' || status === 'failed')
      .map(({ ancestorTitles, title, failureMessages }) => [
        [...ancestorTitles, title].join(' › '),
        failureMessages.at(0),
      ]),
  );
}

async function byEngine(answers: Answer[], specFiles: SpecFiles) {
  const engine = await Engine.start(specFiles);
  const verdicts: Verdict[] = await engine.judge(answers).finally(engine.close);
  return verdicts.map(({ specs }) =>
    specs.map(({ name, failure }) => [name, failure && failureText(failure)]),
  );
}

const referenceOf = (name: string) => {
  const kata = course().require(name);
  return { ...readAnswer(kata, folders.solutions), file: kata.answerPath() };
};

test('every reference passes the same specs in both', async () => {
  const answers = katas.map(({ id }) => referenceOf(id));

  const inJest = await byJest(answers);

  expect(inJest).toEqual(await byEngine(answers, specsOf(katas)));
  expect(inJest.flat().filter(([, failure]) => failure)).toEqual([]);
});

test('a mistake of each kata fails the same specs in both, first with the same words', async () => {
  const answers = katas.map((kata) => mistakesOf(kata)[1]);
  const outline = (file: (string | undefined)[][]) => ({
    failed: file.filter(([, failure]) => failure).map(([name]) => name),
    // A message may quote a spec's code, whose quotation marks each compiler chooses.
    first: file
      .find(([, failure]) => failure)
      ?.join()
      .replaceAll('"', "'"),
  });

  const inJest = (await byJest(answers)).map(outline);

  expect(inJest).toEqual((await byEngine(answers, specsOf(katas))).map(outline));
  expect(inJest.filter(({ first }) => !first)).toEqual([]);
});

/** Runs these as private specs of kata 04 on its reference, and gives each one's failure. */
async function inBoth(specs: string) {
  const file = 'private/04-bounded-pool.spec.ts';
  write(
    starter,
    file,
    `import { afterEach, beforeEach, describe, expect, jest, test } from '@jest/globals';
    import { runTasks } from 'async-katas/scenarios/bounded-pool';
    import { loadAnswer, virtualClock } from 'async-katas/support';
    const kata = loadAnswer();
    afterEach(() => void jest.useRealTimers());
    ${specs}`,
  );
  const answers = [referenceOf('4')];
  const [[inJest], [inEngine]] = await Promise.all([
    byJest(answers, 'private'),
    byEngine(answers, { '04-bounded-pool': [path.join(starter, file)] }),
  ]);
  return { inJest, inEngine };
}

test('ordinary Jest features work alike', async () => {
  const { inJest, inEngine } = await inBoth(`
    test('a scenario', async () => {
      jest.useFakeTimers(virtualClock);
      expect((await runTasks(kata.runPool, [10], 1)).peak).toBe(1);
    });
    test('the default fake timers', async () => {
      jest.useFakeTimers();
      const pool = kata.runPool([() => new Promise((resolve) => setTimeout(resolve, 50, 'A'))], 1);
      await jest.advanceTimersByTimeAsync(50);
      await expect(pool).resolves.toEqual(['A']);
      expect(structuredClone(new Date())).toBeInstanceOf(Date);
    });
    test.skip('skipped', () => {});
    test.todo('planned');
    test.each([0, -1])('refuses %i', (limit) => expect(kata.runPool([], limit)).rejects.toThrow(RangeError));
    test('mocks', async () => {
      const task = jest.fn().mockResolvedValue(1);
      await kata.runPool([task], 1);
      jest.clearAllMocks();
      expect(task).not.toHaveBeenCalled();
    });
    test('a callback', (done) => void setTimeout(done, 40), 1);
    test('fails: too few assertions', () => expect.assertions(1));
    test('fails: no assertion', () => expect.hasAssertions());
    test('fails: waits for ever', () => kata.runPool([() => new Promise(() => {})], 1));
    describe('a broken set-up', () => {
      beforeEach(() => { throw new Error('no'); });
      test('fails: never starts', () => {});
    });`);

  expect(inEngine).toEqual(inJest);
  expect(inJest).toHaveLength(10);
  for (const [name = '', failure] of inJest) {
    expect([name, Boolean(failure)]).toEqual([name, name.includes('fails:')]);
  }
});

test('test.only picks the same specs', async () => {
  const { inJest, inEngine } = await inBoth("test('one', () => {}); test.only('two', () => {});");

  expect([inJest, inEngine]).toEqual([[['two', undefined]], [['two', undefined]]]);
});

test('what the engine cannot do, it refuses by name', async () => {
  const spec = (body: string) => {
    write(starter, 'other.spec.ts', `import { expect, jest, test } from '@jest/globals'; ${body}`);
    return byEngine([referenceOf('4')], {
      '04-bounded-pool': [path.join(starter, 'other.spec.ts')],
    });
  };

  await expect(spec("jest.mock('node:fs');")).rejects.toThrow('jest.mock is not available');
  await expect(spec("test.concurrent('a', async () => {});")).rejects.toThrow('test.concurrent');
  expect(String(await spec("test('a', () => expect(1).toMatchSnapshot());"))).toContain(
    'toMatchSnapshot is not available',
  );
});
