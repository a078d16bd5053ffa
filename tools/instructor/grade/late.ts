import { plural } from '../../harness/text';
import { UserError } from '../../harness/user-error';
import { deadlineIn, fieldsOf, numberIn } from './settings';
import type { Upload } from './submissions/layouts';

const dayMs = 24 * 60 * 60 * 1000;

export interface LatePolicy {
  due?: number;
  /** Taken once from work that is late at all. */
  percent: number;
  /** Taken for each day that has begun. */
  percentPerDay: number;
}

export function readLatePolicy(value: unknown, where: string): LatePolicy {
  const fields = fieldsOf(value, ['due', 'percent', 'percent-per-day'], where);
  const percent = (key: 'percent' | 'percent-per-day'): number =>
    numberIn(fields[key] ?? '0', 0, 100, `${where}: "${key}"`);
  if (percent('percent-per-day') > 0 && !('due' in fields)) {
    throw new UserError(`${where}: "percent-per-day" needs "due".`);
  }
  return {
    due: 'due' in fields ? deadlineIn(fields.due, `${where}: "due"`) : undefined,
    percent: percent('percent'),
    percentPerDay: percent('percent-per-day'),
  };
}

/**
 * Undefined if there is no telling. Canvas says only that work was late, which counts as one day,
 * and as none with an extension.
 */
export function daysLate(
  { time, isLate }: Upload = {},
  policy?: LatePolicy,
  extension?: number,
): number | undefined {
  if (isLate !== undefined) return Number(isLate && extension === undefined);
  const due = extension ?? policy?.due;
  if (time === undefined || due === undefined) return undefined;
  return Math.max(0, Math.ceil((time - due) / dayMs));
}

export function penaltyFor(days: number, policy: LatePolicy): { percent: number; reason: string } {
  const sum = Math.round((policy.percent + policy.percentPerDay * days) * 100) / 100;
  const percent = Math.min(100, sum);
  const howLate = policy.percentPerDay > 0 ? `${plural(days, 'day')} late` : 'late';
  return { percent, reason: `${howLate}, so ${percent}% off` };
}

/** What the instructor must know when a penalty is asked for that these uploads cannot bear out. */
export function lateDoubts(
  uploads: readonly (Upload | undefined)[],
  policy?: LatePolicy,
): string[] {
  if (!policy) return [];
  const unknown = uploads.filter((upload) => daysLate(upload, policy) === undefined);
  const cause = unknown.some((upload) => upload?.time)
    ? 'the assignment file has no "due"'
    : 'the download does not say when they came';
  return [
    unknown.length > 0 &&
      `No late penalty was taken from ${plural(unknown.length, 'answer')}: ${cause}.`,
    uploads.some((upload) => upload?.isLate) &&
      'Canvas does not say how late work was, so it counts as one day. ' +
        'If the course has a late policy in Canvas, that is taken off as well.',
  ].filter((note) => note !== false);
}
