import type { Failure, Line, Picture } from '../referee/results';
import { paragraphs } from '../text';
import { codeHtml } from './code-html';
import { type Html, html } from './html';
import { timelineHtml } from './timeline-html';

function causeHtml(cause: string): Html {
  return html`<div class="cause">${cause.split('\n\n').map((text) => html`<p>${text}</p>`)}</div>`;
}

/** For a page that marks the lines in the whole code, and so need not quote them. */
export function causeBesideCode({ cause, lead, lines }: Failure): Html {
  const numbers = lines.map(({ number }) => `line ${number}`).join(', ');
  return causeHtml(paragraphs(cause, numbers && `${lead ?? 'See'} ${numbers}`));
}

function quote(lines: readonly Line[]): Html {
  const listings = lines.map(({ number, text }) => codeHtml(text, [number], number));
  return html`<div><code class="place">${lines[0].file}:${lines[0].number}</code>${listings}</div>`;
}

export function pictureHtml(picture: Picture): Html {
  return typeof picture === 'object' ? timelineHtml(picture) : html`<pre>${picture}</pre>`;
}

/** The cause, then the lines, then the picture, as in the terminal. */
export function failureHtml(
  { cause, lead, lines, effect, picture, race }: Failure,
  draw: (picture: Picture) => Html = pictureHtml,
): Html {
  return html`<div class="failure">
    ${causeHtml(cause)} ${lines.length > 0 && [lead && html`<p>${lead}</p>`, quote(lines)]}
    ${effect && causeHtml(effect)} ${race && pictureHtml(race)} ${picture && draw(picture)}
  </div>`;
}
