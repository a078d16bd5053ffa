import {
  afterMicrotasks,
  FakeClock,
  newCaller,
  play,
  type Played,
  plural,
  type Row,
  show,
  Timeline,
  timersFired,
  whileWaitingFor,
} from '../support';
import { enterPollPhase, expectNoMissingCallback, turnProbe } from './turns';

export type ForEachWord = typeof import('katas/10-time-slices/time-slices').forEachWord;

/** When the signal aborts. Words are counted from 0. */
export type Abort =
  'before the call' | { inFirstTurnFromMs: number } | { afterWord: number; microtasks: number };

export interface Plan {
  budgetMs?: number;
  /** How far each word's visit moves the clock, in order. Words beyond the list are free. */
  costs?: readonly number[];
  /** How far other code moves the clock in each turn that it gets. */
  otherWorkMs?: number;
  /** The clock's first reading. */
  origin?: number;
  /** Chunks are ready at once, like buffered data, unless the source is slow. */
  isSourceSlow?: boolean;
  abort?: Abort;
  visitThrowsAt?: number;
  sourceFailsAtEnd?: boolean;
  /** What the signal aborts with, or what is thrown. */
  reason?: unknown;
}

/** The words visited between one turn of the event loop and the next. */
interface Slice {
  words: number;
  ms: number;
  lastWordMs: number;
}

export interface WordsRun {
  call: Played<void>;
  plan: Plan;
  budgetMs: number;
  signal: AbortSignal;
  /** The words that should be visited, were there no abort, and those that were. */
  wanted: string[];
  visited: string[];
  visitedAfterAbort: string[];
  slices: Slice[];
  /** The first whole word that was still unvisited when the next chunk was asked for. */
  keptWaiting?: string;
  isSourceOpen: boolean;
  clock: FakeClock;
  didTimerFire: boolean;
}

const wordsIn = (text: string): string[] => text.match(/\S+/g) ?? [];
const wholeWordsIn = (text: string): string[] => text.match(/\S+(?=\s)/g) ?? [];

/** Runs the call on the real event loop, with a clock that moves only as the plan says. */
export async function runWords(
  forEachWord: ForEachWord,
  chunks: readonly string[],
  plan: Plan = {},
): Promise<WordsRun> {
  const { budgetMs = 10, costs = [], otherWorkMs = 0, origin = 5000, abort, reason } = plan;
  // With no costs, no yield is due, so it does not matter where in a turn the call begins.
  if (costs.length > 0) await enterPollPhase();
  const clock = new FakeClock(origin, 0);
  const controller = newCaller();
  const { signal } = controller;
  const text = chunks.join('');
  const words = plan.sourceFailsAtEnd ? wholeWordsIn(text) : wordsIn(text);
  const run: Omit<WordsRun, 'call' | 'didTimerFire'> = {
    plan,
    budgetMs,
    signal,
    wanted: words.slice(0, (plan.visitThrowsAt ?? Infinity) + 1),
    visited: [],
    visitedAfterAbort: [],
    slices: [],
    isSourceOpen: false,
    clock,
  };
  const input = text.length > 24 ? plural(words.length, 'word') : `chunks ${show(chunks)}`;
  const timeline = new Timeline(`${input}, budget ${budgetMs} ms${describeAbort(abort)}`, () =>
    clock.now(),
  );
  // With no costs, every bar would be empty. The picture is then only its title.
  const picture = costs.length > 0 ? timeline : undefined;
  let bar: Row | undefined;
  let slice: Slice | undefined;

  function abortNow(): void {
    if (!signal.aborted) picture?.mark('abort');
    controller.abort(reason);
  }

  const probe = turnProbe(() => {
    slice = undefined;
    if (typeof abort === 'object' && 'inFirstTurnFromMs' in abort) {
      if (timeline.now() >= abort.inFirstTurnFromMs) abortNow();
    }
    if (otherWorkMs === 0 || run.visited.length >= words.length) return;
    const otherWork = timeline.begin('other code');
    clock.advance(otherWorkMs);
    timeline.end(otherWork);
  });

  function visit(word: string): void {
    probe();
    if (!slice) {
      slice = { words: 0, ms: 0, lastWordMs: 0 };
      run.slices.push(slice);
      bar = picture?.begin(`slice ${run.slices.length}`);
    }
    if (signal.aborted) run.visitedAfterAbort.push(word);
    const index = run.visited.push(word) - 1;
    const ms = costs[index] ?? 0;
    clock.advance(ms);
    Object.assign(slice, { words: slice.words + 1, ms: slice.ms + ms, lastWordMs: ms });
    if (bar) {
      bar.note = `(${plural(slice.words, 'word')})`;
      timeline.end(bar, index === plan.visitThrowsAt);
    }
    if (index === plan.visitThrowsAt) throw reason;
    if (typeof abort === 'object' && 'afterWord' in abort && abort.afterWord === index) {
      afterMicrotasks(abort.microtasks, abortNow);
    }
  }

  async function* source(): AsyncGenerator<string> {
    run.isSourceOpen = true;
    try {
      let sent = '';
      for (const chunk of chunks) {
        if (plan.isSourceSlow) await whileWaitingFor(slowRead());
        yield chunk;
        sent += chunk;
        run.keptWaiting ??= wholeWordsIn(sent).at(run.visited.length);
      }
      if (plan.sourceFailsAtEnd) throw reason;
    } finally {
      run.isSourceOpen = false;
    }
  }

  if (abort === 'before the call') abortNow();
  const firedBefore = timersFired().count;
  const call = await play(() => forEachWord(source(), visit, { budgetMs, clock, signal }), {
    label: picture ? 'your call' : '',
    ifStuck:
      'Does it settle when the chunks end, and when it stops early? Does a yield sleep for ' +
      'budgetMs? It needs a turn, not time.',
  });
  expectNoMissingCallback(call);
  return Object.assign(run, { call, didTimerFire: timersFired().count > firedBefore });
}

/** Words for an abort that is too fine for the timeline to show. */
function describeAbort(abort: Abort | undefined): string {
  if (typeof abort === 'string') return `, aborted ${abort}`;
  if (!abort || !('afterWord' in abort)) return '';
  const when = abort.microtasks === 0 ? 'inside' : `${plural(abort.microtasks, 'microtask')} after`;
  return `, aborted ${when} visit ${abort.afterWord + 1}`;
}

/** Takes a whole turn, and ends in an I/O callback as a real read does. */
async function slowRead(): Promise<void> {
  await new Promise((resolve) => setImmediate(resolve));
  await enterPollPhase();
}
