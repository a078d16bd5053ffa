// Steps through the trace that trace-page.ts wrote into the page.
import { byId, data, drawListings, element, onKey, reveal } from './page.browser.js';

const { labels, steps, faultStep } = data;
const maxMarksOnLine = 4;
const maxCallsListed = 30;
const hues = [255, 55, 150, 320, 200, 100];
const wakers = {
  start: 'the first run of the code',
  timer: 'woken by a timer',
  immediate: 'woken by setImmediate',
  nextTick: 'woken by process.nextTick',
  microtask: 'woken by a microtask',
  message: 'woken by a message',
};
/** Only calls that pause get a colour, so that short helpers do not use the colours up. */
const colouredCalls = [
  ...new Set(steps.filter(({ kind }) => kind === 'pause').map(({ call }) => call)),
];

let current = 0;
/** The resumption that the learner is being asked to predict. */
let asked;
const score = { right: 0, all: 0 };

function chip(call, sign = '') {
  const made = element('span', 'chip', sign, labels[call]);
  const place = colouredCalls.indexOf(call);
  if (place >= 0) made.style = `--hue: ${hues[place % hues.length]}; --chroma: 1`;
  return made;
}

/** Each call that has begun and not ended, with the index of its latest step. */
function callsAt(index) {
  const latest = new Map();
  for (const [at, { call, kind }] of steps.slice(0, index + 1).entries()) {
    if (call === undefined || kind === 'event' || kind === 'output') continue;
    if (kind === 'return' || kind === 'throw') latest.delete(call);
    else latest.set(call, at);
  }
  return [...latest].map(([call, at]) => ({ ...steps[at], call, at }));
}

const pausedAt = (index) => callsAt(index).filter(({ kind }) => kind === 'pause');

function sentence({ kind, call, line, text }) {
  if (kind === 'event') return [element('span', 'chip', 'spec'), ` ${text}`];
  const value = text === undefined ? '' : element('code', '', text);
  const words = {
    call: ['is called'],
    statement: [`is about to run line ${line}`],
    pause: [`pauses at line ${line}`],
    resume: [`resumes at line ${line} `, value],
    return: ['returns ', value],
    throw: ['throws ', value],
    output: ['prints ', value],
  }[kind];
  return [call === undefined ? 'The code' : chip(call), ' ', ...words];
}

function drawCode(step, paused) {
  const lineAt = (number) => document.querySelector(`#code [data-line="${number}"]`);
  for (const marks of document.querySelectorAll('.marks')) marks.remove();
  document.querySelector('[aria-current]')?.removeAttribute('aria-current');
  if (step.call !== undefined && step.kind !== 'pause') {
    lineAt(step.line)?.append(element('span', 'marks', chip(step.call, '▶ ')));
  }
  for (const number of new Set(paused.map(({ line }) => line))) {
    const here = paused.filter(({ line }) => line === number);
    const marks = here.slice(0, maxMarksOnLine).map(({ call }) => chip(call, '‖ '));
    const more = here.length > marks.length ? `+${here.length - marks.length}` : '';
    lineAt(number)?.append(element('span', 'marks', ...marks, more));
  }
  lineAt(step.line)?.setAttribute('aria-current', 'step');
  // The scenario's own events have no line.
  const blamed = current === faultStep ? document.querySelector('#code .blamed') : null;
  const lastRun = steps.slice(0, current).findLast(({ line }) => line);
  const inView = lineAt(step.line) ?? blamed ?? lineAt(lastRun?.line);
  if (inView) reveal(inView, byId('code'));
}

function drawCalls(step, calls) {
  const rows = calls.slice(-maxCallsListed).map(({ call, kind, line, variables = [] }) => {
    if (kind !== 'pause') {
      const doing = call === step.call ? 'running' : 'on the stack at';
      return element('li', '', chip(call), element('span', '', `${doing} line ${line}`));
    }
    const held = element('code', 'quiet', variables.map((pair) => pair.join(' = ')).join(', '));
    held.title = `When it paused: ${held.textContent}`;
    return element('li', '', chip(call), element('span', '', `paused at line ${line}`), held);
  });
  if (calls.length > rows.length) {
    rows.unshift(element('li', 'quiet', `${calls.length - rows.length} earlier calls, and:`));
  }
  byId('calls').replaceChildren(...rows);
}

function drawVariables({ call, variables = [] }) {
  const before = steps.slice(0, current).findLast((step) => step.call === call && step.variables);
  const earlier = new Map(before?.variables.toReversed());
  byId('scope').textContent = variables.length > 0 ? `in ${labels[call]}` : '';
  byId('variables').replaceChildren(
    ...variables.flatMap(([name, value]) => [
      element('dt', '', name),
      element('dd', before && earlier.get(name) !== value ? 'changed' : '', value),
    ]),
  );
}

