import type { Failure, Line, Picture } from '../referee/results';
import { codeHtml } from './code-html';
import { type Html, html } from './html';
import { timelineHtml } from './timeline-html';

export function causeHtml(cause: string): Html {
  return html`<div class="cause">${cause.split('\n\n').map((text) => html`<p>${text}</p>`)}</div>`;
}

function quote({ file, number, text }: Line): Html {
  return html`<div>
    <code class="place">${file}:${number}</code>${codeHtml(text, [number], number)}
  </div>`;
}

export function pictureHtml(picture: Picture): Html {
  return typeof picture === 'object' ? timelineHtml(picture) : html`<pre>${picture}</pre>`;
}

/** The cause, then the lines, then the picture, as in the terminal. */
export function failureHtml(
  { cause, lead, lines, picture, race }: Failure,
  draw: (picture: Picture) => Html = pictureHtml,
): Html {
  return html`<div class="failure">
    ${causeHtml(cause)} ${lead && lines.length > 0 && html`<p>${lead}</p>`} ${lines.map(quote)}
    ${race && pictureHtml(race)} ${picture && draw(picture)}
  </div>`;
}
