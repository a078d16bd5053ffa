// Yields through a new MessageChannel each time, and so sets no timer between slices.
function nextTurn(): Promise<void> {
  const { port1, port2 } = new MessageChannel();
  return new Promise((resolve) => {
    port1.addEventListener('message', () => {
      port1.close();
      resolve();
    });
    port1.start();
    port2.postMessage('wake up');
  });
}

/** How often each keyword occurs. */
export type Counts = Map<string, number>;

export interface Services {
  clock: { now(): number };
  read: (name: string, signal: AbortSignal) => Promise<string>;
  isKeyword: (word: string) => boolean;
  /** Resolves with the id of what it saved. */
  save: (counts: Counts) => Promise<string>;
  notify: (id: string) => Promise<void>;
}

export interface Limits {
  maxReads: number;
  sliceMs: number;
  deadlineMs: number;
}

/** Adds the keywords of one line to `counts`. This is the work that keeps the thread busy. */
function countLine(line: string, counts: Counts, { isKeyword }: Services): void {
  for (const [word] of line.toLowerCase().matchAll(/[\p{L}\p{M}]+/gu)) {
    if (isKeyword(word)) counts.set(word, (counts.get(word) ?? 0) + 1);
  }
}

export async function summarize(
  names: readonly string[],
  services: Services,
  limits: Limits,
  signal: AbortSignal,
): Promise<string> {
  signal.throwIfAborted();
  // Three things can stop the job. All abort this one controller, which keeps the first reason.
  const stop = new AbortController();
  const onAbort = (): void => stop.abort(signal.reason);
  const onDeadline = (): void => stop.abort(new DOMException('Out of time', 'TimeoutError'));
  signal.addEventListener('abort', onAbort);
  const deadline = setTimeout(onDeadline, limits.deadlineMs);

  let counts: Counts;
  try {
    const texts = await readAll(names, services, limits, stop.signal);
    counts = await countAll(texts, services, limits, stop.signal);
  } catch (error) {
    // A read that was told to stop rejects with an error of its own, which is not the cause.
    stop.signal.throwIfAborted();
    stop.abort(error);
    throw error;
  } finally {
    clearTimeout(deadline);
    signal.removeEventListener('abort', onAbort);
  }

  // The last chance to stop: whatever is saved must also be announced.
  stop.signal.throwIfAborted();
  const id = await services.save(counts);
  await services.notify(id);
  return id;
}

async function readAll(
  names: readonly string[],
  { read }: Services,
  { maxReads }: Limits,
  signal: AbortSignal,
): Promise<string[]> {
  const texts: string[] = [];
  let nextIndex = 0;
  async function worker(): Promise<void> {
    while (nextIndex < names.length) {
      signal.throwIfAborted();
      texts.push(await read(names[nextIndex++], signal));
    }
  }
  await Promise.all(Array.from({ length: Math.min(maxReads, names.length) }, worker));
  return texts;
}

async function countAll(
  texts: readonly string[],
  services: Services,
  { sliceMs }: Limits,
  signal: AbortSignal,
): Promise<Counts> {
  signal.throwIfAborted();
  const counts: Counts = new Map();
  let sliceStart = services.clock.now();
  for (const text of texts) {
    for (const line of text.split('\n')) {
      if (services.clock.now() - sliceStart >= sliceMs) {
        await nextTurn();
        signal.throwIfAborted();
        sliceStart = services.clock.now();
      }
      countLine(line, counts, services);
    }
  }
  return counts;
}
