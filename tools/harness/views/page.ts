import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { Html, html } from './html';

interface Page {
  title: string;
  /** The paths of its own style sheet and script, which are written into it. */
  style: string;
  script: string;
  body: Html;
  /** The script imports this as `data`. */
  data: unknown;
  /** Lets the script connect to the server that the page came from. */
  isLive?: boolean;
}

/** Tells a page of ours from a file that must not be replaced. */
export const pageMark = '<meta name="generator" content="async-katas" />';

const sharedStyles = ['page.css', 'failure.css'].map((name) => path.join(__dirname, name));
const sharedScript = path.join(__dirname, 'page.browser.js');

// A browser reads every line ending as \n before it checks the script's hash.
const read = (file: string): string => readFileSync(file, 'utf8').replaceAll('\r\n', '\n');

/** One file that fetches nothing, and runs no script but its own. */
export function webPage({ title, style, script, body, data, isLive }: Page): string {
  const code = read(script).replace(/^import [^;]+;/m, () => read(sharedScript));
  const hash = createHash('sha256').update(code).digest('base64');
  const policy = `default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-${hash}'${isLive ? "; connect-src 'self'" : ''}`;
  // Only these two can end a script element, or keep it from ending.
  const json = JSON.stringify(data).replace(/<(?=\/script|!--)/gi, '\\u003c');
  const styles = new Html(`<style>${[...sharedStyles, style].map(read).join('')}</style>`);
  const scripts = new Html(
    `<script type="application/json" id="data">${json}</script><script type="module">${code}</script>`,
  );
  return html`<!doctype html>
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        <meta http-equiv="Content-Security-Policy" content="${policy}" />
        ${new Html(pageMark)}
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <title>${title}</title>
        ${styles}
      </head>
      <body>
        ${body} ${scripts}
      </body>
    </html>`.text;
}
