import type { Kata } from '../../../harness/course/kata';
import { failedSpecs, isOnWork } from '../../../harness/course/verdict';
import type { Failure } from '../../../harness/referee/results';
import type { Grades, StudentGrade } from '../student';

export interface FailedSpec {
  kata: Kata;
  name: string;
  failed: number;
  /** Those whose first failure it was: the one that they were shown. */
  firstFor: { student: StudentGrade; source: string; failure: Failure }[];
  /** How many handed in code that ran. */
  attempts: number;
}

/** The specs that most students failed. Stubs and files that do not load say nothing of teaching. */
export function mostFailedSpecs({ assignment, students }: Grades): FailedSpec[] {
  const rows = assignment.katas.flatMap((kata, column) => {
    const ran = students.filter(({ katas }) => isOnWork(katas[column].verdict));
    const specs = new Map<string, FailedSpec>();
    for (const student of ran) {
      const { verdict, source = '' } = student.katas[column];
      for (const [index, { name, failure }] of failedSpecs(verdict).entries()) {
        const row = specs.get(name) ?? {
          kata,
          name,
          failed: 0,
          firstFor: [],
          attempts: ran.length,
        };
        specs.set(name, row);
        row.failed++;
        if (index === 0 && failure) row.firstFor.push({ student, source, failure });
      }
    }
    return [...specs.values()];
  });
  // Later specs echo an earlier fault, so ranking by all failures would put the catch-alls on top.
  return rows
    .filter(({ firstFor }) => firstFor.length > 0)
    .sort((a, b) => b.firstFor.length - a.firstFor.length || b.failed - a.failed);
}
