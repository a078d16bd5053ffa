import { sumOf } from '../../harness/course/score';
import { daysLate, type LatePolicy, penaltyFor } from './late';
import type { Override } from './overrides';
import { type Adjustment, type StudentGrade } from './student';

/** Takes the late penalty from each kata by its own upload. An instructor's mark is then final. */
export function adjusted(
  student: StudentGrade,
  policy: LatePolicy | undefined,
  overrides: readonly Override[],
): StudentGrade {
  const adjustments: Adjustment[] = [];
  const adjust = (adjustment: Adjustment): number => {
    adjustments.push(adjustment);
    return adjustment.to;
  };
  const extension = overrides.find((override) => override.extension);
  if (extension) {
    const { score } = student;
    adjust({ kind: 'extension', from: score, to: score, reason: extension.reason });
  }

  let isLate = student.isLate && !extension;
  const katas = student.katas.map((grade) => {
    const { kata, upload } = grade;
    let { score } = grade;
    const own = overrides.filter((override) => override.kata === kata);
    for (const { reason } of own.filter(({ file }) => file)) {
      adjust({ kind: 'file', kata: kata.slug, from: score, to: score, reason });
    }
    const days = daysLate(upload, policy, extension?.extension);
    const penalty = policy && days ? penaltyFor(days, policy) : undefined;
    isLate ||= Boolean(days);
    if (penalty?.percent && score > 0) {
      const to = Math.round(score * (100 - penalty.percent)) / 100;
      score = adjust({ kind: 'late', kata: kata.slug, from: score, to, reason: penalty.reason });
    }
    for (const { mark: to, reason } of own) {
      if (to !== undefined) {
        score = adjust({ kind: 'mark', kata: kata.slug, from: score, to, reason });
      }
    }
    return { ...grade, score };
  });

  let score = sumOf(katas.map((grade) => grade.score));
  for (const { kata, mark: to, reason } of overrides) {
    if (!kata && to !== undefined) score = adjust({ kind: 'mark', from: score, to, reason });
  }
  return { ...student, katas, score, isLate, adjustments };
}
