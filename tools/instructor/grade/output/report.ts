import { readFileSync } from 'node:fs';
import path from 'node:path';
import { failureText, logsText } from '../../../harness/views/failure';
import { plural, printable } from '../../../harness/text';
import { missesThePoint } from '../../../harness/course/score';
import { flagsOf, type Grades, type KataGrade, type StudentGrade, wasAttempted } from '../student';
import { distinctFailures, kataHeadline, missedPointNote, repeatsNote } from './feedback';
import { Html, html } from '../../../harness/views/html';
import { mostFailedSpecs } from './most-failed';

const statusLabels: Record<string, string> = {
  'not-started': 'stub',
  missing: 'no file',
  error: 'error',
};

function shadeOf(grade: KataGrade): string {
  if (!wasAttempted(grade)) return 'absent';
  if (grade.verdict.status === 'passed') return 'full';
  return grade.score >= grade.maxScore / 2 ? 'high' : grade.score > 0 ? 'low' : 'zero';
}

/** A cell that opens by the `popover` attribute, so that the page needs no script at all. */
function opening(id: string, shade: string, label: string, title: string, content: Html): Html {
  return html`<button class="cell ${shade}" popovertarget="${id}">${label}</button>
    <div id="${id}" popover>
      <button popovertarget="${id}" popovertargetaction="hide">Close</button>
      <h2>${printable(title)}</h2>
      ${content}
    </div>`;
}

function kataCell(student: StudentGrade, grade: KataGrade, id: string): Html {
  const { verdict, score } = grade;
  const label =
    verdict.status === 'timeout'
      ? `${score} ∞`
      : (score === 0 && statusLabels[verdict.status]) || String(score);
  const failures = distinctFailures(grade);
  if (failures.length === 0) {
    return html`<td><span class="cell ${shadeOf(grade)}">${label}</span></td>`;
  }
  const repeats = repeatsNote(grade, failures);
  const logs = logsText(verdict.specs);
  const content = html`<p>
      ${kataHeadline(grade)}. ${score > 0 && missesThePoint(verdict) && missedPointNote}
    </p>
    ${failures.map(
      ({ name, failure }) =>
        html`<h3>✗ ${name}</h3>
          <pre>${failure ? failureText(failure) : ''}</pre>`,
    )}
    ${repeats && html`<p>${repeats}</p>`}
    ${
      logs &&
      html`<h3>Output</h3>
        <pre>${logs}</pre>`
    }`;
  return html`<td>${opening(id, shadeOf(grade), label, student.name, content)}</td>`;
}

function studentRow(student: StudentGrade, row: number): Html {
  const flags = flagsOf(student);
  const notes = html`<ul>
    ${flags.map((flag) => html`<li>${flag}</li>`)}
  </ul>`;
  return html`<tr>
    <th scope="row">
      <bdi>${printable(student.name)}</bdi> <small>${printable(student.id)}</small>
    </th>
    <td class="total">${student.score}</td>
    ${student.katas.map((grade, column) => kataCell(student, grade, `s${row}k${column}`))}
    <td>
      ${flags.length > 0 && opening(`s${row}`, 'absent', `⚑ ${flags.length}`, student.name, notes)}
    </td>
  </tr>`;
}

function heatMap({ assignment, students }: Grades): Html {
  return html`<h2>Students</h2>
    <p class="legend">
      <span class="cell full">all passed</span> <span class="cell high">half or more</span>
      <span class="cell low">under half</span> <span class="cell zero">nothing</span>
      <span class="cell absent">not attempted</span>
      <span class="quiet"
        >Points per kata. ∞ marks code that had to be stopped. Click a cell for its failures.</span
      >
    </p>
    <table class="map">
      <thead>
        <tr>
          <th>Student</th>
          <th class="total">Total</th>
          ${assignment.katas.map((kata) => html`<th class="kata">${kata.number}<br />${kata.slug}</th>`)}
          <th class="kata">Notes</th>
        </tr>
      </thead>
      <tbody>
        ${students.map(studentRow)}
      </tbody>
    </table>`;
}

function teachAgain(grades: Grades): Html {
  const rows = mostFailedSpecs(grades)
    .slice(0, 10)
    .map(
      ({ kata, name, failed, failedFirst, attempts }) =>
        html`<tr>
          <td>${kata.title}</td>
          <td>${name}</td>
          <td>
            <progress max="${attempts}" value="${failedFirst}"></progress> ${failedFirst} of
            ${attempts}
          </td>
          <td>${failed}</td>
        </tr>`,
    );
  if (rows.length === 0) {
    return html`<h2>Most failed specs</h2>
      <p>No code that ran failed a spec.</p>`;
  }
  return html`<h2>Most failed specs</h2>
    <p class="quiet">
      What to teach again, ranked by first failures, since later ones often echo those. Counts are
      of students whose code ran.
    </p>
    <table class="specs">
      <tr>
        <th>Kata</th>
        <th>Spec</th>
        <th>Failed here first</th>
        <th>Failed in all</th>
      </tr>
      ${rows}
    </table>`;
}

export function overview({ students }: Grades): string {
  const count = plural(students.length, 'student');
  if (students.length === 0) return count;
  const mean = students.reduce((sum, { score }) => sum + score, 0) / students.length;
  return `${count}, mean ${mean.toFixed(1)} of ${students[0].maxScore} points`;
}

export function reportHtml(grades: Grades): string {
  const css = new Html(readFileSync(path.join(__dirname, 'report.css'), 'utf8'));
  const ungraded = printable(grades.ungraded.map(({ name }) => name).join(', '));
  return html`<!doctype html>
    <html lang="en">
      <meta charset="utf-8" />
      <meta
        http-equiv="Content-Security-Policy"
        content="default-src 'none'; style-src 'unsafe-inline'"
      />
      <meta name="viewport" content="width=device-width, initial-scale=1" />
      <title>Async Katas grades</title>
      <style>
        ${css}
      </style>
      <h1>Async Katas grades</h1>
      <p class="quiet">${overview(grades)}</p>
      ${ungraded && html`<p class="partial">This result is partial. Not graded: ${ungraded}</p>`}
      ${grades.notes.map((note) => html`<p>${printable(note)}</p>`)} ${teachAgain(grades)}
      ${heatMap(grades)}
    </html>`.text;
}
