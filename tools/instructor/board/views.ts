import path from 'node:path';
import { course } from '../../harness/course/course';
import type { Kata } from '../../harness/course/kata';
import { withoutStep } from '../../harness/course/steps';
import { boardLimits } from '../../harness/limits';
import { plural } from '../../harness/text';
import { type Html, html } from '../../harness/views/html';
import { webPage } from '../../harness/views/page';
import type { Learner, Room } from './room';

/** Each view has its own secret. Learners see no mistakes, since those give the references away. */
export const views = ['learner', 'projector', 'teacher'] as const;
export type View = (typeof views)[number];

/** The mark-up of the parts of a page that change, by their ids. */
type Parts = Record<string, string>;

const isWorking = ({ kata, green }: Learner): boolean => !green.has(kata);

function kataRow(kata: Kata, learners: Learner[]): Html | false {
  const here = learners.filter((learner) => learner.kata === kata && isWorking(learner));
  const green = learners.filter((learner) => learner.green.has(kata)).length;
  const cell = (kind: string, label: string, count: number): Html =>
    html`<div
      class="cell ${kind} ${count === 0 && 'empty'}"
      style="--share: ${(count / learners.length).toFixed(2)}"
    >
      <b>${count}</b> <span>${label}</span>
    </div>`;
  const steps = kata.steps.map((title, index) =>
    cell('step', title, here.filter(({ step }) => step === index + 1).length),
  );
  return (
    here.length + green > 0 &&
    html`<li id="kata-${kata.number}">
      <h3>${kata.title}</h3>
      <div class="steps">${steps}</div>
      ${cell('green', 'green', green)}
    </li>`
  );
}

function katas(learners: Learner[]): Html {
  const rows = course().katas.flatMap((kata) => kataRow(kata, learners) || []);
  if (rows.length === 0) return html`<p class="quiet">Nobody has joined yet.</p>`;
  return html`<ol style="--rows: ${rows.length}">
    ${rows}
  </ol>`;
}

function stuckSpecs(room: Room, learners: Learner[], mistakesAt: string | undefined): Html {
  const counted = [...room.specNames].flatMap(([kata, names]) => {
    const here = learners.filter((learner) => learner.kata === kata);
    return names.map((name) => ({
      kata,
      name,
      count: here.filter(({ failing }) => failing === name).length,
    }));
  });
  const most = counted
    .filter(({ count }) => count > 0)
    .sort((a, b) => b.count - a.count)
    .slice(0, boardLimits.stuckSpecs);
  if (most.length === 0) return html`<p class="quiet">Nobody is stuck.</p>`;
  const items = most.map(({ kata, name, count }) => {
    const query = new URLSearchParams({ kata: kata.id, spec: name }).toString();
    const rule = mistakesAt
      ? html`<a href="${mistakesAt}?${query}" target="_blank">${withoutStep(name)}</a>`
      : withoutStep(name);
    return html`<li>
      <b>${count}</b>
      <div>${rule} <small class="quiet">${kata.title}</small></div>
    </li>`;
  });
  return html`<ol>
    ${items}
  </ol>`;
}

/** The learners who have a time, with the earliest first. */
function waiting(
  room: Room,
  learners: Learner[],
  since: (learner: Learner) => number | undefined,
): Html {
  const rows = learners
    .flatMap((learner) => {
      const at = since(learner);
      return at === undefined ? [] : { ...learner, at };
    })
    .sort((a, b) => a.at - b.at)
    .map(
      ({ at, name, kata, passed, total, failing }) =>
        html`<tr>
          <td>${Math.floor((room.now() - at) / 60_000)} min</td>
          <th scope="row"><bdi>${name}</bdi></th>
          <td>${kata.title}, ${passed}/${total} specs <small class="quiet">${failing}</small></td>
        </tr>`,
    );
  return rows.length > 0
    ? html`<table>
        ${rows}
      </table>`
    : html`<p class="quiet">Nobody.</p>`;
}

export function partsOf(room: Room, view: View, secret: string): Parts {
  const learners = room.present;
  const parts: Parts = {
    count: `${plural(learners.length, 'learner')} here`,
    katas: katas(learners).text,
    stuck: stuckSpecs(room, learners, view === 'learner' ? undefined : `/${secret}/mistake`).text,
  };
  if (view !== 'teacher') return parts;
  return {
    ...parts,
    help: waiting(room, learners, ({ askedAt }) => askedAt).text,
    slow: waiting(room, learners.filter(isWorking), ({ progressAt }) => progressAt).text,
  };
}

/** A page in the board's style. With `events`, it keeps its parts up to date from that address. */
export function pageWith(title: string, body: Html, events?: string): string {
  const [style, script] = ['board.css', 'board.browser.js'].map((name) =>
    path.join(__dirname, name),
  );
  return webPage({ title, style, script, body, data: { events }, isLive: events !== undefined });
}

export function boardPage(view: View, secret: string, joinCommand: string): string {
  const panel = (id: string, heading: string): Html =>
    html`<section class="panel">
      <h2>${heading}</h2>
      <div id="${id}"></div>
    </section>`;
  const title = view === 'teacher' ? 'For the teacher alone' : 'Async Katas';
  const body = html`<div class="board ${view}">
    <header>
      <h1>${title}</h1>
      <p id="count"></p>
      <p id="offline" role="status" hidden>The board is not answering. Trying again…</p>
    </header>
    <code id="join" class="panel">${joinCommand}</code>
    ${view === 'teacher' && [panel('help', 'Asked for help'), panel('slow', 'Longest without progress')]}
    ${panel('katas', 'At each kata and step')} ${panel('stuck', 'Stuck at')}
  </div>`;
  return pageWith(title, body, `/${secret}/events`);
}
