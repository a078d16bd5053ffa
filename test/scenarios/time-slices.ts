import {
  afterMicrotasks,
  FakeClock,
  here,
  introduced,
  lastAwait,
  newCaller,
  nextStatement,
  pendingTimer,
  play,
  type Played,
  plural,
  readingsOf,
  type Row,
  show,
  tell,
  Timeline,
  timersFired,
  type Where,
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
  /** How far the source moves the clock as it makes each chunk. */
  readMs?: number;
  /** The clock's first reading. */
  origin?: number;
  /** Chunks are ready at once, like buffered data, unless the source is slow. */
  isSourceSlow?: boolean;
  abort?: Abort;
  visitThrowsAt?: number;
  sourceFailsAtEnd?: boolean;
  /** What is thrown or, if `visit` throws nothing, what the signal aborts with. */
  reason?: unknown;
  /** The source fails with this if it is closed early. */
  closingFailure?: Error;
  /** How many calls of the answer's the given function makes. */
  calls?: number;
  /** The likely cause, should the call never settle. */
  ifStuck?: string;
}

/** The words visited between one turn of the event loop and the next. */
interface Slice {
  words: number;
  ms: number;
  lastWordMs: number;
  /** Where it went on though its budget was spent, and where it ended. */
  overrun?: Where;
  ending?: Where;
}

/** Where the answer was at the first of each of these events. */
interface Places {
  read?: Where;
  earlyRead?: Where;
  /** For the latest chunk, not the first. */
  chunk?: Where;
  wrongWord?: Where;
  abort?: Where;
  lateVisit?: Where;
  /** The last two readings of the clock before a slice first went on too long. */
  readings?: Where;
  yield?: Where;
  /** Until the first slice ends: a reading of the clock, and a yield after it, before any word. */
  opening?: Where;
  detachedNow?: Where;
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
  /** The first word that was visited after the call had settled. */
  visitedAfterEnd?: string;
  didThrowAtOnce: boolean;
  slices: Slice[];
  /** The first whole word that was still unvisited when the next chunk was asked for. */
  keptWaiting?: string;
  isSourceOpen: boolean;
  clock: FakeClock;
  didTimerFire: boolean;
  places: Places;
}

/** The words of a longer text would crowd its trace. */
const maxToldText = 500;

const wordsIn = (text: string): string[] => text.match(/\S+/g) ?? [];
const wholeWordsIn = (text: string): string[] => wordsIn(`${text}.`).slice(0, -1);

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
    didThrowAtOnce: true,
    slices: [],
    isSourceOpen: false,
    clock,
    places: {},
  };
  const { places } = run;
  // The timeline's own readings are not the answer's.
  const readTime = clock.now.bind(clock);
  const readings = readingsOf(clock);
  const input = text.length > 24 ? plural(words.length, 'word') : `chunks ${show(chunks)}`;
  const timeline = new Timeline(`${input}, budget ${budgetMs} ms${describeAbort(abort)}`, readTime);
  // With no costs, every bar would be empty. The picture is then only its title.
  const picture = costs.length > 0 ? timeline : undefined;
  let bar: Row | undefined;
  let slice: Slice | undefined;
  let readingsAtLastVisit = 0;
  let hasSettled = false;

  /** The two lines that decide whether a slice ends. */
  function pacing(): Where | undefined {
    const reading = readings.all.at(-1);
    const lead = 'Your code had last read the clock, and last awaited, here:';
    return (reading && introduced(lead, reading, lastAwait())) ?? lastAwait();
  }

  function abortNow(): void {
    if (signal.aborted) return;
    if (picture) picture.mark('abort');
    else tell(() => 'abort');
    places.abort = here();
    controller.abort(plan.visitThrowsAt === undefined ? reason : 'cancelled');
  }

  const probe = turnProbe(() => {
    if (slice) {
      slice.ending = places.opening ?? pacing();
      places.yield ??= lastAwait();
    }
    places.opening = slice ? undefined : readings.all.at(0) && pacing();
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
    const index = run.visited.push(word) - 1;
    const ms = costs[index] ?? 0;
    if (text.length < maxToldText) {
      tell(() => `visit(${show(word)})${ms > 0 ? ` takes ${ms} ms` : ''}`);
    }
    if (signal.aborted) {
      run.visitedAfterAbort.push(word);
      places.lateVisit ??= here();
    }
    if (word !== words[index]) {
      places.wrongWord ??= introduced(
        'Your code began on that chunk, and visited the word, here:',
        places.chunk,
        here(),
      );
    }
    if (hasSettled) run.visitedAfterEnd ??= word;
    if (slice.ms > budgetMs) {
      const isClockIgnored = readings.all.length === readingsAtLastVisit && run.slices.length > 1;
      slice.overrun ??= pendingTimer() ?? (isClockIgnored ? readings.guarded : pacing());
      places.readings ??= introduced(
        'Your code had last read the clock here:',
        ...readings.all.slice(-2),
      );
    }
    readingsAtLastVisit = readings.all.length;
    clock.advance(ms);
    slice.words++;
    slice.ms += ms;
    slice.lastWordMs = ms;
    if (bar) {
      bar.note = `(${plural(slice.words, 'word')})`;
      bar.end = timeline.now();
      bar.hasFailed = index === plan.visitThrowsAt;
    }
    if (typeof abort === 'object' && 'afterWord' in abort && abort.afterWord === index) {
      if (abort.microtasks === 0) abortNow();
      else afterMicrotasks(abort.microtasks, abortNow);
    }
    if (index === plan.visitThrowsAt) throw reason;
  }

  async function* source(): AsyncGenerator<string> {
    run.isSourceOpen = true;
    places.read = here();
    let hasEnded = false;
    try {
      let sent = '';
      for (const chunk of chunks) {
        if (plan.isSourceSlow) await whileWaitingFor(slowRead());
        clock.advance(plan.readMs ?? 0);
        if (text.length < maxToldText) tell(() => `the source gives ${show(chunk)}`);
        places.chunk = nextStatement('Your code began on the last chunk here:');
        yield chunk;
        sent += chunk;
        if (/\s/.test(chunk)) run.keptWaiting ??= wholeWordsIn(sent).at(run.visited.length);
        if (run.keptWaiting !== undefined) places.earlyRead ??= lastAwait();
      }
      hasEnded = true;
      if (plan.sourceFailsAtEnd) throw reason;
      // An iterator may hand over a value with `done`, and that is no chunk.
      return 'no chunk';
    } finally {
      close(hasEnded);
    }
  }

  function close(hasEnded: boolean): void {
    run.isSourceOpen = false;
    if (hasEnded) return;
    tell(() => 'the source is closed');
    if (plan.closingFailure) throw plan.closingFailure;
  }

  if (abort === 'before the call') abortNow();
  const firedBefore = timersFired().count;
  const begin = (): Promise<void> => {
    // Other code also uses a turn that comes before the first word.
    if (otherWorkMs > 0) probe();
    const promise = forEachWord(source(), visit, { budgetMs, clock, signal });
    run.didThrowAtOnce = false;
    const noteEnd = (): boolean => (hasSettled = true);
    Promise.resolve(promise).then(noteEnd, noteEnd);
    return promise;
  };
  const call = await play(begin, {
    calls: plan.calls,
    label: picture ? 'your call' : '',
    ifStuck:
      plan.ifStuck ??
      'Does it settle when the chunks end, and when it stops early? Does a yield sleep for ' +
        'budgetMs? It needs a turn, not time.',
  });
  expectNoMissingCallback(call);
  places.detachedNow = readings.detached;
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
