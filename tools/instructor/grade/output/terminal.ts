import path from 'node:path';
import { indent, paragraphs, printable, wrap } from '../../../harness/text';
import { flagsOf, type Grades } from '../student';
import { mostFailedSpecs } from './most-failed';
import { overview } from './report';

const barWidth = 40;
const maxFlags = 8;

/** A bar on a terminal. Elsewhere, a line for each tenth. */
export function showProgress(done: number, total: number): void {
  const filled = Math.floor((done / total) * barWidth);
  const line = `${'█'.repeat(filled).padEnd(barWidth, '░')} ${done}/${total} graded`;
  if (process.stderr.isTTY) process.stderr.write(`\r${line}`);
  else if (done > 0 && done % Math.ceil(total / 10) === 0) console.error(line);
}

export function summary(
  grades: Grades,
  { folder, earlier }: { folder: string; earlier?: string },
): string {
  const flags = grades.students.flatMap((student) =>
    flagsOf(student).map((flag) => `${student.name}: ${flag}`),
  );
  const notes = [...grades.notes, ...flags].map((note) => wrap(note.replaceAll('\n', ' '), '  '));
  if (notes.length > maxFlags) {
    notes.push(`and ${notes.splice(maxFlags).length} more, in grades.csv and the report`);
  }
  const copies = grades.matches.filter(({ isCommon }) => !isCommon).length;
  const failed = mostFailedSpecs(grades)
    .slice(0, 3)
    .map(({ kata, name, failedFirst }) => wrap(`${failedFirst} × ${kata.title} › ${name}`, '  '));
  return printable(
    paragraphs(
      `Graded ${overview(grades)}.`,
      grades.ungraded.length > 0 &&
        `This result is partial: ${grades.ungraded.length} more were not graded.`,
      failed.length > 0 && `Most failed first:\n${indent(failed.join('\n'))}`,
      notes.length > 0 && `To look at:\n${indent(notes.join('\n'))}`,
      copies > 0 && `Possible copies: ${copies}. The report lists them, and no score is changed.`,
      earlier && `The earlier results are now in ${earlier}`,
      `Open ${path.join(folder, 'report.html')}\nBeside it are grades.csv, grades.json and feedback/.`,
    ),
  );
}
