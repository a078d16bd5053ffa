import { type Html, html } from './html';

// Only for colour, so a quote inside a regular expression may fool it.
const tokens = new RegExp(
  [
    /(?<comment>\/\/.*|\/\*[^]*?(?:\*\/|$))/,
    /(?<string>'(?:\\.|[^\\'\n])*'?|"(?:\\.|[^\\"\n])*"?|`(?:\\[^]|[^\\`])*`?)/,
    /(?<pausing>await|yield)\b/,
    /(?<keyword>async|break|catch|class|const|continue|else|export|finally|for|function|if|import|let|new|of|return|throw|try|while)\b/,
    /\.?[\w$]+|[^]/,
  ]
    .map(({ source }) => source)
    .join('|'),
  'g',
);

function colouredLines(source: string): (Html | string)[][] {
  const lines: (Html | string)[][] = [[]];
  for (const { 0: token, groups = {} } of source.replaceAll('\r\n', '\n').matchAll(tokens)) {
    const kind = Object.keys(groups).find((name) => groups[name] !== undefined);
    for (const [index, text] of token.split('\n').entries()) {
      if (index > 0) lines.push([]);
      lines[lines.length - 1].push(kind ? html`<span class="${kind}">${text}</span>` : text);
    }
  }
  return lines;
}

/** Numbered lines of code. The numbers are not part of the text, so that it can be copied. */
export function codeHtml(source: string, blamed: readonly number[], firstLine: number = 1): Html {
  const lines = colouredLines(source.trimEnd()).map((parts, index) => {
    const number = firstLine + index;
    const style = blamed.includes(number) ? 'line blamed' : 'line';
    return html`<div class="${style}" data-line="${number}">${parts}</div>`;
  });
  return html`<div class="listing">${lines}</div>`;
}
