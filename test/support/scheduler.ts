// Puts events inside one turn of the event loop, a few microtasks apart. With a timer each, every
// microtask would drain between two things that end "together", and no race could show.
import { seededRandom } from '../../tools/harness/seeded';
import { attempt } from './attempt';
import { allLists, range } from './cases';
import { afterMicrotasks } from './time';

/** So many microtasks into the turn that comes `ms` from now. With 0 ms, that is this turn. */
export interface Moment {
  ms: number;
  microtasks: number;
}

/** Something under way, and the moment at which it ends. */
export interface Thing extends Moment {
  isFailing: boolean;
}

export interface Schedule {
  things: Thing[];
  /** When a newcomer or an abort lands, if the spec asked for one. */
  event: Moment;
  /** Picks what else the case needs, such as a limit. The small cases take the first choice. */
  choose: <T>(choices: readonly T[]) => T;
}

interface Shape {
  /** The fewest and the most things in a schedule. */
  things: [number, number];
  hasEvent?: boolean;
  /** How many larger schedules follow the small ones. */
  seeded?: number;
}

const turnsByAttempt = new WeakMap<object, Map<number, (() => void)[]>>();

/** Calls back at that moment. All that is due at one time wakes from one timer. */
export function atMoment({ ms, microtasks }: Moment, callback: () => void): void {
  const wake = (): void => afterMicrotasks(microtasks, callback);
  if (ms === 0) return wake();

  const turns = turnsByAttempt.get(attempt()) ?? new Map<number, (() => void)[]>();
  turnsByAttempt.set(attempt(), turns);
  const due = performance.now() + ms;
  const sleepers = turns.get(due) ?? [];
  if (sleepers.push(wake) > 1) return;
  turns.set(due, sleepers);
  setTimeout(() => {
    turns.delete(due);
    for (const sleeper of sleepers) sleeper();
  }, ms);
}

/** Every small schedule, then seeded larger ones. It is the same list on every run. */
export function* schedules({ things, hasEvent = false, seeded = 30 }: Shape): Generator<Schedule> {
  const small = [...smallSchedules(things, hasEvent)];
  yield* small;
  const larger = (small.length + seeded) * attempt().depth - small.length;
  for (const seed of range(larger)) yield seededSchedule(things, seed);
}

const together = (microtasks: number): Moment => ({ ms: 10, microtasks });

/** One thing or two, in either order and with any ending, and the event at each point near them. */
function* smallSchedules([fewest, most]: Shape['things'], hasEvent: boolean): Generator<Schedule> {
  const gaps = hasEvent ? [0, 1, -1] : [0, 1, -1, 2, -2, 3, -3];
  const pairs = gaps.map((gap) => [Math.max(0, -gap), Math.max(0, gap)]);
  const offsets = [...(fewest <= 1 ? [[0]] : []), ...(fewest <= 2 && most >= 2 ? pairs : [])];
  for (const ends of offsets) {
    for (const endings of allLists([false, true], ends.length)) {
      const points = !hasEvent ? [0] : ends.length === 1 ? range(10) : range(6);
      for (const point of points) {
        // The things end one microtask in, so that the event can also come before them all.
        const things = ends.map((end, at) => ({ ...together(end + 1), isFailing: endings[at] }));
        yield { things, event: together(point), choose: (choices) => choices[0] };
      }
    }
  }
}

function seededSchedule([fewest, most]: Shape['things'], seed: number): Schedule {
  const random = seededRandom(seed);
  const below = (bound: number): number => Math.floor(random() * bound);
  const choose = <T>(choices: readonly T[]): T => choices[below(choices.length)];
  const moment = (microtasks: number): Moment => ({ ms: choose([10, 10, 0, 0, 20]), microtasks });
  const things = range(fewest + below(most - fewest + 1)).map(() => ({
    ...moment(below(6)),
    isFailing: below(4) === 0,
  }));
  return { things, event: moment(below(12)), choose };
}
