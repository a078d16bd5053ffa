// Everything that a person should look at before the marks go out.
import type { Status } from '../../../harness/course/verdict';
import { viewLimits } from '../../../harness/limits';
import { type Html, html } from '../../../harness/views/html';
import type { ReviewItem } from '../review';
import type { Grades } from '../student';
import { addressOf, nameHtml } from './report-table';

interface Concern {
  heading: string;
  /** The students' places in the class, and the kata's in the assignment. */
  rows: number[];
  column?: number;
  /** The name of somebody who has no row. */
  outsider?: string;
  text: string;
}

const headings: Record<ReviewItem['kind'], string> = {
  'no mark': 'Not graded',
  gradebook: 'Marks that are not in the gradebook',
  who: 'Rows that may not be one student',
  zero: 'Zeros',
  timeout: 'Code that had to be stopped',
  note: 'Notes',
  absent: 'In the gradebook, but no work was found',
};

/** A zero is listed under its cause, where it has one of these. */
const statusHeadings: Partial<Record<Status, string>> = {
  missing: 'Missing files',
  error: 'Files that do not load',
  timeout: headings.timeout,
};

function concernOf({ kind, name, id, kata, reason }: ReviewItem, grades: Grades): Concern {
  const row = grades.students.findIndex((student) => student.name === name && student.id === id);
  const column = grades.assignment.katas.findIndex(({ slug }) => slug === kata);
  const concern = { heading: headings[kind], text: reason };
  if (row < 0) return { ...concern, rows: [], outsider: `${name} ${id}` };
  if (column < 0) return { ...concern, rows: [row] };
  const heading = statusHeadings[grades.students[row].katas[column].verdict.status];
  return { ...concern, heading: heading ?? concern.heading, rows: [row], column };
}

export function concernsOf(grades: Grades): Concern[] {
  const { assignment, students, matches, review } = grades;
  const late = students.flatMap(({ isLate }, row) =>
    isLate ? { heading: 'Handed in late', rows: [row], text: '' } : [],
  );
  const copies = matches
    .filter(({ isCommon }) => !isCommon)
    .map(({ kata, students: rows, published }) => ({
      heading: `Matches ${published ? 'a published answer' : 'another student'}, but for names, comments and layout`,
      rows,
      column: assignment.katas.indexOf(kata),
      text: published ?? '',
    }));
  const references = assignment.katas.flatMap((kata, column) => {
    const noted = matches.filter((match) => match.kata === kata).flatMap((match) => match.students);
    const rows = [...students.keys()].filter(
      (row) => students[row].katas[column].isReferenceCopy && !noted.includes(row),
    );
    const heading = 'The same as a reference so short that honest work can match it';
    return rows.length > 0 ? { heading, rows, column, text: '' } : [];
  });
  return [...review.map((each) => concernOf(each, grades)), ...late, ...copies, ...references];
}

function item({ rows, column, outsider, text }: Concern, { assignment, students }: Grades): Html {
  const names = rows.map((row) => `${students[row].name} ${students[row].id}`).join(' ');
  const links = rows.map(
    (row, index) =>
      html`${index > 0 && ' · '}<a href="${addressOf(row, column)}">${nameHtml(students[row])}</a>`,
  );
  return html`<li data-name="${outsider ?? names}">
    ${outsider ?? links} ${column !== undefined && `› ${assignment.katas[column].title}`}
    <div class="quiet">${text}</div>
  </li>`;
}

export function reviewView(concerns: readonly Concern[], grades: Grades): Html {
  const groups = [...new Set(concerns.map(({ heading }) => heading))].map((heading) => {
    const own = concerns.filter((concern) => concern.heading === heading);
    return html`<details class="panel" ${own.length <= viewLimits.unfoldedConcerns && 'open'}>
      <summary>
        <h2>${heading} <span class="quiet">${own.length}</span></h2>
      </summary>
      <ul>
        ${own.map((concern) => item(concern, grades))}
      </ul>
    </details>`;
  });
  const common = grades.matches
    .filter(({ isCommon }) => isCommon)
    .map(({ kata, students }) => `${students.length} students in ${kata.title}`);
  return html`${groups.length > 0 ? groups : html`<p>Nothing needs a second look.</p>`}
  ${common.length > 0 && html`<p class="quiet">Not noted as copies, since so many share one answer: ${common.join(', ')}.</p>`}`;
}
