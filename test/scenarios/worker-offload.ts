import {
  isProbed,
  newCaller,
  play,
  type Played,
  type Row,
  showOnFailure,
  threads,
  Timeline,
} from '../support';

type RunInWorker = typeof import('katas/13-worker-offload/worker-offload').runInWorker;

export interface Run {
  call: Played<unknown>;
  signal: AbortSignal;
  /** What happened, for a failure to show. */
  timeline: Timeline;
}

// The two functions below cross to the worker as text, so they use nothing from outside
// themselves. The referee sets `__waitFor` there. On the main thread they give up at once.

export function exitWith(code: number): string {
  return '__waitFor' in globalThis ? process.exit(code) : 'ran on the main thread';
}

/** Stands for a long computation: it holds its thread until the main thread lets it go. */
function holdThread({ hasBegun, mayEnd }: Record<'hasBegun' | 'mayEnd', Int32Array>): string {
  const { __waitFor } = globalThis as { __waitFor?: (flag: Int32Array) => void };
  if (!__waitFor) return 'ran on the main thread';
  if (!ArrayBuffer.isView(hasBegun)) return 'got a changed input';
  Atomics.store(hasBegun, 0, 1);
  __waitFor(mayEnd);
  return 'let go';
}

export function threadsStarted(): number {
  return threads().started;
}

/** A thread is slow to start, so specs that look at the same scenario share one run of it. */
export function shared<T extends Run>(scenario: () => Promise<T>): () => Promise<T> {
  let saved: T | undefined;
  return async () => {
    // A run with probes needs steps of its own.
    const run = isProbed() ? await scenario() : (saved ??= await scenario());
    showOnFailure(() => run.timeline.depict());
    return run;
  };
}

export async function runWork<I>(
  runInWorker: RunInWorker,
  plan: { title: string; work: (input: I) => unknown; input: I; ifStuck: string },
  signal: AbortSignal = newCaller().signal,
): Promise<Run> {
  const timeline = new Timeline(plan.title, () => 0);
  const call = await play(() => runInWorker(plan.work, plan.input, signal), plan);
  return { call, signal, timeline };
}

/**
 * Offloads work that can end only once the main thread has taken `turns` turns of its event loop
 * during it. With `abortWith`, the signal aborts in the second of them.
 */
export async function runHeldWork(
  runInWorker: RunInWorker,
  plan: { title: string; turns: number; abortWith?: Error; label?: string; ifStuck: string },
): Promise<Run & { ranToItsEnd: boolean }> {
  const controller = newCaller();
  const { signal } = controller;
  const [hasBegun, mayEnd] = [sharedFlag(), sharedFlag()];
  let turn = 0;
  let bar: Row | undefined;
  let ranToItsEnd = false;
  const timeline = new Timeline(plan.title, () => turn, 'turns');

  const ticker = setInterval(() => {
    if (Atomics.load(hasBegun, 0) === 0 || bar?.end !== undefined) return;
    bar ??= timeline.begin('the work');
    if (threads().running === 0) return timeline.end(bar, true);
    turn++;
    if (turn === 2 && plan.abortWith) {
      timeline.mark('abort');
      controller.abort(plan.abortWith);
    }
    if (turn === plan.turns) {
      ranToItsEnd = true;
      timeline.end(bar);
      Atomics.store(mayEnd, 0, 1);
      Atomics.notify(mayEnd, 0);
    }
  }, 1);
  try {
    const call = await play(() => runInWorker(holdThread, { hasBegun, mayEnd }, signal), plan);
    return { call, signal, timeline, ranToItsEnd };
  } finally {
    clearInterval(ticker);
  }
}

function sharedFlag(): Int32Array {
  return new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT));
}
