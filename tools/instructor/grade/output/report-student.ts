// Everything behind one student's mark. It names nobody else, so it can be shown to them.
import { type PartScore, type Score, scoreOf, sumOf } from '../../../harness/course/score';
import { withoutStep } from '../../../harness/course/steps';
import { countPassed, failedSpecs } from '../../../harness/course/verdict';
import type { Picture } from '../../../harness/referee/results';
import { codeHtml } from '../../../harness/views/code-html';
import { logsText } from '../../../harness/views/failure';
import { failureHtml, pictureHtml } from '../../../harness/views/failure-html';
import { type Html, html } from '../../../harness/views/html';
import { rounded } from '../../../harness/views/steps';
import {
  type Adjustment,
  type KataGrade,
  notesFor,
  type StudentGrade,
  wasAttempted,
} from '../student';
import { distinctFailures } from './feedback';
import { nameHtml, shadeOf } from './report-table';

/** Draws what many students share once, and gives a place for the page to put it in. */
export type Share = (key: string, draw: () => Html) => Html;

const outOf = ({ points, maxPoints }: Pick<Score, 'points' | 'maxPoints'>): string =>
  `${rounded(points)}/${rounded(maxPoints)}`;

function partRows(part: PartScore): Html {
  const steps = part.steps.map(
    (step) =>
      html`<tr>
        <td>${`Step ${step.number}, ${step.title}`}</td>
        <td>${step.passed}/${step.specs.length}</td>
        <td>${outOf(step)}</td>
      </tr>`,
  );
  const cuts = part.cuts.map(
    ({ reason, factor }) =>
      html`<tr>
        <td colspan="2">Since ${reason}</td>
        <td>×&nbsp;${rounded(factor)}</td>
      </tr>`,
  );
  return html`<tbody>
    ${part.title && totalRow(part.title, part)} ${steps} ${cuts}
  </tbody>`;
}

function totalRow(title: string, score: Score | PartScore): Html {
  return html`<tr>
    <th colspan="2">${title}</th>
    <th>${outOf(score)}</th>
  </tr>`;
}

function sumTable(score: Score): Html {
  return html`<table class="sum">
    <thead class="quiet">
      <tr>
        <th>The sum</th>
        <th>Specs</th>
        <th>Points</th>
      </tr>
    </thead>
    ${score.parts.map(partRows)}
    <tfoot>
      ${totalRow('In all', score)}
    </tfoot>
  </table>`;
}

/** Carries the sum on from what the specs earned to the mark that stands. */
function adjustedSum(adjustments: readonly Adjustment[], slug?: string): Html[] {
  return adjustments
    .filter(({ kind, kata }) => kata === slug && (kind === 'late' || kind === 'mark'))
    .map(({ kind, from, to, reason }) => {
      const cause = kind === 'late' ? 'Late' : 'Changed by the instructor';
      return html`<p class="adjusted">${cause} (${reason}): ${from} → <strong>${to}</strong></p>`;
    });
}

function failures(grade: KataGrade, share: Share): Html[] {
  const distinct = distinctFailures(grade);
  const draw = (picture: Picture): Html =>
    share(JSON.stringify(picture), () => pictureHtml(picture));
  return failedSpecs(grade.verdict).map((spec) => {
    const { name, failure, isPrivate } = spec;
    const why =
      failure && distinct.includes(spec)
        ? share(JSON.stringify(failure), () => failureHtml(failure, draw))
        : html`<p class="quiet">Fails in the same way as one above.</p>`;
    return html`<section class="failed-spec">
      <h3>✗ ${withoutStep(name)} ${isPrivate && html`<small class="quiet">private</small>`}</h3>
      ${why}
    </section>`;
  });
}

function judgement(grade: KataGrade, adjusted: Html[], share: Share): Html {
  const { kata, verdict, maxScore } = grade;
  if (!wasAttempted(grade)) {
    return html`<p>This is the stub, with no work in it.</p>
      ${adjusted}`;
  }
  const sum = sumTable(scoreOf(kata, verdict, maxScore));
  const logs = logsText(verdict.specs);
  return html`${share(sum.text, () => sum)} ${adjusted} ${failures(grade, share)}
  ${logs && html`<pre class="logs">${logs}</pre>`}`;
}

function kataView(grade: KataGrade, column: number, adjusted: Html[], share: Share): Html {
  const { kata, verdict, score, maxScore, path, source } = grade;
  const blamed = verdict.specs.flatMap(({ failure }) => failure?.lines ?? []);
  const status = wasAttempted(grade)
    ? `${countPassed(verdict)}/${verdict.specs.length} specs`
    : source === undefined
      ? 'no file'
      : 'not started';
  const content =
    source === undefined
      ? html`<div>
          <p>No file was found for this kata.</p>
          ${adjusted}
        </div>`
      : html`<div>${judgement(grade, adjusted, share)}</div>
          <div>
            <p>Graded file: <code>${path}</code></p>
            ${codeHtml(
              source,
              blamed.map(({ number }) => number),
            )}
          </div>`;
  const isOpen = adjusted.length > 0 || (wasAttempted(grade) && verdict.status !== 'passed');
  return html`<details id="kata-${column + 1}" class="kata-view panel" ${isOpen && 'open'}>
    <summary>
      <h2>${kata.title}</h2>
      <span class="quiet">${status}</span>
      <span class="cell ${shadeOf(grade)}">${score}/${maxScore}</span>
    </summary>
    <div class="graded">${content}</div>
  </details>`;
}

export function studentView(student: StudentGrade, share: Share): Html {
  const { score, maxScore, katas, isLate, adjustments } = student;
  const scores = katas.map((grade) => grade.score);
  const notes = [...(isLate ? ['Handed in late.'] : []), ...notesFor(student)];
  return html`<article class="student">
    <nav><a class="back" data-key="Escape">‹ Back to the class</a></nav>
    <header>
      <h1 tabindex="-1">${nameHtml(student)}</h1>
      <strong>${score}/${maxScore} points</strong>
    </header>
    ${katas.length > 1 && html`<p class="quiet">${scores.join(' + ')} = ${sumOf(scores)}</p>`}
    ${adjustedSum(adjustments)}
    ${
      notes.length > 0 &&
      html`<div class="panel warning">
        <ul>
          ${notes.map((note) => html`<li>${note}</li>`)}
        </ul>
      </div>`
    }
    ${katas.map((grade, column) => kataView(grade, column, adjustedSum(adjustments, grade.kata.slug), share))}
  </article>`;
}
