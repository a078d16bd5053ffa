import { endingSignals } from '../../harness/engine/engine';
import { NotJudged } from '../../harness/engine/judge-process';
import { inParallel } from '../../harness/jobs';
import { type Assignment, specFilesOf } from './assignment';
import type { Memory } from './memory';
import { showProgress } from './output/terminal';
import { checkReferences } from './references';
import { gradeStudent, type StudentGrade } from './student';
import type { Work } from './submissions/collect';

export interface Judged {
  /** For each submission its grade, or the reason why it has none. */
  results: (StudentGrade | string)[];
  /** By Ctrl-C or another signal, and not by an error. */
  wasInterrupted: boolean;
}

/** Whatever stops the run, the students who are finished are kept. */
export async function gradeAll(
  works: readonly Work[],
  assignment: Assignment,
  memory: Pick<Memory, 'judges'>,
  jobs: number,
): Promise<Judged> {
  const judgeOf = await memory.judges(specFilesOf(assignment));
  await checkReferences(judgeOf(), assignment, jobs);

  const interrupt = new AbortController();
  for (const signal of endingSignals) process.on(signal, () => interrupt.abort(signal));
  let done = 0;
  showProgress(done, works.length);
  const results = await inParallel(works, jobs, async (work) => {
    try {
      interrupt.signal.throwIfAborted();
      const judge = judgeOf(work.submission.id || work.submission.name);
      const grade = await gradeStudent(work, assignment, judge, interrupt.signal);
      showProgress(++done, works.length);
      return grade;
    } catch (error) {
      if (error instanceof NotJudged) return error.message;
      if (!interrupt.signal.aborted) {
        console.error(`\nGrading had to stop: ${(error as Error).message}`);
      }
      interrupt.abort();
      return 'Grading was stopped before their work was judged.';
    }
  });
  return {
    results,
    wasInterrupted: endingSignals.some((name) => name === interrupt.signal.reason),
  };
}
