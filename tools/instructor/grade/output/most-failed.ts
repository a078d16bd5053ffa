import type { Kata } from '../../../harness/course/kata';
import { failedSpecs } from '../../../harness/course/verdict';
import type { Grades } from '../student';

export interface FailedSpec {
  kata: Kata;
  name: string;
  failed: number;
  /** For how many it was the first failure, the one that they were shown. */
  failedFirst: number;
  /** How many handed in code that ran. */
  attempts: number;
}

/** The specs that most students failed. Stubs and files that do not load say nothing of teaching. */
export function mostFailedSpecs({ assignment, students }: Grades): FailedSpec[] {
  const rows = assignment.katas.flatMap((kata, column) => {
    const ran = students
      .map(({ katas }) => katas[column].verdict)
      .filter(({ status }) => ['passed', 'failed', 'timeout'].includes(status));
    const specs = new Map<string, FailedSpec>();
    for (const verdict of ran) {
      for (const [index, { name }] of failedSpecs(verdict).entries()) {
        const row = specs.get(name) ?? {
          kata,
          name,
          failed: 0,
          failedFirst: 0,
          attempts: ran.length,
        };
        specs.set(name, {
          ...row,
          failed: row.failed + 1,
          failedFirst: row.failedFirst + Number(index === 0),
        });
      }
    }
    return [...specs.values()];
  });
  // Later specs echo an earlier fault, so ranking by all failures would put the catch-alls on top.
  return rows
    .filter(({ failedFirst }) => failedFirst > 0)
    .sort((a, b) => b.failedFirst - a.failedFirst || b.failed - a.failed);
}
