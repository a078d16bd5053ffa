import { isCopyOf } from '../../harness/course/answers';
import type { Kata } from '../../harness/course/kata';
import { scoreOf, sumOf } from '../../harness/course/score';
import type { Verdict } from '../../harness/course/verdict';
import type { Engine } from '../../harness/engine/engine';
import { folders } from '../../harness/project';
import { printable, shorten } from '../../harness/text';
import type { Assignment } from './assignment';
import type { Match } from './copying';
import type { ReviewItem } from './review';
import { notesOn, type Work } from './submissions/collect';
import type { Platform, Upload } from './submissions/layouts';

export interface KataGrade {
  kata: Kata;
  /** Where the graded file lies in the download. Undefined if there is none, like `source`. */
  path?: string;
  source?: string;
  upload?: Upload;
  verdict: Verdict;
  /** After the student's `adjustments`. */
  score: number;
  maxScore: number;
  /** The file is the reference solution, but for comments and white space. */
  isReferenceCopy: boolean;
}

/** A late penalty, or an override. Only `late` and `mark` change points by themselves. */
export interface Adjustment {
  kind: 'late' | 'mark' | 'file' | 'extension';
  /** A slug. Without one, it concerns the total. */
  kata?: string;
  from: number;
  to: number;
  reason: string;
}

export interface StudentGrade {
  name: string;
  id: string;
  isLate: boolean;
  score: number;
  maxScore: number;
  katas: KataGrade[];
  /** About the files that were handed in. */
  notes: string[];
  /** In the order in which they were made. */
  adjustments: Adjustment[];
  /** Where the platform's bulk upload expects this student's feedback. */
  feedbackPath?: string;
}

export interface Grades {
  assignment: Assignment;
  /** Whose download it was, if any platform's. */
  platform?: Platform;
  students: StudentGrade[];
  /** Those who could not be judged, or were not reached before Ctrl-C. They have no mark. */
  ungraded: { name: string; id: string; reason: string }[];
  /** All that a person should look at before the marks go out. */
  review: ReviewItem[];
  matches: Match[];
  /** About the whole download. */
  notes: string[];
}

/** An engine, or something that remembers what an engine said. */
export interface Judge extends Pick<Engine, 'judge'> {
  isCopyOf?: typeof isCopyOf;
}

export async function gradeStudent(
  work: Work,
  assignment: Assignment,
  judge: Judge,
  signal?: AbortSignal,
): Promise<StudentGrade> {
  const choices = work.choices.filter(({ answer }) => assignment.katas.includes(answer.kata));
  const verdicts = await judge.judge(
    choices.map(({ answer }) => answer),
    signal,
  );
  const isCopy = judge.isCopyOf ?? isCopyOf;
  const katas = choices.map(({ answer, path, upload }, index): KataGrade => {
    const { kata, source } = answer;
    const maxScore = assignment.points[kata.id];
    const verdict = verdicts[index];
    return {
      kata,
      path,
      source,
      upload,
      verdict,
      score: scoreOf(kata, verdict, maxScore).points,
      maxScore,
      isReferenceCopy: verdict.status === 'passed' && isCopy(answer, folders.solutions),
    };
  });
  const { name, id, items, feedbackPath } = work.submission;
  return {
    name,
    id,
    isLate: items.some(({ upload }) => upload?.isLate),
    score: sumOf(katas.map(({ score }) => score)),
    maxScore: sumOf(katas.map(({ maxScore }) => maxScore)),
    katas,
    notes: notesOn(work, choices).map(printable),
    adjustments: [],
    feedbackPath,
  };
}

/** On one short line: why the file did not load, or else why its first spec failed. */
export function causeOf({ verdict: { specs } }: KataGrade): string {
  const spec =
    specs.find(({ fault }) => fault === 'unusable') ?? specs.find((each) => each.failure);
  return shorten(printable(spec?.failure?.cause ?? '').replace(/\s+/g, ' '), 160);
}

function adjustmentText({ kind, kata, from, to, reason }: Adjustment): string {
  const texts = {
    late: `${from} became ${to}`,
    mark: `the instructor changed ${from} to ${to}`,
    file: 'the instructor chose the file',
    extension: 'an extension was given',
  };
  const subject = kata ?? (kind === 'mark' ? 'Total' : 'Due date');
  return printable(`${subject}: ${texts[kind]} (${reason}).`);
}

/** What the student is told, besides their marks and failures. */
export function notesFor({ adjustments, notes }: StudentGrade): string[] {
  return [...adjustments.map(adjustmentText), ...notes];
}

/** All that is noted on a student's row. */
export function flagsOf(student: StudentGrade): string[] {
  const copies = student.katas
    .filter((grade) => grade.isReferenceCopy)
    .map(({ kata }) => kata.slug);
  return [
    ...(student.isLate ? ['Handed in late.'] : []),
    ...(copies.length > 0 ? [`Same as the reference solution: ${copies.join(', ')}.`] : []),
    ...notesFor(student),
    ...student.katas
      .filter(({ verdict }) => verdict.status === 'error')
      .map((grade) => `${grade.kata.slug}: ${causeOf(grade)}`),
  ];
}

/** A stub or a missing file fails every spec, which tells nobody anything. */
export function wasAttempted({ verdict }: KataGrade): boolean {
  return verdict.status !== 'not-started' && verdict.status !== 'missing';
}
