// Everything that a person should look at before the marks go out.
import type { Status } from '../../../harness/course/verdict';
import { shorten } from '../../../harness/text';
import { type Html, html } from '../../../harness/views/html';
import type { Grades, StudentGrade } from '../student';
import { addressOf, nameHtml } from './report-table';

export interface Concern {
  heading: string;
  /** The students' places in the class, and the kata's in the assignment. */
  rows: number[];
  column?: number;
  text: string;
}

/** A longer list starts folded, so that it does not bury the others. */
const maxUnfolded = 20;

const statusHeadings: Partial<Record<Status, string>> = {
  error: 'Files that do not load',
  timeout: 'Code that had to be stopped',
  missing: 'Missing files',
  'not-started': 'Untouched stubs',
};

function concernsAbout({ katas, notes, isLate }: StudentGrade, row: number): Concern[] {
  const ofKatas = katas.flatMap(({ verdict }, column) => {
    const heading = statusHeadings[verdict.status];
    const cause = verdict.specs.find(({ fault }) => fault && fault !== 'broken')?.failure?.cause;
    const text = verdict.status === 'missing' ? '' : shorten(cause ?? '', 160);
    return heading ? { heading, rows: [row], column, text } : [];
  });
  return [
    ...ofKatas,
    ...notes.map((text) => ({ heading: 'About the files', rows: [row], text })),
    ...(isLate ? [{ heading: 'Handed in late', rows: [row], text: '' }] : []),
  ];
}

export function concernsOf({ assignment, students, matches }: Grades): Concern[] {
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
  return [...students.flatMap(concernsAbout), ...copies, ...references];
}

function item({ rows, column, text }: Concern, { assignment, students }: Grades): Html {
  const names = rows.map((row) => `${students[row].name} ${students[row].id}`).join(' ');
  const links = rows.map(
    (row, index) =>
      html`${index > 0 && ' · '}<a href="${addressOf(row, column)}">${nameHtml(students[row])}</a>`,
  );
  return html`<li data-name="${names}">
    ${links} ${column !== undefined && `› ${assignment.katas[column].title}`}
    <div class="quiet">${text}</div>
  </li>`;
}

export function reviewView(concerns: readonly Concern[], grades: Grades): Html {
  const groups = [...new Set(concerns.map(({ heading }) => heading))].map((heading) => {
    const own = concerns.filter((concern) => concern.heading === heading);
    return html`<details class="panel" ${own.length <= maxUnfolded && 'open'}>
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