function drawOutput() {
  const printed = steps.slice(0, current + 1).filter(({ kind }) => kind === 'output');
  byId('output').textContent = printed.map(({ text }) => text).join('\n');
  byId('output').scrollTop = byId('output').scrollHeight;
}

function drawControls() {
  const position = `Step ${current + 1} of ${steps.length}`;
  byId('position').textContent = byId('slider').ariaValueText = position;
  byId('slider').value = current;
  // A button that is really disabled would drop the keyboard's focus.
  byId('back').ariaDisabled = byId('jump-back').ariaDisabled = current === 0;
  byId('forward').ariaDisabled = byId('jump-forward').ariaDisabled = current === steps.length - 1;
  if (faultStep === undefined || !byId('fault')) return;
  byId('fault').classList.toggle('here', current === faultStep);
  byId('fault-heading').textContent =
    current === faultStep ? '✗ The rule broke here' : `✗ The rule broke at step ${faultStep + 1}`;
}

function show(index) {
  current = Math.max(0, Math.min(index, steps.length - 1));
  const step = steps[current];
  if (byId('question').contains(document.activeElement)) {
    byId('forward').focus({ preventScroll: true });
  }
  asked = undefined;
  byId('question').hidden = true;
  byId('answer').replaceChildren();
  byId('what').replaceChildren(...sentence(step));
  byId('when').textContent = [`Turn ${step.turn}`, step.time, wakers[step.wokenBy]]
    .filter(Boolean)
    .join(' · ');
  if (step.cursor !== undefined) byId('picture').style = `--cursor: ${step.cursor}`;
  drawCalls(step, callsAt(current));
  drawVariables(step);
  drawOutput();
  drawControls();
  drawCode(step, pausedAt(current));
}

/** With one paused call there is nothing to predict. */
function isQuestion(index) {
  if (steps[index]?.kind !== 'resume') return false;
  const paused = pausedAt(index - 1);
  return paused.length > 1 && paused.some(({ call }) => call === steps[index].call);
}

function ask(index) {
  show(index - 1);
  asked = index;
  const choices = pausedAt(current).map(({ call, line }, place) => {
    const key = place < 9 ? element('kbd', '', place + 1) : '';
    const choice = element('button', '', key, ' ', chip(call), ` line ${line}`);
    choice.addEventListener('click', () => answer(call));
    return choice;
  });
  byId('choices').replaceChildren(...choices);
  byId('question').hidden = false;
  choices[0].focus();
}

function answer(guess) {
  const isRight = guess === steps[asked].call;
  score.right += Number(isRight);
  score.all += 1;
  show(asked);
  byId('answer').className = isRight ? 'right' : 'wrong';
  byId('answer').textContent =
    `${isRight ? '✓ Right.' : `✗ Not ${labels[guess]}, which is still paused.`} ` +
    `${score.right} of ${score.all} so far.`;
}

/** Going forward once more, at a question, shows the answer without a guess. */
function advanceTo(index) {
  if (byId('predict').checked && asked !== index && isQuestion(index)) ask(index);
  else show(index);
}

function setPredicting() {
  const hasQuestionAfter = (from) => steps.some((_, index) => index > from && isQuestion(index));
  if (!byId('predict').checked || hasQuestionAfter(current)) return show(current);
  if (hasQuestionAfter(0)) return show(0);
  byId('answer').className = 'quiet';
  byId('answer').textContent = 'Nothing to predict: no call resumes while another is paused.';
}

const isSwitch = ({ kind }) => kind === 'pause' || kind === 'resume';
const moves = {
  back: () => show(current - 1),
  forward: () => advanceTo(current + 1),
  'jump-back': () => show(steps.slice(0, current).findLastIndex(isSwitch)),
  'jump-forward': () => {
    const next = steps.findIndex((step, index) => index > current && isSwitch(step));
    advanceTo(next < 0 ? steps.length - 1 : next);
  },
  'to-fault': () => show(faultStep ?? current),
};

function actionFor({ key, shiftKey }) {
  if (asked !== undefined && /^[1-9]$/.test(key)) {
    return () => byId('choices').children[key - 1]?.click();
  }
  return {
    arrowleft: shiftKey ? moves['jump-back'] : moves.back,
    arrowright: shiftKey ? moves['jump-forward'] : moves.forward,
    home: () => show(0),
    end: () => show(steps.length - 1),
    f: moves['to-fault'],
    p: () => byId('predict').click(),
  }[key.toLowerCase()];
}

drawListings(document);
if (steps.length === 0) {
  for (const control of document.querySelectorAll('button, input')) control.disabled = true;
} else {
  for (const [id, move] of Object.entries(moves)) byId(id)?.addEventListener('click', move);
  byId('slider').addEventListener('input', ({ target }) => show(target.valueAsNumber));
  byId('predict').addEventListener('change', setPredicting);
  onKey(actionFor);
  show(faultStep ?? 0);
}
