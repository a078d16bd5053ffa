import path from 'node:path';
import { plural, printable } from '../text';
import { labelOf, type Trace } from '../trace/trace';
import { codeHtml } from './code-html';
import { causeBesideCode, pictureHtml } from './failure-html';
import { type Html, html } from './html';
import { webPage } from './page';
import { round } from './timeline-drawing';
import { scaleOf, timelineHtml } from './timeline-html';

function button(id: string, sign: string, name: string, key: string): Html {
  return html`<button id="${id}" aria-label="${name}" title="${name} (${key})">${sign}</button>`;
}

function controls({ steps }: Trace): Html {
  return html`<nav class="panel" aria-label="Steps">
    <div class="buttons">
      ${button('jump-back', '«', 'Previous pause or resumption', 'Shift+←')}
      ${button('back', '‹ Back', 'Back', '←')} ${button('forward', 'Forward ›', 'Forward', '→')}
      ${button('jump-forward', '»', 'Next pause or resumption', 'Shift+→')}
    </div>
    <input id="slider" type="range" min="0" max="${steps.length - 1}" aria-label="Step" />
    <span id="position"></span>
    <label><input id="predict" type="checkbox" role="switch" /> Predict</label>
  </nav>`;
}

function fault({ failure, faultStep }: Trace): Html | undefined {
  const link = html`<button id="to-fault">Go there</button>`;
  return (
    failure &&
    html`<section id="fault" class="panel">
      <h2><span id="fault-heading">✗ The rule broke</span> ${faultStep !== undefined && link}</h2>
      ${causeBesideCode(failure)}
    </section>`
  );
}

function state(trace: Trace): Html {
  const hasOutput = trace.steps.some(({ kind }) => kind === 'output');
  return html`<div id="state">
    ${fault(trace)}
    <section id="calls-panel" class="panel">
      <h2>Calls under way</h2>
      <ul id="calls"></ul>
    </section>
    <section class="panel">
      <h2>Variables <span id="scope" class="quiet"></span></h2>
      <dl id="variables"></dl>
    </section>
    <section id="output-panel" class="panel" ${!hasOutput && 'hidden'}>
      <h2>Output so far</h2>
      <pre id="output" tabindex="0"></pre>
    </section>
  </div>`;
}

/** One page on which to step through the trace. */
export function tracePage(trace: Trace): string {
  const { title, file, source, calls, steps, dropped, unit, timeline, failure, faultStep } = trace;
  const scale = scaleOf(timeline?.rows ?? [], steps.at(-1)?.at);
  const picture = timeline
    ? timelineHtml(timeline, scale)
    : failure?.picture && pictureHtml(failure.picture);
  const blamed = failure?.lines.filter((line) => line.file === file).map(({ number }) => number);
  const body = html`<header>
      <h1>${title}</h1>
      <p class="quiet">
        <code>${file}</code> ${dropped > 0 && `· ${plural(dropped, 'earlier step')} not kept`}
      </p>
    </header>
    ${controls(trace)}
    <main>
      <section id="now" class="panel">
        <div aria-live="polite">
          <p id="what">None of this code ran.</p>
          <p id="when" class="quiet"></p>
          <p id="answer"></p>
        </div>
        <div id="question" role="group" aria-labelledby="ask" hidden>
          <h2 id="ask">Which paused call runs next?</h2>
          <div id="choices"></div>
        </div>
      </section>
      <section id="code" class="panel" tabindex="0" aria-label="Code">
        ${codeHtml(source, blamed ?? [])}
      </section>
      ${state(trace)}
      ${picture && html`<section id="picture" class="panel failure" tabindex="0" aria-label="Timeline">${picture}</section>`}
    </main>
    <footer class="quiet">
      <kbd>←</kbd> <kbd>→</kbd> step · with <kbd>Shift</kbd>, to a pause or resumption ·
      <kbd>Home</kbd> <kbd>End</kbd> · <kbd>P</kbd> predict
      ${faultStep !== undefined && html`· <kbd>F</kbd> where it broke`}
    </footer>`;
  const data = {
    labels: calls.map((_, call) => printable(labelOf(trace, call))),
    steps: steps.map(({ at, text, variables, ...step }) => ({
      ...step,
      text: text && printable(text),
      variables: variables?.map((pair) => pair.map(printable)),
      time: unit && `${round(at)} ${unit}`,
      cursor: timeline && scale(at),
    })),
    faultStep,
  };
  const style = path.join(__dirname, 'trace-page.css');
  const script = path.join(__dirname, 'trace-page.browser.js');
  return webPage({ title, style, script, body, data });
}
