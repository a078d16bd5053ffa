// Turns a moment of a traced run into the lines that a teacher would point at.
import { viewLimits } from '../limits';
import { round } from '../views/timeline-drawing';
import { History, type Link, type Place } from './history';
import type { Probed, Site } from './probes';
import type { Frame, Listener, Recorder } from './recorder';
import type { Slip } from './slips';
import type { Step } from './trace';

export interface Spot {
  /** The number of its step. */
  step: number;
  /** A sentence that introduces the lines. */
  lead: string;
  lines: number[];
  /** A spec put it together, so it stands even where an error has a line of its own. */
  isChosen?: boolean;
  slip?: Slip;
}

function leadOf(link: Link): string {
  const leads: Partial<Record<Link, string>> = {
    change: 'These lines ran in turn: the last change, and then the call that broke the rule:',
    check: 'These lines ran in turn: the last check, and then the call that broke the rule:',
    guard: 'This condition let the line below run:',
    loop: 'This loop ran the line below:',
    caller: 'This line led to the one below:',
    'guarded value': 'The line below ran on the strength of what was set here:',
  };
  return leads[link] ?? 'The line below used what was set here:';
}

export class Pointer implements Listener {
  readonly history: History;
  /** The line that made each promise. */
  readonly #makers = new WeakMap<object, Spot>();
  #first: Site | undefined;
  #last: Site | undefined;
  #resultReads: string[] = [];
  #lastCatch: Place | undefined;
  #lastAwait: Site | undefined;
  /** The last call of `resolve` or `reject`, if no call has resumed since. */
  #lastSettle: Place | undefined;
  /** The last condition over such a call, if it kept that call from running. */
  #heldBack: number | undefined;
  readonly #settleGuards: Set<number | undefined>;

  constructor(
    private readonly probed: Probed,
    private readonly recorder: () => Recorder,
    private readonly unit: () => string | undefined,
  ) {
    this.history = new History(probed.sites, () => recorder().stack);
    const settles = probed.sites.filter(({ role }) => role === 'settle');
    this.#settleGuards = new Set(settles.map(({ guard }) => guard));
  }

  onProbe(kind: Step['kind'], frame: Frame): void {
    const { site, start } = frame;
    if (start.name === 'top level') return;
    if (kind === 'statement') this.#first ??= site;
    if (site.role === 'catch') this.#lastCatch = { frame, site };
    if (kind === 'pause' && site.role !== 'yield') this.#lastAwait = site;
    if (kind === 'resume') this.#lastSettle = undefined;
    if (kind === 'statement' && site.role === 'settle') {
      // A bare `resolve()` only wakes something.
      if ((site.uses?.length ?? 0) > 1) this.#lastSettle = { frame, site };
      this.#heldBack = undefined;
    } else if (kind === 'statement' && site.act === 'check' && this.#settleGuards.has(site.line)) {
      this.#heldBack = site.line;
    }
    this.#last = site;
    // What a plain callback returns is seldom the result of anything.
    this.#resultReads = (start.role === 'async function' && site.reads) || [];
  }

  onPromise(promise: object, { site }: Frame): void {
    this.#makers.set(promise, this.#spot('That promise was made here:', [site.line]));
  }

  makerOf(promise: object): Spot | undefined {
    return this.#makers.get(promise);
  }

  /** The line that is running or, if none is, the awaits at which calls are paused. */
  here(): Spot {
    const { stack, paused, clock } = this.recorder();
    const when = this.unit() === 'ms' ? `At ${round(clock())} ms your` : 'Your';
    const running = stack.at(-1);
    if (running) return this.#spot(`${when} code was running this line:`, [running.site.line]);
    const awaits = [...paused].flatMap(({ site }) => (site.role === 'yield' ? [] : site.line));
    return awaits.length > 0
      ? this.#spot(`${when} code was paused here:`, awaits.reverse())
      : this.#spot('Your code had last run here:', [this.#last?.line]);
  }

  /** For a call that will never settle. */
  stuck(): Spot {
    const here = this.here();
    if (!this.#heldBack) return here;
    const lead =
      'This condition kept a promise from settling, and your code stopped at the line below:';
    return here.lines[0] === this.#heldBack
      ? this.#spot('This condition kept a promise from settling:', [this.#heldBack])
      : this.#spot(lead, [this.#heldBack, here.lines[0]]);
  }

  /** The line that is running, after the one that the first of these links to lead anywhere does. */
  hereAfter(links: readonly Link[]): Spot {
    const frame = this.recorder().stack.at(-1);
    return (frame && this.#after(links, frame, frame.site)) ?? this.here();
  }

  /** For a line that made an error: what let it throw on purpose, or else the value that it used. */
  behindError(line: number): Spot | undefined {
    const { frame, site } = this.history.visitOf(line) ?? {};
    return frame && site && this.#after([site.role === 'throw' ? 'guard' : 'value'], frame, site);
  }

  /** For a call that has just settled: where its value was made, or else where it ended. */
  settling(): Spot {
    const last = this.#last?.line;
    if (this.#lastSettle) {
      const { frame, site } = this.#lastSettle;
      return (
        this.#after(['guard', 'value'], frame, site) ??
        this.#spot('Your code last settled a promise here:', [site.line])
      );
    }
    if (this.#lastCatch) {
      const { frame, site } = this.#lastCatch;
      // Other calls may run between a throw from the catch and the settling.
      const isOutermost = this.recorder().calls[frame.index].parent === undefined;
      const end = isOutermost && frame.exit.role === 'throw' ? frame.exit.line : last;
      return this.#spot('Your code caught an error, and ended, here:', [site.line, end]);
    }
    const writer = this.history.writerOf(this.#resultReads);
    return writer
      ? this.#spot('The result was made, and returned, here:', [writer, last])
      : this.#spot('The call ended here:', [last]);
  }

  lastAwait(): Spot | undefined {
    const line = this.#lastAwait?.line;
    return line ? this.#spot('Your code had last awaited here:', [line]) : undefined;
  }

  beginning(): Spot {
    return { ...this.#spot('The call begins here:', [this.#first?.line]), step: 0 };
  }

  /** The top-level variables that the calls have changed. */
  sharedState(): Spot | undefined {
    const shared = this.probed.sites.filter(
      ({ role, writes = [] }) => role === 'top level' && this.history.writerOf(writes),
    );
    if (shared.length === 1) {
      const [{ line, writes = [] }] = shared;
      const lead = 'Every call shares this, and the line below changed it last:';
      return this.#spot(lead, [line, this.history.writerOf(writes)]);
    }
    const lines = shared.map(({ line }) => line);
    return lines.length > 0 ? this.#spot('Every call shares these:', lines) : undefined;
  }

  declarationOf(name: string): Spot {
    const site = this.probed.sites.find(
      ({ role, writes }) => role === 'top level' && writes?.includes(name),
    );
    return this.#spot('', [site?.line]);
  }

  #after(links: readonly Link[], frame: Frame, site: Site): Spot | undefined {
    for (const link of links) {
      const line = this.history.follow(link, { frame, site });
      if (line && line !== site.line) return this.#spot(leadOf(link), [line, site.line]);
    }
    return undefined;
  }

  #spot(lead: string, lines: readonly (number | undefined)[]): Spot {
    const known = [...new Set(lines.flatMap((line) => line ?? []))];
    const step = Math.max(0, this.recorder().count - 1);
    return { step, lead, lines: known.slice(0, viewLimits.quotedLines) };
  }
}
