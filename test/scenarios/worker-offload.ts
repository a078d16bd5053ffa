import { EventEmitter } from 'node:events';
import {
  countCases,
  here,
  introduced,
  isProbed,
  newCaller,
  pendingTimer,
  play,
  type Played,
  type Row,
  showOnFailure,
  sleep,
  threads,
  Timeline,
  type Where,
  whileWaitingFor,
  workerClass,
} from '../support';
import { abortAndWatch, type ListenerFor, watchListeners } from './worker-offload-lines';

type RunInWorker = typeof import('katas/13-worker-offload/worker-offload').runInWorker;

export interface Run {
  call: Played<unknown>;
  signal: AbortSignal;
  /** What happened, for a failure to show. */
  timeline: Timeline;
  /** The line at which the call waited for its worker. */
  waitedAt?: Where;
  /** Each event of a worker, whether anything listened for 'error', and the threads so far. */
  events: { name: string; hadErrorListener: boolean; threadsStarted: number }[];
  listenerFor: ListenerFor;
}

interface HeldRun extends Run {
  ranToItsEnd: boolean;
  timesEnded: number;
  /** The line that set a timer, if the work ran on after the abort while that was still to fire. */
  sleep?: Where;
  /** What the answer's abort listener ran. */
  onAbort?: Where;
}

interface Plan {
  title: string;
  ifStuck: string;
  /** The worker's event that should end the call. Its listener is shown if the call cannot end. */
  endsBy?: 'message' | 'error' | 'exit';
  /** 'exit' follows 'message' with no microtask between, as it does whenever the main thread is slow. */
  exitsAtOnce?: boolean;
}

interface HeldPlan extends Plan {
  turns: number;
  /** What the work returns when it is let go. By default, the words "let go". */
  result?: unknown;
  abortWith?: Error | string;
  /** No turn is counted until this holds. */
  isReady?: () => boolean;
  label?: string;
  /** The object to fill in as the input, so that a later call can be given the same one. */
  input?: object;
}

interface Held {
  hasBegun: Int32Array;
  /** Counts the times that the work has run to its end. */
  endings: Int32Array;
  mayEnd: Int32Array;
  result: unknown;
}

// The two functions below cross to the worker as text, so they use nothing from outside
// themselves. The referee sets `__waitFor` there. On the main thread they give up at once.

/** Exits with the code in a list, or with 0 for no input at all. */
export function exitWith(input: [code: number] | undefined): string {
  if (input !== undefined && !Array.isArray(input)) return 'got a changed input';
  return '__waitFor' in globalThis ? process.exit(input?.[0] ?? 0) : 'ran on the main thread';
}

/** Stands for a long computation: it holds its thread until the main thread lets it go. */
function holdThread({ hasBegun, mayEnd, endings, result }: Held): unknown {
  const { __waitFor } = globalThis as { __waitFor?: (flag: Int32Array) => void };
  if (!__waitFor) return 'ran on the main thread';
  if (!ArrayBuffer.isView(hasBegun)) return 'got a changed input';
  Atomics.store(hasBegun, 0, 1);
  __waitFor(mayEnd);
  Atomics.add(endings, 0, 1);
  return result;
}

export function threadsStarted(): number {
  return threads().started;
}

/** A thread is slow to start, so specs that look at the same scenario share one run of it. */
export function shared<T extends Run>(scenario: () => Promise<T>): () => Promise<T> {
  let saved: { run: T; cases: number } | undefined;
  return async () => {
    // A run with probes needs steps of its own, and finds the case that failed by its number.
    if (saved && !isProbed()) countCases(saved.cases);
    const before = countCases();
    const run = (!isProbed() && saved?.run) || (await scenario());
    saved ??= { run, cases: countCases() - before };
    showOnFailure(() => run.timeline.depict());
    return run;
  };
}

export async function runWork<I>(
  runInWorker: RunInWorker,
  plan: Plan & { work: (input: I) => unknown; input: I },
  signal: AbortSignal = newCaller().signal,
): Promise<Run> {
  const timeline = new Timeline(plan.title, () => 0, 'turns');
  const played = await playCall(() => runInWorker(plan.work, plan.input, signal), plan);
  return { ...played, signal, timeline };
}

