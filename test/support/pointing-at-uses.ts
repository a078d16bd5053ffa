// Places at which the answer uses something that it was given.
import type { Where } from '../../tools/harness/trace/tracing';
import type { FakeClock } from './clock';
import { here, hereAfter, introduced, isProbed } from './pointing';

export interface Readings {
  /** Each reading of the clock, oldest first. */
  all: Where[];
  /** The first call of `now` without its clock. */
  detached?: Where;
  /** The latest reading, after the condition that led to it. */
  guarded?: Where;
}

/** Notes where the answer reads this clock. */
export function readingsOf(clock: FakeClock): Readings {
  const readings: Readings = { all: [] };
  if (!isProbed()) return readings;
  const { now } = clock;
  Object.assign(clock, {
    now(this: unknown): number {
      const where = here();
      if (where) readings.all.push(where);
      readings.guarded = hereAfter('guard');
      if (this !== clock) readings.detached ??= where;
      return now.call(this);
    },
  });
  return readings;
}

/** Notes the line that first changes something of the caller's. */
export class Changes {
  where: Where | undefined;

  /** What to give the answer in place of `value`. */
  watch<T extends object>(value: T): T {
    if (!isProbed()) return value;
    const note = (): unknown => (this.where ??= introduced('Your code changed it here:', here()));
    return new Proxy(value, {
      defineProperty: (...args) => (note(), Reflect.defineProperty(...args)),
      deleteProperty: (...args) => (note(), Reflect.deleteProperty(...args)),
    });
  }
}
