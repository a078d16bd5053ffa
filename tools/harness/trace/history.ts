// Remembers what led to each line of a run: who called it, what let it through, what it used.
import type { Site } from './probes';
import type { Frame, Listener } from './recorder';
import type { Act } from './syntax';
import type { Step } from './trace';

/**
 * A way from one line to an earlier one. A `change` or a `check` is the last of any call's. The
 * others are the line's own: the condition or loop around it, the line that called its function,
 * and the last write to a variable that the line, its condition or one of its arguments uses.
 */
export type Link =
  Act | 'guard' | 'loop' | 'caller' | 'value' | 'guarded value' | `argument ${number}`;

/** A line, in one call. */
export interface Place {
  frame: Frame;
  site: Site;
}

/** For each variable, the line that wrote to it last. The latest write comes last. */
type Writes = Map<string, number>;

export class History implements Listener {
  readonly #writes: Writes = new Map();
  readonly #ownWrites = new WeakMap<Frame, Writes>();
  /** The last two lines of each kind, newest first. The newest may be the one that is running. */
  readonly #acts: Record<Act, number[]> = { change: [], check: [] };
  readonly #callers = new WeakMap<Frame, Place>();
  /** The variables behind what a line's calls returned, such as `ticket` for `isLatest()`. */
  readonly #borrowed = new Map<number, string[]>();
  readonly #visits = new Map<number, Place>();

  constructor(
    private readonly sites: readonly Site[],
    private readonly stack: () => readonly Frame[],
  ) {}

  onProbe(kind: Step['kind'], frame: Frame): void {
    const { site, start } = frame;
    if (start.name === 'top level') return;
    const outer = kind === 'call' && this.stack().at(-2);
    if (outer) this.#callers.set(frame, { frame: outer, site: outer.site });
    const caller = kind === 'return' && this.#callers.get(frame);
    if (caller) this.#borrowed.set(caller.site.line, site.reads ?? []);
    if (kind === 'statement') this.#visits.set(site.line, { frame, site });
    if (kind === 'statement' && site.act) {
      const before = this.#acts[site.act].filter((line) => line !== site.line);
      this.#acts[site.act] = [site.line, ...before.slice(0, 1)];
    }
    for (const name of site.writes ?? []) {
      if (!this.#ownWrites.has(frame)) this.#ownWrites.set(frame, new Map());
      for (const writes of [this.#writes, this.#ownWrites.get(frame)]) {
        writes?.delete(name);
        writes?.set(name, site.line);
      }
    }
  }

  /** The line that `link` leads to. */
  follow(link: Link, { frame, site }: Place): number | undefined {
    const caller = this.#callers.get(frame);
    const writerOf = (names: readonly string[]): number | undefined =>
      lastOf(this.#ownWrites.get(frame), names, site.line) ??
      lastOf(this.#writes, names, site.line);
    switch (link) {
      case 'change':
      case 'check':
        return this.#acts[link].find((line) => line !== site.line);
      case 'guard':
      case 'loop':
        return site[link] ?? (caller && this.follow(link, caller));
      case 'caller':
        return caller?.site.line === site.line ? this.follow(link, caller) : caller?.site.line;
      case 'value':
        return writerOf(this.#usedAt(site.line));
      case 'guarded value':
        return writerOf(this.#usedAt(site.guard, 'check'));
      default:
        return writerOf(site.arguments?.[Number(link.split(' ')[1]) - 1] ?? []);
    }
  }

  /** The last line that wrote to one of these variables. */
  writerOf(names: readonly string[]): number | undefined {
    return lastOf(this.#writes, names);
  }

  /** The last time that a statement on this line ran. */
  visitOf(line: number): Place | undefined {
    return this.#visits.get(line);
  }

  /** With `act`, other statements on that line are left out, such as the body of an `if`. */
  #usedAt(line: number | undefined, act?: Act): string[] {
    const own = this.sites
      .filter((site) => site.line === line && (!act || site.act === act))
      .flatMap(({ uses = [] }) => uses);
    return [...own, ...(this.#borrowed.get(line ?? 0) ?? [])];
  }
}

function lastOf(
  writes: Writes | undefined,
  names: readonly string[],
  butLine?: number,
): number | undefined {
  return [...(writes ?? [])].findLast(
    ([name, line]) => names.includes(name) && line !== butLine,
  )?.[1];
}