async function playCall(
  makeCall: () => Promise<unknown>,
  plan: Plan,
): Promise<Omit<Run, 'signal' | 'timeline'>> {
  const [events, listenerFor] = [watchEvents(plan), watchListeners()];
  let waitedAt: Where | undefined;
  const call = await play(() => {
    const result = makeCall();
    waitedAt = introduced('Your code waited for the worker here:', here());
    return result;
  }, plan).catch((fault: { where?: Where }) => {
    // The line that called the work is not to blame for what the work throws.
    const isAboutListener = fault.where !== undefined || plan.endsBy === 'error';
    if (plan.endsBy && isAboutListener) fault.where = listenerFor(plan.endsBy) ?? fault.where;
    throw fault;
  });
  return { call, waitedAt, events, listenerFor };
}

/** Each spec has a Worker class of its own, so there is nothing to put back. */
function watchEvents({ exitsAtOnce }: Plan): Run['events'] {
  const events: Run['events'] = [];
  const held: (() => void)[] = [];
  const release = (): void => held.splice(0).forEach((deliver) => deliver());
  const Worker = workerClass();
  Worker.prototype.emit = function (this: EventEmitter, name: string, ...args: unknown[]): boolean {
    const hadErrorListener = this.listenerCount('error') > 0;
    events.push({ name, hadErrorListener, threadsStarted: threadsStarted() });
    const deliver = (): boolean => EventEmitter.prototype.emit.call(this, name, ...args);
    if (exitsAtOnce && name === 'message') {
      held.push(deliver);
      void whileWaitingFor(releaseLate());
      return true;
    }
    if (name === 'exit') release();
    return deliver();
  };
  // A worker that stays for another job sends no 'exit'.
  async function releaseLate(): Promise<void> {
    for (let turns = 0; turns < 30 && held.length > 0; turns++) await sleep(1);
    release();
  }
  return events;
}

/**
 * Offloads work that can end only once the main thread has taken `turns` turns of its event loop
 * during it. With `abortWith`, the signal aborts in the second of them.
 */
export async function runHeldWork(
  runInWorker: RunInWorker,
  plan: HeldPlan,
  controller: AbortController = newCaller(),
): Promise<HeldRun> {
  const { signal } = controller;
  const [hasBegun, mayEnd, endings] = [sharedFlag(), sharedFlag(), sharedFlag()];
  let turn = 0;
  let bar: Row | undefined;
  const seen: Pick<HeldRun, 'ranToItsEnd' | 'sleep' | 'onAbort'> = { ranToItsEnd: false };
  const timeline = new Timeline(plan.title, () => turn, 'turns');

  const noteSleep = (): void => {
    if (threads().running > 0) seen.sleep = pendingTimer(2);
  };
  const ticker = setInterval(() => {
    if (Atomics.load(hasBegun, 0) === 0 || bar?.end !== undefined) return;
    bar ??= timeline.begin('the work');
    if (threads().running === 0) return timeline.end(bar, true);
    if (plan.isReady?.() === false) return;
    turn++;
    if (turn === 2 && plan.abortWith) {
      timeline.mark('abort');
      seen.onAbort = abortAndWatch(controller, plan.abortWith);
      // A tick that a microtask queues comes after every microtask, and before any timer.
      queueMicrotask(() => process.nextTick(noteSleep));
    }
    if (turn === plan.turns) {
      seen.ranToItsEnd = true;
      timeline.end(bar);
      Atomics.store(mayEnd, 0, 1);
      Atomics.notify(mayEnd, 0);
    }
  }, 1);
  try {
    const result = 'result' in plan ? plan.result : 'let go';
    const input = Object.assign(plan.input ?? {}, { hasBegun, mayEnd, endings, result });
    const played = await playCall(() => runInWorker(holdThread, input, signal), plan);
    return { ...played, ...seen, signal, timeline, timesEnded: Atomics.load(endings, 0) };
  } finally {
    clearInterval(ticker);
  }
}

function sharedFlag(): Int32Array {
  return new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT));
}
