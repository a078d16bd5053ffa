import os from 'node:os';
import { expect, jest, test } from '@jest/globals';
import type { Answer } from '../../harness/course/answers';
import { verdictOn } from '../../harness/course/verdict';
import { readAssignment } from './assignment';
import { checkReferences } from './references';

test('the references are shared among the cores, and the one that fails is named', async () => {
  jest.spyOn(os, 'availableParallelism').mockReturnValue(2);
  const failure = { cause: 'Wrong.', lines: [] };
  const verdictOf = (answer: Answer) =>
    verdictOn(answer, [
      { name: 'rule', logs: [], ...(answer.kata.number === '05' && { failure }) },
    ]);
  const judge = jest.fn((answers: readonly Answer[]) => Promise.resolve(answers.map(verdictOf)));

  await expect(checkReferences({ judge }, readAssignment({ katas: '2,3,4,5,6' }))).rejects.toThrow(
    /of 05-speedup does not pass[^]*Wrong/,
  );
  expect(judge.mock.calls.map(([answers]) => answers.length)).toEqual([3, 2]);
});
