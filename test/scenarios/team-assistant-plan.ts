import type { Limits } from 'katas/14-team-assistant/team-assistant';
import { type Moment as TurnMoment, plural } from '../support';
import { nameOf, type Work } from './fake-work';

/** What one service call does. A bare number is its duration. Without `microtasks`, even 0 ms takes a timer. */
export type ServicePlan = number | Omit<Work, 'gives'>;

/** A service call that has ended by the time that it returns its promise. */
export const atOnce = { ms: 0, microtasks: 0 };

/** A time, a microtask of a shared turn, the gap after a slice, or some microtasks after an event such as "read A ends". */
type Moment =
  | 'beforehand'
  | { at: number }
  | { inTurn: TurnMoment }
  | { afterSlice: number }
  | { after: string; microtasks: number };

export interface Plan extends Partial<Limits> {
  /** One for each document. They are named A, B, C and so on. */
  reads?: ServicePlan[];
  /** Other names for them. */
  names?: string[];
  /** For each document, how long each of its lines takes to count. A line is one word. */
  lines?: number[][];
  /** The documents in full, in place of `lines`. */
  texts?: string[];
  /** The reads ignore their signal. Otherwise they reject with an AbortError, like `readFile`. */
  isDeaf?: boolean;
  isKeyword?: (word: string) => boolean;
  save?: ServicePlan;
  /** What the save resolves with. */
  id?: string;
  notify?: ServicePlan;
  /** How long other work keeps the thread whenever the counting yields. */
  gapMs?: number;
  /** Counting always moves the injected clock. With this, it moves the fake timers too. */
  movesTimers?: boolean;
  abort?: Moment;
  reason?: unknown;
}

export interface Line {
  word: string;
  ms: number;
  /** The index of its document. */
  document: number;
}

export function limitsOf({ maxReads = 2, sliceMs = 10, deadlineMs = 1000 }: Plan): Limits {
  return { maxReads, sliceMs, deadlineMs };
}

export function namesOf({ names, reads, texts, lines }: Plan): string[] {
  return names ?? (reads ?? texts ?? lines ?? [10]).map((_, index) => nameOf(index));
}

/** Every line is a word of its own, so that `isKeyword` can tell which line is being counted. */
export function documentsOf(plan: Plan, names: string[] = namesOf(plan)): Line[][] {
  if (plan.texts) return [];
  return names.map((_, index) => {
    const costs = plan.lines?.[index] ?? [0];
    return costs.map((ms, line) => ({
      word: nameOf(index)
        .toLowerCase()
        .repeat(line + 1),
      ms,
      document: index,
    }));
  });
}

const microtaskCount = (count: number): string =>
  count === 0 ? 'straight' : plural(count, 'microtask');

export function titleOf(plan: Plan): string {
  const { abort, deadlineMs, isDeaf, lines } = plan;
  const { maxReads, sliceMs } = limitsOf(plan);
  const count = namesOf(plan).length;
  return [
    plural(count, 'document'),
    count > 1 && `maxReads ${maxReads}`,
    lines && `sliceMs ${sliceMs}`,
    deadlineMs && `deadlineMs ${deadlineMs}`,
    isDeaf && 'reads ignore their signal',
    abort === 'beforehand' && 'aborted before the call',
    typeof abort === 'object' &&
      'after' in abort &&
      `aborted ${microtaskCount(abort.microtasks)} after ${abort.after}`,
  ]
    .filter(Boolean)
    .join(', ');
}
