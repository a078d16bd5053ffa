import { viewLimits } from '../limits';
import { type Html, html } from './html';
import {
  captionFor,
  isWorthDrawing,
  round,
  type Row,
  type TimelineData,
  timesOf,
} from './timeline-drawing';

/** The share of the axis that a digit takes on a phone. */
const digitWidth = 0.045;

/** A time as a share of the chart's width. */
type Scale = (time: number) => number;

/** The chart reaches the last row's end, or `until` if that is later. */
export function scaleOf(rows: readonly Row[], until: number = 0): Scale {
  const last = Math.max(until, ...timesOf(rows)) || 1;
  // What never ended runs on past the last moment.
  const width = rows.some(({ end }) => end === undefined) ? 0.92 : 1;
  return (time) => Number(Math.max(0, (time / last) * width).toFixed(4));
}

function shape(kind: string, from: number, to: number): Html {
  return html`<span class="${kind}" style="--from:${from};--to:${to}"></span>`;
}

function shapesOf({ start, end, readyAt = start, isMark, hasFailed }: Row, scale: Scale): Html[] {
  const from = scale(start);
  const wait = readyAt < start ? [shape('wait', scale(readyAt), from)] : [];
  if (isMark) {
    return [
      ...wait,
      html`<span class="moment" style="--from:${from}">${hasFailed ? '✗' : '▲'}</span>`,
    ];
  }
  if (end === undefined) return [...wait, shape('bar unfinished', from, 1)];
  return [...wait, shape(hasFailed ? 'bar failed' : 'bar', from, scale(end))];
}

/** Labels the two ends, then every other time that has room. */
function ticksOf(times: number[], scale: Scale): Html[] {
  const last = Math.max(...times);
  // A number is centred on its time, but the last ends at it.
  const reach = (time: number): number =>
    `${round(time)} `.length * digitWidth * (time === last ? 1 : 0.5);
  const ticks: number[] = [];
  for (const time of [0, last, ...times.toSorted((a, b) => a - b)]) {
    const isClearOf = (tick: number): boolean =>
      Math.abs(scale(tick) - scale(time)) >= reach(tick) + reach(time);
    if (ticks.every(isClearOf)) ticks.push(time);
  }
  return ticks.map(
    (time) =>
      html`<span class="${time === last && time > 0 && 'last'}" style="--from:${scale(time)}"
        >${round(time)}</span
      >`,
  );
}

/** Draws rows to scale. Each line's caption says in words what its shapes show. */
export function timelineHtml(
  { title, rows, unit }: TimelineData,
  scale: Scale = scaleOf(rows),
): Html {
  if (!isWorthDrawing(rows)) return html`<p class="quiet">${title}</p>`;
  const labels = [...new Set(rows.map(({ label }) => label))];
  const lines = labels.slice(0, viewLimits.pageChartLines).map((label) => {
    const own = rows.filter((row) => row.label === label);
    return html`<div>${label}</div>
      <div class="track" aria-hidden="true">${own.map((row) => shapesOf(row, scale))}</div>
      <div class="note">${captionFor(own)}</div>`;
  });
  return html`<figure class="timeline">
    <figcaption>${title}</figcaption>
    <div class="chart">
      <div class="corner"></div>
      <div class="axis" aria-hidden="true">${ticksOf(timesOf(rows), scale)}</div>
      <div class="note unit">${unit}</div>
      ${lines}
    </div>
    ${labels.length > viewLimits.pageChartLines && html`<p class="quiet">(and ${labels.length - viewLimits.pageChartLines} more)</p>`}
  </figure>`;
}
