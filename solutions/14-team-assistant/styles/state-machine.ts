// A state machine in a class, with a controller for each read. It counts the lines last to first.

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

class Job {
  private phase: 'working' | 'saving' | 'stopped' = 'working';
  private reads = new Set<AbortController>();
  private texts: string[] = [];
  private counts: Counts = new Map();
  private timer?: ReturnType<typeof setTimeout>;
  private immediate?: ReturnType<typeof setImmediate>;
  private todo: string[];
  constructor(
    names: readonly string[],
    private services: Services,
    private limits: Limits,
    private signal: AbortSignal,
    private resolve: (id: string) => void,
    private reject: (reason: unknown) => void,
  ) {
    this.todo = [...names];
  }
  handleEvent(): void {
    this.stop(this.signal.reason);
  }
  start(): void {
    if (this.signal.aborted) return this.reject(this.signal.reason);
    this.signal.addEventListener('abort', this);
    this.timer = setTimeout(
      () => this.stop(Object.assign(new Error('Out of time'), { name: 'TimeoutError' })),
      this.limits.deadlineMs,
    );
    this.fill();
  }
  private leave(phase: 'saving' | 'stopped'): boolean {
    if (this.phase !== 'working') return false;
    this.phase = phase;
    clearTimeout(this.timer);
    if (this.immediate) clearImmediate(this.immediate);
    this.signal.removeEventListener('abort', this);
    return true;
  }
  private stop(reason: unknown): void {
    if (!this.leave('stopped')) return;
    this.reject(reason);
    for (const read of this.reads) read.abort(reason);
  }
  private fill(): void {
    while (
      this.phase === 'working' &&
      this.todo.length > 0 &&
      this.reads.size < this.limits.maxReads
    ) {
      const read = new AbortController();
      this.reads.add(read);
      try {
        this.services.read(this.todo.shift()!, read.signal).then(
          (text) => {
            this.reads.delete(read);
            this.texts.push(text);
            this.fill();
          },
          (error) => this.stop(error),
        );
      } catch (error) {
        this.stop(error);
      }
    }
    if (this.phase === 'working' && this.reads.size === 0) {
      this.count(this.texts.flatMap((t) => t.split('\n')));
    }
  }
  private count(lines: string[]): void {
    try {
      const start = this.services.clock.now();
      while (this.phase === 'working' && lines.length > 0) {
        if (this.services.clock.now() - start > this.limits.sliceMs) {
          this.immediate = setImmediate(() => this.count(lines));
          return;
        }
        countLine(lines.pop()!, this.counts, this.services);
      }
    } catch (error) {
      this.stop(error);
    }
    if (!this.leave('saving')) return;
    new Promise<string>((go) => go(this.services.save(this.counts)))
      .then((id) => this.services.notify(id).then(() => id))
      .then(this.resolve, this.reject);
  }
}
export function summarize(
  names: readonly string[],
  services: Services,
  limits: Limits,
  signal: AbortSignal,
): Promise<string> {
  return new Promise((resolve, reject) =>
    new Job(names, services, limits, signal, resolve, reject).start(),
  );
}
