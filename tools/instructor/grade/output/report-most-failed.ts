// What to teach again. Nothing here shows a name or a mark, so it can go on a projector.
import { withoutStep } from '../../../harness/course/steps';
import { codeHtml } from '../../../harness/views/code-html';
import { causeBesideCode, pictureHtml } from '../../../harness/views/failure-html';
import { type Html, html } from '../../../harness/views/html';
import { anonymous, type Work } from './anonymous';
import type { FailedSpec } from './most-failed';

/** Of those who were told the commonest cause, the shortest code that has a line to point at. */
function exampleOf({ kata, firstFor }: FailedSpec): Work {
  const told = new Map<string, (Work & { identity: string })[]>();
  for (const { student, source, failure } of firstFor) {
    const work = { kata, source, failure, identity: `${student.name} ${student.id}` };
    told.set(failure.cause, [...(told.get(failure.cause) ?? []), work]);
  }
  const [commonest] = [...told.values()].sort((a, b) => b.length - a.length);
  const hasLine = ({ failure }: Work): number => Number(failure.lines.length > 0);
  const [work] = commonest.sort(
    (a, b) => hasLine(b) - hasLine(a) || a.source.length - b.source.length,
  );
  return anonymous(work, work.identity);
}

export function exampleView(spec: FailedSpec, index: number, all: readonly FailedSpec[]): Html {
  const { kata, source, failure } = exampleOf(spec);
  const blamed = failure.lines.map(({ number }) => number);
  const pictures = [failure.race, failure.picture].flatMap((each) =>
    each ? pictureHtml(each) : [],
  );
  return html`<article class="example">
    <nav>
      <a href="#most-failed" data-key="Escape">‹ Most failed specs</a>
      ${index > 0 && html`<a href="#example-${index}" data-key="ArrowLeft">← Previous</a>`}
      ${index < all.length - 1 && html`<a href="#example-${index + 2}" data-key="ArrowRight">Next →</a>`}
    </nav>
    <h1 tabindex="-1"><span class="quiet">${kata.title} ›</span> ${withoutStep(spec.name)}</h1>
    <div class="panel why">${causeBesideCode(failure)}</div>
    ${source && html`<div class="panel code" tabindex="0">${codeHtml(source, blamed)}</div>`}
    ${pictures.length > 0 && html`<div class="panel failure" tabindex="0">${pictures}</div>`}
  </article>`;
}

export function mostFailedView(specs: readonly FailedSpec[]): Html {
  if (specs.length === 0) return html`<p>No code that ran failed a spec.</p>`;
  const rows = specs.map(
    ({ kata, name, failed, firstFor: { length: failedFirst }, attempts }, index) =>
      html`<tr>
        <td data-sort="${kata.title} ${name}">
          <small class="quiet">${kata.title}</small><br />
          <a href="#example-${index + 1}">${withoutStep(name)}</a>
        </td>
        <td data-sort="${failedFirst}">
          <progress max="${attempts}" value="${failedFirst}" aria-hidden="true"></progress>
          ${failedFirst} of ${attempts}
        </td>
        <td data-sort="${failed}">${failed}</td>
      </tr>`,
  );
  return html`<p class="quiet">
      What to teach again, ranked by first failures, since later ones often echo those. Counts are
      of students whose code ran. Each spec opens an example for the projector, with no name or
      mark.
    </p>
    <table class="specs panel">
      <thead>
        <tr>
          <th><button>Spec</button></th>
          <th aria-sort="descending"><button>Failed here first</button></th>
          <th><button>Failed in all</button></th>
        </tr>
      </thead>
      <tbody>
        ${rows}
      </tbody>
    </table>`;
}
