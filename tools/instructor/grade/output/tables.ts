import { stringify } from 'csv-stringify/sync';
import { progressOf } from '../../../harness/course/progress';
import { failedSpecs } from '../../../harness/course/verdict';
import { projectVersion } from '../../../harness/project';
import { printable } from '../../../harness/text';
import { flagsOf, type Grades, type KataGrade, wasAttempted } from '../student';

export function gradesCsv({ assignment, students, ungraded }: Grades): string {
  const blanks = [...assignment.katas.map(() => ''), '', ''];
  const rows = [
    ['name', 'id', ...assignment.katas.map(({ slug }) => slug), 'total', 'max', 'notes'],
    ...students.map((student) => [
      printable(student.name),
      printable(student.id),
      ...student.katas.map(({ score }) => score),
      student.score,
      student.maxScore,
      flagsOf(student).join(' '),
    ]),
    ...ungraded.map(({ name, id, reason }) => [
      printable(name),
      printable(id),
      ...blanks,
      `Not graded: this result is partial. ${reason}`,
    ]),
  ];
  return forSpreadsheets(rows);
}

export function reviewCsv({ review }: Grades): string {
  return forSpreadsheets([
    ['kind', 'name', 'id', 'kata', 'reason'],
    ...review.map(({ kind, name, id, kata = '', reason }) =>
      [kind, name, id, kata, reason].map(printable),
    ),
  ]);
}

function forSpreadsheets(rows: (string | number)[][]): string {
  // Without the byte-order mark, Excel garbles accents.
  return stringify(rows, {
    bom: true,
    escape_formulas: true,
    record_delimiter: 'windows',
    quoted_match: /[\r\n;\t]/,
  });
}

function kataJson(grade: KataGrade): object {
  const { verdict, score, maxScore, isReferenceCopy, path } = grade;
  const failed = wasAttempted(grade) ? failedSpecs(verdict).map(({ name }) => name) : [];
  return { ...progressOf(verdict), score, maxScore, isReferenceCopy, failed, path };
}

/** `feedback` has the path of each student's feedback file, and `files` the names of the others. */
export function gradesJson(
  { platform, students, ungraded, review, notes }: Grades,
  feedback: readonly string[],
  files: readonly string[],
): string {
  const json = {
    version: 1,
    generator: 'async-katas',
    generatorVersion: projectVersion(),
    platform,
    partial: ungraded.length > 0,
    students: students.map((student, index) => ({
      name: student.name,
      id: student.id,
      late: student.isLate,
      score: student.score,
      maxScore: student.maxScore,
      katas: Object.fromEntries(student.katas.map((grade) => [grade.kata.slug, kataJson(grade)])),
      notes: flagsOf(student),
      adjustments: student.adjustments,
      feedback: feedback[index],
    })),
    ungraded,
    review,
    notes,
    files,
  };
  return `${JSON.stringify(json, null, 2)}\n`;
}
