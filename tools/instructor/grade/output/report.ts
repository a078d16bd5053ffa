import path from 'node:path';
import { viewLimits } from '../../../harness/limits';
import { plural } from '../../../harness/text';
import { type Html, html } from '../../../harness/views/html';
import { webPage } from '../../../harness/views/page';
import type { Grades } from '../student';
import { mostFailedSpecs } from './most-failed';
import { exampleView, mostFailedView } from './report-most-failed';
import { concernsOf, reviewView } from './report-review';
import { type Share, studentView } from './report-student';
import { classView } from './report-table';

const title = 'Async Katas grades';

export function overview({ students }: Grades): string {
  const count = plural(students.length, 'student');
  if (students.length === 0) return count;
  const mean = students.reduce((sum, { score }) => sum + score, 0) / students.length;
  return `${count}, mean ${mean.toFixed(1)} of ${students[0].maxScore} points`;
}

/** The list of most failed specs hides whatever is `of-students`, since it may be on a projector. */
function header(grades: Grades, toReview: number): Html {
  const ungraded = grades.ungraded.map(({ name }) => name).join(', ');
  return html`<header>
      <h1>${title}</h1>
      <div class="of-students quiet">
        <p>${overview(grades)}</p>
        ${grades.notes.map((note) => html`<p>${note}</p>`)}
      </div>
    </header>
    ${ungraded && html`<p class="of-students panel warning">This result is partial. Not graded: ${ungraded}</p>`}
    <div class="toolbar">
      <div class="tabs" role="navigation">
        <a href="#students">Students</a>
        <a href="#review">To review (${toReview})</a>
        <a href="#most-failed">Most failed specs</a>
      </div>
      <div class="of-students">
        <output id="found" class="quiet"></output>
        <input
          id="find"
          type="search"
          placeholder="Find a name or id"
          aria-label="Find a name or id"
        />
      </div>
    </div>`;
}

/** The lists are in the page. The other views are kept as text until they are opened. */
export function reportHtml(grades: Grades): string {
  const shared: string[] = [];
  const places = new Map<string, number>();
  const share: Share = (key, draw) => {
    if (!places.has(key)) places.set(key, shared.push(draw().text) - 1);
    return html`<div data-shared="${places.get(key)}"></div>`;
  };
  const specs = mostFailedSpecs(grades).slice(0, viewLimits.mostFailedSpecs);
  const views = Object.fromEntries([
    ...grades.students.map(
      (each, row) => [`student-${row + 1}`, studentView(each, share).text] as const,
    ),
    ...specs.map(
      (spec, index) => [`example-${index + 1}`, exampleView(spec, index, specs).text] as const,
    ),
  ]);
  const concerns = concernsOf(grades);
  const toReview = grades.students.map(() => 0);
  for (const row of concerns.flatMap(({ rows }) => rows)) toReview[row]++;
  const body = html`<noscript>This report needs JavaScript. grades.csv has the marks too.</noscript>
    <main>
      <div id="lists" hidden>
        ${header(grades, concerns.length)}
        <section data-tab="students">${classView(grades, toReview)}</section>
        <section data-tab="review">${reviewView(concerns, grades)}</section>
        <section data-tab="most-failed">${mostFailedView(specs)}</section>
      </div>
      <div id="view"></div>
    </main>`;
  const style = path.join(__dirname, 'report.css');
  const script = path.join(__dirname, 'report.browser.js');
  return webPage({ title, style, script, body, data: { views, shared } });
}
