import {
  existsSync,
  mkdirSync,
  readFileSync,
  realpathSync,
  renameSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import path from 'node:path';
import { UserError } from '../../../harness/user-error';
import type { Grades, StudentGrade } from '../student';
import { feedbackText } from './feedback';
import { reportHtml } from './report';
import { gradesCsv, gradesJson } from './tables';

const mainFiles = ['grades.csv', 'report.html', 'grades.json'];

/** Like `realpath`, for a path whose last parts need not exist. */
function realPath(file: string): string {
  return existsSync(file)
    ? realpathSync.native(file)
    : path.join(realPath(path.dirname(file)), path.basename(file));
}

/** The files of an earlier run in this folder. Refuses if their names are taken by anything else. */
function earlierFiles(out: string): string[] {
  const present = mainFiles.filter((name) => existsSync(path.join(out, name)));
  if (present.length === 0) return [];
  try {
    const { generator, students } = JSON.parse(
      readFileSync(path.join(out, 'grades.json'), 'utf8'),
    ) as { generator: string; students: { feedback: string }[] };
    const feedback = students.map((student) =>
      path.join('feedback', path.basename(student.feedback)),
    );
    if (generator === 'async-katas') {
      return [...feedback.filter((name) => existsSync(path.join(out, name))), ...present];
    }
  } catch {
    // Not ours, as below.
  }
  throw new UserError(
    `${out} holds a ${present[0]} that this command did not write. Choose another --out.`,
  );
}

/** Called before grading, so that no work is lost to a folder that cannot be used. */
export function prepareOutput(out: string, submissions: string): void {
  for (const folder of [out, path.join(out, 'feedback')]) {
    if ((realPath(folder) + path.sep).startsWith(realPath(submissions) + path.sep)) {
      throw new UserError(
        '--out lies inside the submissions, which are never written to. Choose a folder elsewhere.',
      );
    }
  }
  if (existsSync(out) && !statSync(out).isDirectory()) {
    throw new UserError(`--out names a file, ${out}. It needs a folder.`);
  }
  earlierFiles(out);
  mkdirSync(path.join(out, 'feedback'), { recursive: true });
}

function freePath(nameFor: (number: number) => string): string {
  let number = 1;
  while (existsSync(nameFor(number))) number++;
  return nameFor(number);
}

function writeFeedback(folder: string, student: StudentGrade): string {
  const safe = [student.name, student.id]
    .join(' ')
    .replace(/[^\p{L}\p{M}\p{N}]+/gu, '-')
    .replace(/^-|-$/g, '');
  // The suffix also keeps clear of the names that Windows reserves, such as `con`.
  const stem = `${[...safe].slice(0, 50).join('') || 'student'}-feedback`;
  const file = freePath((number) =>
    path.join(folder, 'feedback', `${stem}${number > 1 ? `-${number}` : ''}.txt`),
  );
  writeFileSync(file, feedbackText(student), { flag: 'wx' });
  return `feedback/${path.basename(file)}`;
}

/**
 * Writes the results, and overwrites nothing. Earlier ones move to `earlier-n/`, but never for a
 * partial result: that goes to `partial-n/` itself.
 */
export function writeOutput(out: string, grades: Grades): { folder: string; earlier?: string } {
  const files = earlierFiles(out);
  const isPartial = grades.ungraded.length > 0;
  const aside = freePath((number) =>
    path.join(out, `${isPartial ? 'partial' : 'earlier'}-${number}`),
  );
  if (files.length > 0) mkdirSync(path.join(aside, 'feedback'), { recursive: true });
  const earlier = files.length > 0 && !isPartial ? aside : undefined;
  if (earlier) for (const file of files) renameSync(path.join(out, file), path.join(earlier, file));

  const folder = files.length > 0 && isPartial ? aside : out;
  const feedback = grades.students.map((student) => writeFeedback(folder, student));
  const contents = {
    'grades.json': gradesJson(grades, feedback),
    'grades.csv': gradesCsv(grades),
    'report.html': reportHtml(grades),
  };
  for (const [name, text] of Object.entries(contents)) {
    writeFileSync(path.join(folder, name), text, { flag: 'wx' });
  }
  return { folder, earlier };
}
