import { existsSync } from 'node:fs';
import os from 'node:os';
import { readArguments } from '../../harness/arguments';
import { UserError } from '../../harness/user-error';
import { endingSignals, Engine } from '../../harness/engine/engine';
import { NotJudged } from '../../harness/engine/judge-process';
import { printable } from '../../harness/text';
import { inParallel } from '../../harness/jobs';
import { userPath } from '../../harness/user-path';
import {
  type Assignment,
  assignmentOptions,
  checkReferences,
  readAssignment,
  specFilesOf,
} from './assignment';
import { matchesAmong } from './copying';
import { prepareOutput, writeOutput } from './output/folder';
import { showProgress, summary } from './output/terminal';
import { gradeStudent, type StudentGrade } from './student';
import { readRoster, type Submission } from './submissions/roster';
import { onDisk } from './submissions/tree';
import { Opener } from './submissions/zip';

const options = {
  ...assignmentOptions,
  out: { type: 'string' },
  jobs: { type: 'string' },
} as const;
const maxJobs = 32;
/** Each job takes about 100 MB, so this many stay under 1 GiB. */
const maxDefaultJobs = 6;

/** Leaves a gap for each student who was not finished before Ctrl-C, or could not be judged. */
async function gradeAll(
  submissions: Submission[],
  assignment: Assignment,
  jobs: number,
): Promise<(StudentGrade | undefined)[]> {
  const engine = await Engine.start(specFilesOf(assignment));
  const interrupt = new AbortController();
  let done = 0;
  try {
    await checkReferences(engine, assignment);
    for (const signal of endingSignals) process.on(signal, () => interrupt.abort());
    showProgress(done, submissions.length);
    return await inParallel(submissions, jobs, async (submission) => {
      try {
        interrupt.signal.throwIfAborted();
        const grade = await gradeStudent(submission, assignment, engine, interrupt.signal);
        showProgress(++done, submissions.length);
        return grade;
      } catch (error) {
        if (error instanceof NotJudged) {
          console.error(`\n${printable(submission.name)} has no mark. ${error.message}`);
          return undefined;
        }
        // Whatever stopped the run, the students who are finished are kept.
        if (!interrupt.signal.aborted) {
          console.error(`\nGrading had to stop: ${(error as Error).message}`);
        }
        interrupt.abort();
        return undefined;
      }
    });
  } finally {
    engine.close();
  }
}

export async function run(args: string[]): Promise<void> {
  const { values, positionals } = readArguments(args, options);
  if (positionals.length !== 1 || !values.out) {
    throw new UserError(
      'Name one folder or zip of submissions, and --out <dir> for the results. A list of katas has commas and no spaces.',
    );
  }
  const jobs = Number(values.jobs ?? Math.min(os.availableParallelism(), maxDefaultJobs));
  if (!Number.isInteger(jobs) || jobs < 1 || jobs > maxJobs) {
    throw new UserError(`--jobs is a whole number from 1 to ${maxJobs}.`);
  }
  const [input, out] = [positionals[0], values.out].map(userPath);
  if (!existsSync(input)) throw new UserError(`${input} does not exist.`);
  const assignment = readAssignment(values);

  using opener = new Opener();
  const { submissions, notes } = await readRoster(onDisk(input), opener);
  if (submissions.length === 0) throw new UserError(`${input} holds no submissions.`);
  prepareOutput(out, input);

  const results = await gradeAll(submissions, assignment, jobs);
  const students = results.filter((student) => student !== undefined);
  const ungraded = submissions
    .filter((_, index) => !results[index])
    .map(({ name, id }) => ({ name, id }));
  const grades = { assignment, students, ungraded, notes, matches: matchesAmong(students) };
  console.log(`\n${summary(grades, writeOutput(out, grades))}`);
  if (ungraded.length > 0) process.exitCode = 130;
}
