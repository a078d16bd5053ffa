import type { Kata } from '../../../harness/course/kata';
import { failedSpecs } from '../../../harness/course/verdict';
import type { Grades, StudentGrade } from '../student';

export interface FailedSpec {
  kata: Kata;
  name: string;
  failed: number;
  /** For how many it was the first failure, the one that they were shown, and who they are. */
  failedFirst: number;
  firstFor: StudentGrade[];
  /** How many handed in code that ran. */
  attempts: number;
}

/** The specs that most students failed. Stubs and files that do not load say nothing of teaching. */
export function mostFailedSpecs({ assignment, students }: Grades): FailedSpec[] {
  const rows = assignment.katas.flatMap((kata, column) => {
    const ran = students.filter(({ katas }) =>
      ['passed', 'failed', 'timeout'].includes(katas[column].verdict.status),
    );
    const specs = new Map<string, FailedSpec>();
    for (const student of ran) {
      for (const [index, { name }] of failedSpecs(student.katas[column].verdict).entries()) {
        const row = specs.get(name) ?? {
          kata,
          name,
          failed: 0,
          failedFirst: 0,
          firstFor: [],
          attempts: ran.length,
        };
        specs.set(name, row);
        row.failed++;
        if (index === 0) row.failedFirst = row.firstFor.push(student);
      }
    }
    return [...specs.values()];
  });
  // Later specs echo an earlier fault, so ranking by all failures would put the catch-alls on top.
  return rows
    .filter(({ failedFirst }) => failedFirst > 0)
    .sort((a, b) => b.failedFirst - a.failedFirst || b.failed - a.failed);
}
