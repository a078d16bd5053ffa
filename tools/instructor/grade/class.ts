// The steps of `grade` that concern the whole class.
import { course } from '../../harness/course/course';
import { inParallel } from '../../harness/jobs';
import { folders } from '../../harness/project';
import { plural } from '../../harness/text';
import { UserError } from '../../harness/user-error';
import { adjusted } from './adjust';
import type { Assignment } from './assignment';
import { matchesAmong } from './copying';
import type { Judged } from './judging';
import { lateDoubts } from './late';
import type { Memory } from './memory';
import type { Override } from './overrides';
import { byUrgency, type ReviewItem, reviewOf } from './review';
import type { Grades } from './student';
import { collectWork, type Work } from './submissions/collect';
import type { Roster, Submission } from './submissions/roster';

type Overrides = ReadonlyMap<Submission, Override[]>;

export function collectAll(
  { submissions }: Roster,
  { katas }: Assignment,
  overrides: Overrides,
  memory: Memory,
  jobs: number,
): Promise<Work[]> {
  return inParallel(submissions, jobs, (submission) => {
    const choices = overrides.get(submission) ?? [];
    return collectWork(submission, katas, {
      isStub: (answer) => memory.isCopyOf(answer, folders.stubs),
      files: Object.fromEntries(
        choices.flatMap(({ kata, file, where }) =>
          kata && file ? [[kata.id, { file, where }]] : [],
        ),
      ),
    });
  });
}

/** The assignment cut down to the katas that someone worked on, and a note that says which. */
export function asHandedIn(
  assignment: Assignment,
  works: readonly Work[],
): { assignment: Assignment; note: string } {
  const worked = works.flatMap(({ choices }) => choices.filter(({ isWork }) => isWork));
  const counts = course()
    .katas.map((kata) => ({
      kata,
      count: worked.filter(({ answer }) => answer.kata === kata).length,
    }))
    .filter(({ count }) => count > 0);
  if (counts.length === 0) {
    throw new UserError(
      'Nobody has handed in work on any kata: there are only stubs, or no kata files. To grade all the same, name the katas with --katas.',
    );
  }
  const katas = counts.map(({ kata }) => kata);
  const points = Object.fromEntries(katas.map(({ id }) => [id, assignment.points[id]]));
  const list = counts.map(({ kata, count }) => `${kata.title} (${plural(count, 'student')})`);
  return {
    assignment: { ...assignment, katas, points },
    note: `No katas were named, so those that were handed in count for everyone: ${list.join(', ')}.`,
  };
}

/** `results` has one entry for each of the roster's submissions. */
export function gradesOf(
  { platform, submissions, notes }: Roster,
  assignment: Assignment,
  results: Judged['results'],
  overrides: Overrides,
  fromGradebook: readonly ReviewItem[] = [],
): Grades {
  const grades: Grades = {
    assignment,
    platform,
    students: [],
    ungraded: [],
    review: [...fromGradebook],
    matches: [],
    notes: [...notes],
  };
  for (const [index, submission] of submissions.entries()) {
    const [{ name, id, doubt }, result] = [submission, results[index]];
    if (doubt) grades.review.push({ kind: 'who', name, id, reason: doubt });
    if (typeof result === 'string') {
      grades.ungraded.push({ name, id, reason: result });
      grades.review.push({ kind: 'no mark', name, id, reason: result });
    } else {
      const student = adjusted(result, assignment.late, overrides.get(submission) ?? []);
      grades.students.push(student);
      grades.review.push(...reviewOf(student));
    }
  }
  grades.review.sort(byUrgency);
  grades.matches = matchesAmong(grades.students);

  const garbled = submissions.filter(({ mayBeGarbled }) => mayBeGarbled);
  if (garbled.length > 0) {
    grades.notes.push(
      `${plural(garbled.length, 'name')} may be garbled, such as ${garbled[0].name}, because the zip does not say how its names are encoded.` +
        (platform === 'Moodle'
          ? ' With --gradebook, the true names are taken from the worksheet.'
          : ''),
    );
  }
  const answers = grades.students.flatMap(({ katas }) => katas.filter(({ path }) => path));
  grades.notes.push(
    ...lateDoubts(
      answers.map(({ upload }) => upload),
      assignment.late,
    ),
  );
  return grades;
}
