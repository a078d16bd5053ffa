// Turns a moment of a traced run into the lines that a teacher would point at.
import { viewLimits } from '../limits';
import type { Site } from './probes';
import type { Frame, Listener, Recorder } from './recorder';
import type { Slip } from './slips';
import type { Act } from './syntax';
import type { Step } from './trace';

export interface Spot {
  /** The number of its step. */
  step: number;
  /** A sentence that introduces the lines. */
  lead: string;
  lines: number[];
  slip?: Slip;
}

export class Pointer implements Listener {
  /** The line that made each promise. */
  readonly #makers = new WeakMap<object, Spot>();
  /** The last statement that wrote to each variable, oldest first. */
  readonly #writers = new Map<string, Site>();
  /** The last two lines of each kind, newest first. The newest may be the one that is running. */
  readonly #acts: Record<Act, Site[]> = { change: [], check: [] };
  #first: Site | undefined;
  #last: Site | undefined;
  #resultReads: string[] = [];
  #lastCatch: Site | undefined;
  #lastAwait: Site | undefined;

  constructor(
    private readonly sites: readonly Site[],
    private readonly recorder: () => Recorder,
    private readonly unit: () => string | undefined,
  ) {}

  onProbe(kind: Step['kind'], { site, start }: Frame): void {
    if (start.name === 'top level') return;
    if (kind === 'statement') this.#first ??= site;
    if (site.role === 'catch') this.#lastCatch = site;
    if (kind === 'pause' && site.role !== 'yield') this.#lastAwait = site;
    if (kind === 'statement' && site.act) {
      const before = this.#acts[site.act].find(({ line }) => line !== site.line);
      this.#acts[site.act] = before ? [site, before] : [site];
    }
    this.#last = site;
    // What a plain callback returns is seldom the result of anything.
    this.#resultReads = (start.role === 'async function' && site.reads) || [];
    for (const name of site.writes ?? []) {
      this.#writers.delete(name);
      this.#writers.set(name, site);
    }
  }

  onPromise(promise: object, { site }: Frame): void {
    this.#makers.set(promise, this.#spot('That promise was made here:', [site]));
  }

  makerOf(promise: object): Spot | undefined {
    return this.#makers.get(promise);
  }

  /** The line that is running or, if none is, the awaits at which calls are paused. */
  here(): Spot {
    const { stack, paused, clock } = this.recorder();
    const when = this.unit() === 'ms' ? `At ${Math.round(clock() * 100) / 100} ms your` : 'Your';
    const running = stack.at(-1);
    if (running) return this.#spot(`${when} code was running this line:`, [running.site]);
    const awaits = [...paused].filter(({ site }) => site.role !== 'yield').map(({ site }) => site);
    return awaits.length > 0
      ? this.#spot(`${when} code was paused here:`, awaits.reverse())
      : this.#spot('Your code had last run here:', [this.#last]);
  }

  /** The line that is running, after the last other one that made a change, or a check. */
  hereAfter(act: Act): Spot {
    const running = this.recorder().stack.at(-1)?.site;
    const earlier = this.#acts[act].find(({ line }) => line !== running?.line);
    return running && earlier
      ? this.#spot(
          `These lines ran in turn: the last ${act}, and then the call that broke the rule:`,
          [earlier, running],
        )
      : this.here();
  }

  /** For a call that has just settled: where its value was made, or else where it ended. */
  settling(): Spot {
    const last = this.#last;
    if (this.#lastCatch) {
      return this.#spot('Your code caught an error, and ended, here:', [this.#lastCatch, last]);
    }
    const [, writer] =
      [...this.#writers].findLast(([name]) => this.#resultReads.includes(name)) ?? [];
    return writer
      ? this.#spot('The result was made, and returned, here:', [writer, last])
      : this.#spot('The call ended here:', [last]);
  }

  lastAwait(): Spot | undefined {
    return this.#lastAwait && this.#spot('Your code had last awaited here:', [this.#lastAwait]);
  }

  beginning(): Spot {
    return { ...this.#spot('The call begins here:', [this.#first]), step: 0 };
  }

  /** The top-level variables that the calls have changed. */
  sharedState(): Spot | undefined {
    const shared = this.sites.filter(
      ({ role, writes = [] }) =>
        role === 'top level' && writes.some((name) => this.#writers.has(name)),
    );
    return shared.length > 0 ? this.#spot('Every call shares this:', shared) : undefined;
  }

  declarationOf(name: string): Spot {
    const site = this.sites.find(
      ({ role, writes }) => role === 'top level' && writes?.includes(name),
    );
    return this.#spot('', [site]);
  }

  #spot(lead: string, sites: readonly (Site | undefined)[]): Spot {
    const lines = [...new Set(sites.flatMap((site) => site?.line ?? []))].slice(
      0,
      viewLimits.quotedLines,
    );
    return { step: Math.max(0, this.recorder().count - 1), lead, lines };
  }
}
