// Ways for a scenario to say which of the learner's lines a failure is about.
import type { Spot } from '../../tools/harness/trace/pointer';
import { here, isProbed, type Where } from '../support';

/** The lines of these moments, each kept from `here()`, under a sentence of the scenario's own. */
export function pointAt(lead: string, ...moments: (Where | undefined)[]): Where | undefined {
  const spots = moments.filter(Boolean) as Spot[];
  if (spots.length === 0) return undefined;
  const lines = [...new Set(spots.flatMap((spot) => spot.lines.slice(0, 1)))];
  return { lead, lines, step: Math.max(...spots.map(({ step }) => step)) } satisfies Spot;
}

/** Notes the line that first changes something of the caller's. */
export class Changes {
  where: Where | undefined;

  /** What to give the answer in place of `value`. */
  watch<T extends object>(value: T): T {
    if (!isProbed()) return value;
    const note = (): unknown => (this.where ??= pointAt('Your code changed it here:', here()));
    return new Proxy(value, {
      defineProperty: (...args) => (note(), Reflect.defineProperty(...args)),
      deleteProperty: (...args) => (note(), Reflect.deleteProperty(...args)),
    });
  }
}
