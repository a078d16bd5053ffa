import { zipSync } from 'fflate';
import type { Grades, StudentGrade } from '../student';
import { feedbackText } from './feedback';
import { reportHtml } from './report';
import { gradesCsv, gradesJson, reviewCsv } from './tables';

/** A path for each student's feedback that is safe on every system, and that nothing else has. */
function feedbackPaths(
  students: readonly StudentGrade[],
  isTaken: (name: string) => boolean,
): string[] {
  const used = new Set<string>();
  return students.map(({ name, id }) => {
    const safe = `${name} ${id}`.replace(/[^\p{L}\p{M}\p{N}]+/gu, '-').replace(/^-|-$/g, '');
    // The suffix also keeps clear of the names that Windows reserves, such as `con`.
    const stem = `feedback/${[...safe].slice(0, 50).join('') || 'student'}-feedback`;
    for (let number = 1; ; number++) {
      const file = `${stem}${number > 1 ? `-${number}` : ''}.txt`;
      // macOS and Windows take two names that differ in letter case for one.
      if (used.has(file.toUpperCase()) || isTaken(file)) continue;
      used.add(file.toUpperCase());
      return file;
    }
  });
}

/** All that a run writes, by path. grades.json comes first, since it says whose the others are. */
export function outputFiles(
  grades: Grades,
  isTaken: (name: string) => boolean,
  gradebookCsv?: string,
): Record<string, string | Uint8Array> {
  const { students } = grades;
  const paths = feedbackPaths(students, isTaken);
  const texts = students.map((student) => Buffer.from(feedbackText(student)));
  const files: Record<string, string | Uint8Array> = {
    'report.html': reportHtml(grades),
    'grades.csv': gradesCsv(grades),
    'review.csv': reviewCsv(grades),
  };
  if (gradebookCsv !== undefined) {
    const entries = students.map(
      ({ feedbackPath }, at) => [feedbackPath ?? paths[at], texts[at]] as const,
    );
    files['gradebook.csv'] = gradebookCsv;
    files['feedback.zip'] = zipSync(Object.fromEntries(entries));
  }
  return {
    'grades.json': gradesJson(grades, paths, ['grades.json', ...Object.keys(files)]),
    ...files,
    ...Object.fromEntries(paths.map((file, at) => [file, texts[at]])),
  };
}
