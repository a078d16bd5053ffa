// What scenarios note for a trace, and for the lines that a failure shows.
import { type FakeClock, here, isProbed, type Where } from '../support';
import { attempt } from '../support/attempt';

/** An event for the trace, too small to have a row on the timeline. */
export function tell(words: () => string): void {
  attempt().onEvent?.(words());
}

/** The first line of each place that is known, under one sentence. The last is the moment meant. */
export function together(lead: string, ...places: (Where | undefined)[]): Where | undefined {
  const known = places.filter((place) => typeof place === 'object') as { lines: number[] }[];
  const lines = [...new Set(known.flatMap(({ lines }) => lines.slice(0, 1)))];
  return lines.length > 0 ? { ...known.at(-1), lead, lines } : undefined;
}

/** The statement that the answer runs next, such as the one that takes up a value just given. */
export function nextStatement(lead: string): Where | undefined {
  return inNextRun(lead, 0);
}

/** The last statement that the answer runs from now until it waits again, such as a hand-over. */
export function endOfNextRun(lead: string): Where | undefined {
  return inNextRun(lead, -1);
}

/** Those steps are still to come, so the line is looked up only when it is shown. */
function inNextRun(lead: string, position: number): Where | undefined {
  const recorder = attempt().tracing?.recorder;
  if (!recorder?.isOn) return undefined;
  const step = recorder.count;
  return {
    lead,
    step,
    get lines(): number[] {
      const lines: number[] = [];
      for (const { kind, line, call = 0 } of recorder.steps.slice(
        Math.max(0, step - recorder.dropped),
      )) {
        if (kind === 'statement' && line) lines.push(line);
        const isNewRun = kind === 'call' && recorder.calls[call].parent === undefined;
        if (lines.length > 0 && (isNewRun || /pause|resume|event/.test(kind))) break;
      }
      return lines.slice(position).slice(0, 1);
    },
  };
}

export interface Readings {
  /** Each reading of the clock, oldest first. */
  all: Where[];
  /** The first call of `now` without its clock. */
  detached?: Where;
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
      if (this !== clock) readings.detached ??= where;
      return now.call(this);
    },
  });
  return readings;
}
