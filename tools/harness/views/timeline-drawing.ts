import { viewLimits } from '../limits';
import { shorten, wrap } from '../text';

/** A bar on the timeline or, with `isMark`, a single moment. Rows with one label share a line. */
export interface Row {
  label: string;
  start: number;
  /** Undefined while it is running. */
  end?: number;
  isMark?: boolean;
  hasFailed?: boolean;
  /** The time from here to `start` is drawn as waiting. */
  readyAt?: number;
  note?: string;
}

export interface TimelineData {
  title: string;
  rows: Row[];
  unit: string;
}

const pageWidth = 77;
const chartWidth = 32;
const maxLabelWidth = 18;

/** With only the call's own end to show, there is no picture. */
export function isWorthDrawing(rows: readonly Row[]): boolean {
  return rows.length > 1 || rows.some(({ isMark }) => !isMark);
}

export function timesOf(rows: readonly Row[]): number[] {
  return rows.flatMap(({ start, end, readyAt }) => [start, end ?? start, readyAt ?? start]);
}

/** Draws rows to scale. `█` is running, `·` waiting, `✗` failed, `▲` a moment, `…` unfinished. */
export function drawTimeline({ title, rows: allRows, unit }: TimelineData): string {
  const allLabels = [...new Set(allRows.map(({ label }) => label))];
  const labels = allLabels.slice(0, viewLimits.terminalChartLines);
  const rows = allRows.filter(({ label }) => labels.includes(label));
  if (!isWorthDrawing(rows)) return wrap(title);

  const times = timesOf(rows);
  const last = Math.max(...times);
  const column = (time: number): number =>
    Math.max(0, Math.round((time / (last || 1)) * chartWidth));
  const labelWidth = Math.min(maxLabelWidth, Math.max(...labels.map(({ length }) => length)));
  const margin = ' '.repeat(labelWidth + 2);

  const lines = labels.map((label) => {
    const own = rows.filter((row) => row.label === label);
    const bars = `${shorten(label, labelWidth).padEnd(labelWidth)}  ${drawBars(own, column)}`;
    const note = captionFor(own);
    const isRoomy = bars.length + 1 + note.length <= pageWidth;
    return isRoomy
      ? `${bars} ${note}`.trimEnd()
      : `${bars.trimEnd()}\n${wrap(margin + note, margin)}`;
  });
  const more =
    allLabels.length > viewLimits.terminalChartLines
      ? `(and ${allLabels.length - viewLimits.terminalChartLines} more)`
      : '';
  const axis = `${margin}${drawAxis(times, last, column)} ${unit}`;
  return [wrap(title), axis, ...lines, more].filter(Boolean).join('\n');
}

function drawBars(rows: readonly Row[], column: (time: number) => number): string {
  const cells = Array<string>(chartWidth + 2).fill(' ');
  for (const { start, end, readyAt = start, isMark, hasFailed } of rows) {
    const from = column(start);
    const to = Math.max(from + 1, end === undefined ? chartWidth + 1 : column(end));
    cells.fill('·', column(readyAt), from).fill(isMark ? '▲' : '█', from, to);
    if (end === undefined) cells[to] = '…';
    else if (hasFailed) cells[to - 1] = '✗';
  }
  return cells.join('');
}

export function captionFor(rows: readonly Row[]): string {
  const captions = rows.slice(0, 4).map(({ start, end, isMark, hasFailed, note }) => {
    if (isMark) return `${note ? `${note} ` : ''}at ${round(start)}`;
    const span = end === undefined ? `from ${round(start)}` : `${round(start)}-${round(end)}`;
    return [span, hasFailed && 'failed', note].filter(Boolean).join(' ');
  });
  return captions.join(', ') + (rows.length > 4 ? ', …' : '');
}

/** Labels the two ends, then every other time that has room. */
function drawAxis(times: number[], last: number, column: (time: number) => number): string {
  let axis = ' '.repeat(chartWidth + 12);
  for (const time of [0, last, ...times.toSorted((a, b) => a - b)]) {
    const text = String(round(time));
    const at = column(time);
    if (axis.slice(Math.max(0, at - 1), at + text.length + 1).trim() !== '') continue;
    axis = axis.slice(0, at) + text + axis.slice(at + text.length);
  }
  return axis.trimEnd();
}

export function round(time: number): number {
  return Math.round(time * 100) / 100;
}
