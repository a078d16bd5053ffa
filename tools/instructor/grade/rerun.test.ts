import fs, { readdirSync } from 'node:fs';
import path from 'node:path';
import { afterEach, beforeEach, expect, jest, test } from '@jest/globals';
import { rightPool, unorderedPool } from '../../dev/testing/pools';
import { newFolder, read, write } from '../../dev/testing/workspace';
import { Engine } from '../../harness/engine/engine';
import { NotJudged } from '../../harness/engine/judge-process';
import * as compiler from '../../harness/referee/compile';
import { run } from './command';

beforeEach(() => {
  for (const method of ['log', 'error'] as const) jest.spyOn(console, method).mockReturnValue();
});
afterEach(() => {
  jest.restoreAllMocks();
  process.exitCode = 0;
});

function newClass(files: Record<string, string> = {}) {
  const folder = newFolder({ 'class/ada/bounded-pool.ts': unorderedPool, ...files });
  const at = (name: string) => path.join(folder, name);
  const grade = (...args: string[]) => run([at('class'), '--out', at('out'), ...args]);
  return { folder, at, grade };
}

test('a rerun compiles and judges nothing that is unchanged, until a private spec changes', async () => {
  const { folder, at, grade } = newClass({
    'specs/count.ts': 'export const count = 2;',
    'specs/04-bounded-pool.spec.ts': `import { expect, test } from '@jest/globals';
      import { loadAnswer } from 'async-katas/support';
      import { count } from './count';
      test('takes two', () => expect(loadAnswer().runPool.length).toBe(count));`,
  });
  await grade('--private', at('specs'));
  const spies = [
    jest.spyOn(Engine, 'start'),
    jest.spyOn(compiler, 'compile'),
    jest.spyOn(compiler, 'fingerprint'),
  ];

  await grade('--private', at('specs'));

  for (const spy of spies) expect(spy).not.toHaveBeenCalled();
  expect(read(at('out/report.html'))).toBe(read(at('out/earlier-1/report.html')));

  write(folder, 'class/ada/bounded-pool.ts', `// mended\n${rightPool}`);
  await grade('--private', at('specs'));
  expect(spies.map((spy) => spy.mock.calls.length > 0)).toEqual([true, true, true]);
  expect(read(at('out/grades.csv'))).toContain('ada,,10,10,10');

  write(folder, 'specs/count.ts', 'export const count = 3;');
  await expect(grade('--private', at('specs'))).rejects.toThrow('reference solution');
});

test('a student who could not be judged has no mark anywhere, and is judged next time', async () => {
  const sheet = 'Student,ID,HW (1)\r\nPoints Possible,,10\r\nada,1,\r\n';
  const { at, grade } = newClass({ 'export.csv': sheet });
  const judge = jest.spyOn(Engine.prototype, 'judge');
  const passed = { status: 'passed' as const, specs: [], skipped: 0 };
  judge.mockResolvedValueOnce([passed]).mockRejectedValueOnce(new NotJudged('The machine failed.'));

  await grade('--gradebook', at('export.csv'));

  expect(process.exitCode).toBe(1);
  expect(read(at('out/review.csv'))).toContain('no mark,ada,,,The machine failed.');
  expect(read(at('out/grades.csv'))).toContain('ada,,,,,');
  expect(read(at('out/gradebook.csv'))).toBe(sheet);

  await grade();
  expect(read(at('out/grades.csv'))).toMatch(/^ada,,\d/m);
});

test('an error that stops the grading does not pass for Ctrl-C', async () => {
  const { grade } = newClass();
  const passed = { status: 'passed' as const, specs: [], skipped: 0 };
  const judge = jest.spyOn(Engine.prototype, 'judge');
  judge.mockResolvedValueOnce([passed]).mockRejectedValueOnce(new Error('EMFILE'));

  await grade();

  expect(process.exitCode).toBe(1);
});

test("an override finds a file without Canvas's prefix, and a zero for lateness says so", async () => {
  const folder = newFolder({
    'class/ada_LATE_1_900_second-try.ts': unorderedPool,
    'hw.yml': '{ katas: 4, late: { percent: 100 } }',
  });
  const at = (name: string) => path.join(folder, name);
  const gradeFile = (file: string) => {
    write(folder, 'out/overrides.yml', `- { student: 1, kata: 4, file: ${file}, reason: r }`);
    return run([at('class'), '--out', at('out'), '--assignment', at('hw.yml')]);
  };

  await expect(gradeFile('try.ts')).rejects.toThrow(/^Override 1.*\n.*900_second-try\.ts$/);
  await gradeFile('second-try.ts');

  expect(read(at('out/review.csv'))).toContain(
    'zero,ada,1,bounded-pool,"It was late, so 100% off."',
  );
});

test('a folder of version 1.0 opens, and a write that fails leaves it as it was', async () => {
  const students = [{ feedback: 'feedback/ada-feedback.txt' }];
  const old = {
    'out/grades.json': JSON.stringify({ version: 1, generator: 'async-katas', students }),
    'out/grades.csv': 'old',
    'out/report.html': 'old',
    'out/feedback/ada-feedback.txt': 'old',
  };
  const { at, grade } = newClass(old);
  const { renameSync } = fs;
  const renaming = jest.spyOn(fs, 'renameSync').mockImplementation((from, to) => {
    if (String(to).endsWith('review.csv')) throw new Error('EBUSY');
    renameSync(from, to);
  });

  await expect(grade()).rejects.toThrow('as they were');

  expect(Object.keys(old).map((name) => read(at(name)))).toEqual(Object.values(old));
  expect(readdirSync(at('out')).sort()).toEqual([
    '.verdicts.json',
    'feedback',
    'grades.csv',
    'grades.json',
    'report.html',
  ]);

  renaming.mockRestore();
  await grade();
  expect(read(at('out/earlier-1/feedback/ada-feedback.txt'))).toBe('old');
  expect(read(at('out/grades.json'))).toMatch(/"generatorVersion": "\d+\./);
});
