import type { Cursor, Database, Page } from 'katas/20-paged-stream/paged-stream';
import {
  here,
  hereAfter,
  lastAwait,
  observe,
  type Outcome,
  play,
  type Played,
  plural,
  sleep,
  Timeline,
  type Where,
} from '../support';
import { isFailing, nameOf, performOn, toWork, type Work } from './fake-work';

type StreamRows = (database: Database<unknown>, query: string) => AsyncIterable<unknown>;

export interface Plan {
  /** The reads. A bare number is a duration. By default page A has the rows A1 and A2. */
  pages: (number | (Work & { rows?: unknown[] }))[];
  /** When the loop starts. By default, at 0. */
  at?: number;
  /** How long the loop takes to write each row. By default, no time. */
  writing?: number | Work;
  /** The loop leaves after this many rows: with `break`, or by throwing `throws`. */
  leaves?: { after: number; throws?: Error };
  /** By default each takes 10 ms. */
  open?: Work;
  close?: Work;
}

/** A call that the answer made, or a row that it handed over. */
export interface Span {
  start: number;
  end: number;
  where?: Where;
  /** The same, with the `if` that led to it. */
  why?: Where;
}

export const query = 'all notes';

/** One export: the cursor that it is given, the loop that takes its rows, and what both saw. */
export class Export implements Cursor<unknown> {
  readonly pages: (Work & { rows: unknown[] })[];
  readonly rows: (Span & { value: unknown })[] = [];
  /** With each read, how many rows the loop had finished, and whether the cursor was closed. */
  readonly reads: (Span & { finished: number; isClosed: boolean; isOverlapping: boolean })[] = [];
  readonly closes: (Span & { isEarly: boolean })[] = [];
  opening?: Span;
  leftAt?: number;
  /** The answer's last await before the loop failed. */
  failedAfter?: Where;
  loop: Outcome<void> = { status: 'pending' };
  #finished = 0;
  #answered = 0;

  constructor(
    private readonly timeline: Timeline,
    readonly plan: Plan,
    private readonly prefix: string,
  ) {
    this.pages = plan.pages.map((page, index) => ({
      rows: [1, 2].map((number) => `${prefix}${nameOf(index)}${number}`),
      ...toWork(page),
    }));
  }

  /** The number of reads that it takes to reach the last page, or a failure. */
  get readsInAll(): number {
    return this.pages.findIndex(isFailing) + 1 || this.pages.length;
  }

  open(): Promise<Cursor<unknown>> {
    const { open = { ms: 10 } } = this.plan;
    this.opening = this.#span(open);
    return this.#perform('open', open, () => this);
  }

  read(): Promise<Page<unknown>> {
    const index = this.reads.length;
    const page = this.pages.at(index) ?? { ms: 10, rows: [], fails: new Error('no such page') };
    this.reads.push({
      ...this.#span(page),
      finished: this.#finished,
      isClosed: this.closes.length > 0,
      isOverlapping: this.#answered < index,
    });
    return this.#perform(`read ${nameOf(index)}`, page, () => {
      this.#answered++;
      return { rows: [...page.rows], isLast: index === this.pages.length - 1 };
    });
  }

  close(): Promise<void> {
    const { close = { ms: 10 } } = this.plan;
    const isEarly = this.leftAt === undefined && this.#answered < this.readsInAll;
    this.closes.push({ ...this.#span(close), isEarly });
    return this.#perform('close', close, () => {});
  }

  /** The caller's loop. */
  async write(stream: AsyncIterable<unknown>): Promise<void> {
    const { at, writing = 0, leaves } = this.plan;
    if (at) await sleep(at);
    for await (const value of stream) {
      this.rows.push({ ...this.#span(toWork(writing)), value, where: lastAwait() });
      await this.#perform('writing a row', toWork(writing), () => this.#finished++);
      if (this.rows.length !== leaves?.after) continue;

      this.leftAt = this.timeline.mark(
        `${this.prefix}the loop`,
        leaves.throws ? 'throws' : 'breaks',
      ).start;
      if (leaves.throws) throw leaves.throws;
      break;
    }
  }

  #span({ ms }: Work): Span {
    const start = this.timeline.now();
    return { start, end: start + ms, where: here(), why: hereAfter('check') };
  }

  #perform<T>(label: string, work: Work, finish: () => T): Promise<T> {
    return performOn(this.timeline, this.prefix + label, work, finish);
  }
}

export interface Run {
  jobs: Export[];
  /** What `open` was called with. */
  queries: string[];
  played: Played<unknown>;
}

/** Runs the exports side by side, with one database and one query. */
export async function runExports(streamRows: StreamRows, plans: readonly Plan[]): Promise<Run> {
  const isAlone = plans.length === 1;
  const timeline = new Timeline(
    isAlone ? `an export of ${plural(plans[0].pages.length, 'page')}` : `${plans.length} exports`,
  );
  const jobs = plans.map((plan, at) => new Export(timeline, plan, isAlone ? '' : `${at + 1}: `));
  const database = {
    queries: [] as string[],
    open(asked: string): Promise<Cursor<unknown>> {
      return jobs[(this.queries.push(asked) - 1) % jobs.length].open();
    },
  };

  const start = (each: Export): Promise<unknown> => {
    const writing = each.write(streamRows(database, query));
    each.loop = observe(() => writing, 'the loop');
    return writing.catch(() => (each.failedAfter = lastAwait()));
  };
  const played = await play(() => Promise.all(jobs.map(start)), {
    label: '',
    ifStuck: 'Does the loop hear of the last page, and of a failure? Can it leave at any row?',
  });
  return { jobs, queries: database.queries, played };
}
