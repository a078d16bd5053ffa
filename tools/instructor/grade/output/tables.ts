import { stringify } from 'csv-stringify/sync';
import { progressOf } from '../../../harness/course/progress';
import { failedSpecs } from '../../../harness/course/verdict';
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
    ...ungraded.map(({ name, id }) => [
      printable(name),
      printable(id),
      ...blanks,
      'Not graded: this result is partial.',
    ]),
  ];
  // Without the byte-order mark, Excel garbles accents.
  return stringify(rows, {
    bom: true,
    escape_formulas: true,
    record_delimiter: 'windows',
    quoted_match: /[\r\n;\t]/,
  });
}

function kataJson(grade: KataGrade): object {
  const { verdict, score, maxScore, isReferenceCopy } = grade;
  const failed = wasAttempted(grade) ? failedSpecs(verdict).map(({ name }) => name) : [];
  return { ...progressOf(verdict), score, maxScore, isReferenceCopy, failed };
}

/** `feedback` has the path of each student's feedback file. */
export function gradesJson(
  { students, ungraded, notes }: Grades,
  feedback: readonly string[],
): string {
  const json = {
    version: 1,
    generator: 'async-katas',
    partial: ungraded.length > 0,
    students: students.map((student, index) => ({
      name: student.name,
      id: student.id,
      late: student.isLate,
      score: student.score,
      maxScore: student.maxScore,
      katas: Object.fromEntries(student.katas.map((grade) => [grade.kata.slug, kataJson(grade)])),
      notes: flagsOf(student),
      feedback: feedback[index],
    })),
    ungraded,
    notes,
  };
  return `${JSON.stringify(json, null, 2)}\n`;
}
