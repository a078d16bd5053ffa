import { styleText } from 'node:util';
import type { Kata } from '../course/kata';
import type { Progress } from '../course/progress';
import { stepOf, withoutStep } from '../course/steps';
import { failedSpecs, type Verdict } from '../course/verdict';
import type { SpecResult } from '../referee/results';
import { indent, paragraphs, plural, wrap } from '../text';
import { failureText, logsText } from './failure';

export function titleWidth(katas: readonly Kata[]): number {
  return Math.max(...katas.map(({ title }) => title.length));
}

export function paint(style: Parameters<typeof styleText>[0], text: string): string {
  return process.stdout.isTTY && process.stdout.hasColors() ? styleText(style, text) : text;
}

export function markOf(progress: Progress | undefined): string {
  if (progress?.status === 'passed') return paint('green', '✓');
  return !progress || progress.status === 'not-started' ? paint('dim', '·') : paint('red', '✗');
}

/** As in `✗ 04 bounded-pool  7/12 specs`. */
export function summaryLine(kata: Kata, progress: Progress, width: number = 0): string {
  const { status, passed, total } = progress;
  const note = status === 'not-started' ? paint('dim', '  not started') : '';
  const count = `${passed}/${total}`.padStart(width > 0 ? 5 : 0);
  return `${markOf(progress)} ${kata.title.padEnd(width)}  ${count} specs${note}`;
}

export function whereToWork(kata: Kata): string {
  const trace = kata.kind === 'repair' ? `  Run   npm run trace -- ${kata.number}\n` : '';
  return `  Read  ${kata.lessonPath}\n${trace}  Edit  ${kata.answerPath()}`;
}

export function failureInFull(kata: Kata, spec: SpecResult): string {
  const heading = wrap(`✗ ${kata.title} › ${withoutStep(spec.name)}`, '  ');
  return `${paint('red', heading)}\n\n${indent(spec.failure ? failureText(spec.failure) : '')}`;
}

/** Only those of the first failure's step are named: the later steps can wait. */
function otherFailures(kata: Kata, verdict: Verdict): string {
  const [first, ...others] = failedSpecs(verdict);
  if (others.length === 0) return '';
  if (verdict.specs.every(({ failure }) => failure?.cause === first.failure?.cause)) {
    return `  The other ${others.length} specs fail in the same way.`;
  }
  const near = others.filter(({ name }) => stepOf(kata, name) <= stepOf(kata, first.name));
  const later = others.length - near.length;
  const lines = [
    near.length > 0 && 'Also failing:',
    ...near.map(({ name }) => wrap(`✗ ${withoutStep(name)}`, '  ')),
    later > 0 && paint('dim', `${plural(later, 'spec')} of later steps can wait.`),
  ];
  return indent(lines.filter(Boolean).join('\n'));
}

export function learnerOutput(verdict: Verdict): string {
  return indent(logsText(verdict.specs));
}

export const skippedNote = 'Some specs were skipped. Is there a .skip or an .only in test/?';

/** The first failing spec in full, what the code printed, and the other failures by name. */
export function details(kata: Kata, verdict: Verdict, note?: string): string {
  const [first] = failedSpecs(verdict);
  return paragraphs(
    first && failureInFull(kata, first),
    learnerOutput(verdict),
    note,
    otherFailures(kata, verdict),
  );
}
