// What the scripts of all pages share. page.ts writes it in place of their import.
export const byId = (id) => document.getElementById(id);

export const data = JSON.parse(byId('data').textContent);

/** Strings among the children become text, never mark-up. */
export function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

/** Runs the action that `actionFor` gives for a key. The browser's own shortcuts are left alone. */
export function onKey(actionFor) {
  document.addEventListener('keydown', (event) => {
    const action = !event.ctrlKey && !event.altKey && !event.metaKey && actionFor(event);
    if (!action) return;
    event.preventDefault();
    action();
  });
}

/** Scrolls the panel alone, so that the page stays still under a finger. */
export function reveal(line, panel) {
  const top = line.offsetTop - panel.scrollTop;
  const margin = panel.clientHeight / 8;
  if (top < margin || top + line.offsetHeight > panel.clientHeight - margin) {
    panel.scrollTop = line.offsetTop - panel.clientHeight / 2;
  }
}

// Only for colour, so a quote inside a regular expression may fool it.
const tokens = new RegExp(
  [
    /(?<comment>\/\/.*|\/\*[^]*?(?:\*\/|$))/,
    /(?<string>'(?:\\.|[^\\'\n])*'?|"(?:\\.|[^\\"\n])*"?|`(?:\\[^]|[^\\`])*`?)/,
    /(?<pausing>await|yield)\b/,
    /(?<keyword>async|break|catch|class|const|continue|else|export|finally|for|function|if|import|let|new|of|return|throw|try|while)\b/,
    /\.?[\w$]+|\s+|[^]/,
  ]
    .map(({ source }) => source)
    .join('|'),
  'g',
);

function colouredLines(source) {
  const lines = [element('div', 'line')];
  for (const { 0: token, groups } of source.matchAll(tokens)) {
    const kind = Object.keys(groups).find((name) => groups[name] !== undefined);
    for (const [index, text] of token.split('\n').entries()) {
      if (index > 0) lines.push(element('div', 'line'));
      lines.at(-1).append(kind ? element('span', kind, text) : text);
    }
  }
  return lines;
}

/** Finishes what code-html.ts wrote. The numbers are not part of the text, so it can be copied. */
export function drawListings(within) {
  for (const listing of within.querySelectorAll('.listing')) {
    const lines = colouredLines(listing.textContent);
    const blamed = listing.dataset.blamed.split(',');
    listing.replaceChildren();
    for (const [index, line] of lines.entries()) {
      line.dataset.line = Number(listing.dataset.first) + index;
      line.classList.toggle('blamed', blamed.includes(line.dataset.line));
      line.classList.toggle('blank', line.textContent.trim() === '');
      line.style = `--indent: ${/^\s*/.exec(line.textContent)[0].length}`;
      listing.append(line);
    }
  }
}
