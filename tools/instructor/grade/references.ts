import os from 'node:os';
import path from 'node:path';
import { readAnswer } from '../../harness/course/answers';
import type { Engine } from '../../harness/engine/engine';
import { gradingLimits } from '../../harness/limits';
import { folders } from '../../harness/project';
import { UserError } from '../../harness/user-error';
import { details } from '../../harness/views/terminal';
import type { Assignment } from './assignment';

/** A broken set-up must never be blamed on students. */
export async function checkReferences(
  engine: Pick<Engine, 'judge'>,
  { katas, privateSpecs }: Assignment,
  jobs: number = gradingLimits.defaultJobs,
): Promise<void> {
  const references = katas.map((kata) => readAnswer(kata, folders.solutions));
  // Each call of `judge` starts a process, so a job takes its share of the katas in one call.
  const lanes = Math.min(jobs, os.availableParallelism(), katas.length);
  const shares = await Promise.all(
    Array.from({ length: lanes }, (_, lane) =>
      engine.judge(references.filter((_, at) => at % lanes === lane)),
    ),
  );
  const verdicts = katas.map((_, at) => shares[at % lanes][Math.floor(at / lanes)]);
  const broken = verdicts.findIndex(({ status }) => status !== 'passed');
  if (broken >= 0) {
    throw new UserError(
      `Nothing was graded, because the reference solution of ${katas[broken].id} does not pass the specs.\n\n` +
        details(katas[broken], verdicts[broken]),
    );
  }
  const count = verdicts.flatMap(({ specs }) => specs).filter(({ isPrivate }) => isPrivate).length;
  const extra = count > 0 ? `, with ${count} private from ${path.dirname(privateSpecs[0])}` : '';
  console.log(`The reference solutions pass the specs${extra}.`);
}
