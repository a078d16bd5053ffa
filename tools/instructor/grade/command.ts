import { existsSync } from 'node:fs';
import os from 'node:os';
import { readArguments } from '../../harness/arguments';
import { gradingLimits } from '../../harness/limits';
import { UserError } from '../../harness/user-error';
import { userPath } from '../../harness/user-path';
import { assignmentOptions, readAssignment } from './assignment';
import { asHandedIn, collectAll, gradesOf } from './class';
import { fillIn, readGradebook } from './gradebook/gradebook';
import { join, mendNames } from './gradebook/join';
import { gradeAll } from './judging';
import { Memory } from './memory';
import { prepareOutput, writeOutput } from './output/folder';
import { layoutLine, say, summary } from './output/terminal';
import { checkMarks, overridesByStudent, readOverrides } from './overrides';
import { Opener } from './submissions/archives';
import { readRoster } from './submissions/roster';
import { onDisk } from './submissions/tree';

const options = {
  ...assignmentOptions,
  out: { type: 'string' },
  gradebook: { type: 'string' },
  column: { type: 'string' },
  jobs: { type: 'string' },
} as const;

function jobsOf(typed?: string): number {
  // A judge is often idle, waiting for a thread or a real timer, so each core gets two.
  const jobs = Number(typed ?? Math.min(2 * os.availableParallelism(), gradingLimits.defaultJobs));
  if (Number.isInteger(jobs) && jobs >= 1 && jobs <= gradingLimits.jobs) return jobs;
  throw new UserError(`--jobs is a whole number from 1 to ${gradingLimits.jobs}.`);
}

/** All that can be refused is refused before the first answer is judged. */
export async function run(args: string[]): Promise<void> {
  const { values, positionals } = readArguments(args, options);
  if (positionals.length !== 1 || !values.out) {
    throw new UserError(
      'Name one folder or zip of submissions, and --out <dir> for the results. A list of katas has commas and no spaces.',
    );
  }
  if (values.column && !values.gradebook) throw new UserError('--column needs --gradebook.');
  const jobs = jobsOf(values.jobs);
  const [input, out] = [positionals[0], values.out].map(userPath);
  if (!existsSync(input)) throw new UserError(`${input} does not exist.`);
  let assignment = readAssignment(values);
  const gradebook =
    values.gradebook === undefined
      ? undefined
      : readGradebook(userPath(values.gradebook), values.column);

  using opener = new Opener();
  const roster = await readRoster(onDisk(input), opener);
  if (roster.submissions.length === 0) throw new UserError(`${input} holds no submissions.`);
  if (gradebook) mendNames(roster, gradebook);
  prepareOutput(out, input, gradebook !== undefined);
  say(layoutLine(roster));
  const decisions = readOverrides(out);
  const overrides = overridesByStudent(decisions, roster.submissions);
  const joined = gradebook && join(roster, gradebook, overrides);

  using memory = new Memory(out);
  const works = await collectAll(roster, assignment, overrides, memory, jobs);
  if (!assignment.namesKatas) {
    const handedIn = asHandedIn(assignment, works);
    assignment = handedIn.assignment;
    roster.notes.push(handedIn.note);
  }
  checkMarks(decisions, assignment.points);

  const { results, wasInterrupted } = await gradeAll(works, assignment, memory, jobs);
  const grades = gradesOf(roster, assignment, results, overrides, joined?.review);
  const graded = roster.submissions.filter((_, index) => typeof results[index] !== 'string');
  const marks = new Map(graded.map((submission, index) => [submission, grades.students[index]]));
  const filled = gradebook && joined && fillIn(gradebook, joined.owners, marks);
  const written = writeOutput(out, grades, filled?.csv);
  say(
    `\n${summary(grades, written, { ...memory.counts, overrides: decisions.length, gradebook: filled?.note })}`,
  );
  if (grades.ungraded.length > 0) process.exitCode = wasInterrupted ? 130 : 1;
}
