import { stripVTControlCharacters } from 'node:util';
import { progressOf } from '../../../harness/course/progress';
import { scoreOf } from '../../../harness/course/score';
import { failedSpecs } from '../../../harness/course/verdict';
import type { SpecResult } from '../../../harness/referee/results';
import { paragraphs, printable, wrap } from '../../../harness/text';
import { workingOut } from '../../../harness/views/steps';
import { failureInFull, learnerOutput, summaryLine } from '../../../harness/views/terminal';
import { type KataGrade, notesFor, type StudentGrade, wasAttempted } from '../student';

/** The failures worth reading: one that repeats an earlier one word for word is left out. */
export function distinctFailures(grade: KataGrade): SpecResult[] {
  const failed = wasAttempted(grade) ? failedSpecs(grade.verdict) : [];
  const texts = failed.map(({ failure }) => JSON.stringify(failure));
  return failed.filter((_, index) => texts.indexOf(texts[index]) === index);
}

function repeatsNote({ verdict }: KataGrade, shown: readonly SpecResult[]): string | false {
  const repeats = failedSpecs(verdict).length - shown.length;
  return repeats > 0 && `${repeats} more failed in the same way as one above.`;
}

function kataHeadline({ kata, verdict, score, maxScore }: KataGrade): string {
  const note = verdict.status === 'missing' ? '  no file was found' : '';
  return stripVTControlCharacters(
    `${summaryLine(kata, progressOf(verdict))}${note}  ${score}/${maxScore} points`,
  );
}

function kataFeedback(grade: KataGrade): string {
  const { kata, verdict } = grade;
  const failures = distinctFailures(grade);
  if (failures.length === 0) return '';
  return paragraphs(
    `${'─'.repeat(79)}\n${kataHeadline(grade)}`,
    workingOut(scoreOf(kata, verdict, grade.maxScore)),
    ...failures.map((spec) => failureInFull(kata, spec)),
    repeatsNote(grade, failures),
    learnerOutput(verdict),
  );
}

/** What one student is told: their points, then their failures as `npm test` shows them. */
export function feedbackText(student: StudentGrade): string {
  const text = paragraphs(
    `${printable(student.name)}: ${student.score}/${student.maxScore} points`,
    student.katas.map(kataHeadline).join('\n'),
    wrap(notesFor(student).join('\n'), '  '),
    ...student.katas.map(kataFeedback),
  );
  return `${stripVTControlCharacters(text)}\n`;
}
