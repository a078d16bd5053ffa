import { type Html, html } from './html';

/** The page's script numbers and colours the lines, so a report of a whole class stays small. */
export function codeHtml(source: string, blamed: readonly number[], firstLine: number = 1): Html {
  const text = source.replaceAll('\r\n', '\n').trimEnd();
  // prettier-ignore
  return html`<div class="listing" data-first="${firstLine}" data-blamed="${blamed.join()}">${text}</div>`;
}
