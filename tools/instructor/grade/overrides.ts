import { existsSync } from 'node:fs';
import path from 'node:path';
import { course } from '../../harness/course/course';
import type { Kata } from '../../harness/course/kata';
import { sumOf } from '../../harness/course/score';
import { UserError } from '../../harness/user-error';
import { deadlineIn, fieldsOf, numberIn, readYaml, textIn } from './settings';
import type { Submission } from './submissions/roster';

/** It lies in the output folder, where no run ever writes or moves it. */
export const overridesFile = 'overrides.yml';

/** One decision of the instructor's. */
export interface Override {
  /** Its place in the file, for errors. */
  where: string;
  /** A name or an id. */
  student: string;
  reason: string;
  /** Without one, `mark` is the total. */
  kata?: Kata;
  mark?: number;
  /** The end of the path of the file to grade. */
  file?: string;
  extension?: number;
  /** The ids of this student's or group's rows in the gradebook. */
  rows?: string[];
}

const decisions = ['mark', 'file', 'extension', 'rows'] as const;

export function readOverrides(out: string): Override[] {
  const file = path.join(out, overridesFile);
  const entries = (existsSync(file) && readYaml(file)) || [];
  if (!Array.isArray(entries)) {
    throw new UserError(`${file} must be a list, in which each override starts with "- student:".`);
  }
  return entries.map((entry, index) => readOverride(entry, `Override ${index + 1} in ${file}`));
}

function readOverride(entry: unknown, where: string): Override {
  const fields = fieldsOf(entry, ['student', 'kata', ...decisions, 'reason'], where);
  const optional = <T>(
    key: keyof typeof fields,
    read: (value: unknown, at: string) => T,
  ): T | undefined => (key in fields ? read(fields[key], `${where}: "${key}"`) : undefined);
  const override: Override = {
    where,
    student: textIn(fields.student, `${where}: "student"`).normalize(),
    reason: textIn(fields.reason, `${where}: "reason"`),
    kata: optional('kata', (value, at) => course().require(textIn(value, at))),
    mark: optional('mark', (value, at) => numberIn(value, 0, 1e6, at)),
    file: optional('file', (value, at) => textIn(value, at).replaceAll('\\', '/')),
    extension: optional('extension', deadlineIn),
    rows: optional('rows', (value, at) => [value].flat().map((id) => textIn(id, at))),
  };
  if (!decisions.some((key) => key in fields)) {
    throw new UserError(`${where} needs one of ${decisions.join(', ')}.`);
  }
  if (override.kata ? override.extension || override.rows : override.file) {
    throw new UserError(`${where}: "file" needs "kata", and "extension" and "rows" take none.`);
  }
  return override;
}

/** Each override must name exactly one student, and no two may decide the same thing. */
export function overridesByStudent(
  overrides: readonly Override[],
  submissions: readonly Submission[],
): Map<Submission, Override[]> {
  const byStudent = new Map<Submission, Override[]>();
  for (const override of overrides) {
    const { student, where, kata } = override;
    const named = submissions.filter(({ name, id }) => id === student || name === student);
    if (named.length !== 1) {
      const ids = named.map(({ id }) => id).join(' or ');
      throw new UserError(
        named.length === 0
          ? `${where}: nobody in the download has the name or id "${student}". Copy it from grades.csv.`
          : `${where}: ${named.length} students are called "${student}". Give the id: ${ids}.`,
      );
    }
    const earlier = byStudent.get(named[0]) ?? [];
    const repeated = decisions.find(
      (key) =>
        override[key] !== undefined &&
        earlier.some((other) => other.kata === kata && other[key] !== undefined),
    );
    if (repeated) throw new UserError(`${where}: an earlier one sets the same "${repeated}".`);
    byStudent.set(named[0], [...earlier, override]);
  }
  return byStudent;
}

/** Refuses a mark that the assignment has no room for. */
export function checkMarks(overrides: readonly Override[], points: Record<string, number>): void {
  for (const { where, kata, mark = 0 } of overrides) {
    const max = kata ? points[kata.id] : sumOf(Object.values(points));
    if (max === undefined) throw new UserError(`${where}: ${kata?.id} is not being graded.`);
    if (mark > max) throw new UserError(`${where}: the mark is above the maximum of ${max}.`);
  }
}
