import { afterAll, beforeAll } from '@jest/globals';
import { course } from '../../harness/course/course';
import { failedSpecs, type Verdict } from '../../harness/course/verdict';
import { Engine, specsOf } from '../../harness/engine/engine';
import { failureText } from '../../harness/views/failure';

export type Judged = Verdict & {
  /** The first failure, on one line. */
  message: string;
};

/** Starts an engine for this test file, and returns a function that judges answers to the kata. */
export function judgeFor(
  name: string,
  namePattern?: string,
): (source: string | undefined) => Promise<Judged> {
  const kata = course().require(name);
  let engine: Engine;
  beforeAll(async () => {
    engine = await Engine.start(specsOf([kata]), { reusesProcesses: true, namePattern });
  });
  afterAll(() => engine.close());
  return async (source) => {
    const [verdict] = await engine.judge([{ kata, file: kata.answerPath(), source }]);
    const failure = failedSpecs(verdict).at(0)?.failure;
    return { ...verdict, message: failure ? failureText(failure).replace(/\s+/g, ' ') : '' };
  };
}
