import type { Kata } from '../../harness/course/kata';
import { folders } from '../../harness/project';
import { isCopyOf } from '../../harness/course/answers';
import { scoreOf, sumOf } from '../../harness/course/score';
import type { Verdict } from '../../harness/course/verdict';
import { printable, shorten } from '../../harness/text';
import type { Engine } from '../../harness/engine/engine';
import type { Assignment } from './assignment';
import type { Match } from './copying';
import { collectAnswers } from './submissions/collect';
import type { Submission } from './submissions/roster';

export interface KataGrade {
  kata: Kata;
  /** Where the graded file lies in the download, and its text. */
  path?: string;
  source: string | undefined;
  verdict: Verdict;
  score: number;
  maxScore: number;
  /** The file is the reference solution, but for comments and white space. */
  isReferenceCopy: boolean;
}

export interface StudentGrade {
  name: string;
  id: string;
  isLate: boolean;
  score: number;
  maxScore: number;
  katas: KataGrade[];
  /** About the files that were handed in. The student sees these too. */
  notes: string[];
}

export interface Grades {
  assignment: Assignment;
  students: StudentGrade[];
  /** Those who were not reached before Ctrl-C. If there are any, the result is partial. */
  ungraded: { name: string; id: string }[];
  matches: Match[];
  notes: string[];
}

export async function gradeStudent(
  submission: Submission,
  assignment: Assignment,
  engine: Engine,
  signal?: AbortSignal,
): Promise<StudentGrade> {
  const { answers, notes } = await collectAnswers(submission.items, assignment.katas);
  signal?.throwIfAborted();
  const verdicts = await engine.judge(answers, signal);
  const katas = answers.map((answer, index): KataGrade => {
    const maxScore = assignment.points[answer.kata.id];
    const verdict = verdicts[index];
    const isReferenceCopy = verdict.status === 'passed' && isCopyOf(answer, folders.solutions);
    return {
      ...answer,
      verdict,
      score: scoreOf(answer.kata, verdict, maxScore).points,
      maxScore,
      isReferenceCopy,
    };
  });
  return {
    name: submission.name,
    id: submission.id,
    isLate: submission.isLate ?? false,
    score: sumOf(katas.map(({ score }) => score)),
    maxScore: sumOf(katas.map(({ maxScore }) => maxScore)),
    katas,
    notes: notes.map(printable),
  };
}

function errorFlag({ kata, verdict }: KataGrade): string {
  const { failure } = verdict.specs.find(({ fault }) => fault === 'unusable') ?? {};
  return `${kata.slug}: ${shorten(printable(failure?.cause ?? '').replaceAll('\n', ' '), 120)}`;
}

/** Everything about a student that the instructor should look at. */
export function flagsOf({ notes, katas, isLate }: StudentGrade): string[] {
  const copies = katas
    .filter(({ isReferenceCopy }) => isReferenceCopy)
    .map(({ kata }) => kata.slug);
  return [
    ...(isLate ? ['Handed in late.'] : []),
    ...(copies.length > 0 ? [`Same as the reference solution: ${copies.join(', ')}.`] : []),
    ...notes,
    ...katas.filter(({ verdict }) => verdict.status === 'error').map(errorFlag),
  ];
}

/** A stub or a missing file fails every spec, which tells nobody anything. */
export function wasAttempted({ verdict }: KataGrade): boolean {
  return verdict.status !== 'not-started' && verdict.status !== 'missing';
}
