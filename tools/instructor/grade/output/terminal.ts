import path from 'node:path';
import { viewLimits } from '../../../harness/limits';
import { indent, paragraphs, plural, printable, wrap } from '../../../harness/text';
import { overridesFile } from '../overrides';
import type { ReviewItem } from '../review';
import type { Grades } from '../student';
import type { Roster } from '../submissions/roster';
import type { Written } from './folder';
import { mostFailedSpecs } from './most-failed';
import { overview } from './report';

const barWidth = 40;

/** A bar on a terminal. Elsewhere, a line for each tenth. */
export function showProgress(done: number, total: number): void {
  const filled = Math.floor((done / total) * barWidth);
  const line = `${'█'.repeat(filled).padEnd(barWidth, '░')} ${done}/${total} graded`;
  if (process.stderr.isTTY) process.stderr.write(`\r${line}`);
  else if (done > 0 && done % Math.ceil(total / 10) === 0) console.error(line);
}

export function say(text: string): void {
  console.log(printable(text));
}

export function layoutLine({ platform, submissions }: Roster): string {
  const layout = platform
    ? `a download from ${platform}`
    : 'a folder, archive or files for each student';
  return `Read as ${layout}: ${plural(submissions.length, 'submission')}.`;
}

/** The first few, each on a line of its own. */
function listed(lines: readonly string[]): string {
  const more =
    lines.length > viewLimits.listedNotes
      ? [`and ${lines.length - viewLimits.listedNotes} more`]
      : [];
  const shown = [...lines.slice(0, viewLimits.listedNotes), ...more];
  return indent(shown.map((line) => wrap(line.replaceAll('\n', ' '), '  ')).join('\n'));
}

function who({ name, id }: ReviewItem): string {
  return id && id !== name ? `${name} (${id})`.trim() : name;
}

function reviewLine(item: ReviewItem): string {
  const { kind, kata, reason } = item;
  const mark = kind === 'zero' ? `0${kata ? ` in ${kata}` : ''}` : kind === 'no mark' ? kind : kata;
  return `${who(item)}${mark ? `, ${mark}` : ''}: ${reason}`;
}

interface Run {
  judged: number;
  recalled: number;
  overrides: number;
  /** What was filled in. */
  gradebook?: string;
}

export function summary(grades: Grades, { folder, names, earlier }: Written, run: Run): string {
  const failed = mostFailedSpecs(grades)
    .slice(0, 3)
    .map(({ kata, name, firstFor }) => `${firstFor.length} × ${kata.title} › ${name}`);
  const absent = grades.review.filter(({ kind }) => kind === 'absent').map(who);
  const review = grades.review.filter(({ kind }) => kind !== 'absent').map(reviewLine);
  const facts = [
    `Graded ${overview(grades)}.`,
    run.recalled > 0 &&
      `Answers judged now: ${run.judged}. Unchanged since an earlier run: ${run.recalled}.`,
    run.overrides > 0 && `Applied ${plural(run.overrides, 'override')} from ${overridesFile}.`,
    grades.ungraded.length > 0 &&
      `This result is partial: ${grades.ungraded.length} more got no mark.`,
    run.gradebook,
  ];
  const copies = grades.matches.filter(({ isCommon }) => !isCommon).length;
  const beside = names.filter((name) => name !== 'report.html');
  return paragraphs(
    wrap(facts.filter(Boolean).join('\n')),
    wrap(grades.notes.join('\n'), '  '),
    failed.length > 0 && `Most failed first:\n${listed(failed)}`,
    review.length > 0 && `To review, with the whole list in review.csv:\n${listed(review)}`,
    absent.length > 0 && `In the gradebook, but no work was found:\n${listed(absent)}`,
    copies > 0 && `Possible copies: ${copies}. The report lists them, and no score is changed.`,
    earlier && `The earlier results are now in ${earlier}`,
    `Open ${path.join(folder, 'report.html')}\n${wrap(`Beside it are ${beside.join(', ')} and feedback/.`)}`,
  );
}
