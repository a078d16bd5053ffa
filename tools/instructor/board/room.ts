// What the board knows of the learners. It is kept in memory only.
import { course } from '../../harness/course/course';
import type { Kata } from '../../harness/course/kata';
import { stepOf } from '../../harness/course/steps';
import { boardLimits, nameLimits } from '../../harness/limits';
import type { Report } from '../../learner/watch/board-client';

export interface Learner {
  name: string;
  kata: Kata;
  step: number;
  passed: number;
  total: number;
  /** Only ever the name of one of our own specs, so nobody can write on the projector. */
  failing?: string;
  green: Set<Kata>;
  askedAt?: number;
  /** When they last passed more of a kata's specs than ever before, or else when they joined. */
  progressAt: number;
  heardAt: number;
  mostPassed: Map<Kata, number>;
  rate: Rate;
}

/** Counts what happens within each second. */
class Rate {
  #second = 0;
  #count = 0;

  constructor(private readonly limit: number) {}

  allows(now: number): boolean {
    const second = Math.floor(now / 1000);
    if (second !== this.#second) [this.#second, this.#count] = [second, 0];
    return ++this.#count <= this.limit;
  }
}

function isReport(value: unknown): value is Report {
  const { id, name, kata, passed, total, failing, green, needsHelp } = { ...(value as Report) };
  return (
    [id, name, kata].every((text) => typeof text === 'string' && text !== '') &&
    name.length <= nameLimits.characters &&
    [passed, total].every((count) => Number.isSafeInteger(count) && count >= 0) &&
    (failing === undefined || typeof failing === 'string') &&
    Array.isArray(green) &&
    typeof needsHelp === 'boolean'
  );
}

export class Room {
  readonly #learners = new Map<string, Learner>();
  readonly #rate = new Rate(boardLimits.allReportsPerSecond);

  constructor(
    readonly specNames: ReadonlyMap<Kata, readonly string[]>,
    readonly now: () => number = Date.now,
  ) {}

  get present(): Learner[] {
    return [...this.#learners.values()].filter((learner) => !this.#hasLeft(learner));
  }

  hear(report: unknown): 'taken' | 'malformed' | 'too many' {
    if (!isReport(report)) return 'malformed';
    const kata = course().find(report.kata);
    if (!kata) return 'malformed';
    const now = this.now();
    const last = this.#learners.get(report.id);
    const rate = last?.rate ?? new Rate(boardLimits.reportsPerSecond);
    // The learner's own rate is checked first, so that one flood cannot use up the room's.
    if (!rate.allows(now) || !this.#rate.allows(now)) return 'too many';
    if (!last && !this.#makeRoom()) return 'too many';

    const { name, passed, total, failing } = report;
    const mostPassed = last?.mostPassed ?? new Map<Kata, number>();
    const isProgress = passed > (mostPassed.get(kata) ?? 0);
    if (isProgress) mostPassed.set(kata, passed);
    this.#learners.set(report.id, {
      ...{ name, kata, passed, total, mostPassed, rate },
      step: failing === undefined ? 1 : stepOf(kata, failing),
      failing: this.specNames.get(kata)?.find((spec) => spec === failing),
      green: new Set(course().katas.filter(({ id }) => report.green.includes(id))),
      askedAt: report.needsHelp ? (last?.askedAt ?? now) : undefined,
      progressAt: last && !isProgress ? last.progressAt : now,
      heardAt: now,
    });
    return 'taken';
  }

  #hasLeft({ heardAt }: Learner): boolean {
    return this.now() - heardAt > boardLimits.silentSeconds * 1000;
  }

  /** Those who have left are kept while there is room, since a closed laptop may open again. */
  #makeRoom(): boolean {
    if (this.#learners.size < boardLimits.learners) return true;
    const gone = [...this.#learners].find(([, learner]) => this.#hasLeft(learner));
    return gone !== undefined && this.#learners.delete(gone[0]);
  }
}
