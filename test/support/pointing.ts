// Places in the answer for a failure to point at. They are known only in a spec's second run.
import { executionAsyncResource } from 'node:async_hooks';
import type { Link } from '../../tools/harness/trace/history';
import type { Recorder } from '../../tools/harness/trace/recorder';
import type { Where } from '../../tools/harness/trace/tracing';
import { attempt } from './attempt';
import type { FakeClock } from './clock';

/**
 * This moment, for a rule to point at later: the learner's line that is running or, if none is, the
 * awaits at which their calls are paused. It is undefined until a failed spec is run again.
 */
export function here(): Where | undefined {
  return attempt().tracing?.here();
}

/** Like `here`, but the await that the learner's code reached last, whether or not it is over. */
export function lastAwait(): Where | undefined {
  return attempt().tracing?.lastAwait();
}

/** Like `here`, with the line that led there, by the first of these links that finds one. */
export function hereAfter(...links: Link[]): Where | undefined {
  return attempt().tracing?.hereAfter(links);
}

/** The last line that names this variable or method, or holds this string, whether or not it ran. */
export function mentionOf(name: string, lead: string = ''): Where | undefined {
  return lineAt(lead, attempt().tracing?.mentionsOf(name).at(-1));
}

/** The last line of a place, such as the `throw` with which a call ended. */
export function lastLineOf(place: Where): Where | undefined {
  return lineAt('', attempt().tracing?.spotOf(place).lines.at(-1));
}

/** Of the lines that name one of these, the one that ran last. */
export function lastRunOf(names: string[], lead: string = ''): Where | undefined {
  return lineAt(
    lead,
    lastToRun(names.flatMap((name) => attempt().tracing?.mentionsOf(name) ?? [])),
  );
}

/**
 * The last check for a stop: a look at a signal, or an `if` that guards a throw. With it comes the
 * line that called its function, unless that was a mere helper, whose caller is then the check.
 */
export function lastCheck(): { check?: Where; caller?: Where } {
  const { tracing } = attempt();
  if (!tracing) return {};
  const looks = ['throwIfAborted', 'aborted'].flatMap((name) => tracing.mentionsOf(name));
  const line = lastToRun([...looks, ...tracing.guardsOfThrows()]);
  const visit = line ? tracing.history.visitOf(line) : undefined;
  const caller = lineAt('', visit && tracing.history.follow('caller', visit));
  const isHelper =
    visit?.frame.start.role !== 'async function' &&
    !tracing.recorder.stack.some((frame) => frame === visit?.frame);
  return caller && isHelper ? { check: caller } : { check: lineAt('', line), caller };
}

function lastToRun(lines: number[]): number | undefined {
  return attempt().tracing?.recorder.steps.findLast(
    ({ kind, line = 0 }) => /statement|call/.test(kind) && lines.includes(line),
  )?.line;
}

/** Does something, such as an abort, and gives the first and last lines that the answer ran in it. */
export function linesRunBy(action: () => void, lead: string): Where | undefined {
  const recorder = attempt().tracing?.recorder;
  const before = recorder?.count ?? 0;
  action();
  const steps = recorder?.steps.slice(before - recorder.dropped) ?? [];
  const lines = [...new Set(steps.flatMap(({ line }) => line ?? []))];
  return recorder && introduced(lead, lineAt('', lines[0]), lineAt('', lines.at(-1)));
}

/** The line on which a top-level list holds this string. */
export function entryOf(list: string, entry: string): Where | undefined {
  const { tracing } = attempt();
  const [start = 0] = tracing?.spotOf(`const ${list}`).lines ?? [];
  const line = tracing?.mentionsOf(entry).find((each) => each >= start);
  return lineAt('', line) ?? `const ${list}`;
}

/** The line that last gave this variable a value. */
export function lastWriteTo(name: string, lead: string = ''): Where | undefined {
  return lineAt(lead, attempt().tracing?.history.writerOf([name]));
}

function lineAt(lead: string, line: number | undefined): Where | undefined {
  const spot = here();
  return spot && line ? { ...(spot as object), lead, lines: [line], isChosen: true } : undefined;
}

/** Whether this is the second run of a spec, with probes in the answer. */
export function isProbed(): boolean {
  return attempt().tracing !== undefined;
}

/** Runs a getter of the answer's that only the spec wants, so that no failure points into it. */
export function unrecorded<T>(read: () => T): T {
  const recorder = attempt().tracing?.recorder;
  if (!recorder?.isOn) return read();
  recorder.isOn = false;
  try {
    return read();
  } finally {
    recorder.isOn = true;
  }
}

/** An event for the trace, too small to have a row on the timeline. */
export function tell(words: () => string): void {
  attempt().onEvent?.(words());
}

/**
 * A place or, of several, the first line of each, under a sentence that says what they have to do
 * with the failure. Places that are not known are left out.
 */
export function introduced(lead: string, ...places: (Where | undefined)[]): Where | undefined {
  const { tracing } = attempt();
  const spots = places.flatMap((place) => {
    const spot = place && tracing?.spotOf(place);
    const origin = attempt()
      .origin(place)
      .map(({ number }) => number);
    return spot ? { ...spot, lines: origin.length > 0 ? origin : spot.lines } : [];
  });
  const lines = spots.flatMap(({ lines }) => (spots.length > 1 ? lines.slice(0, 1) : lines));
  if (lines.length === 0) return undefined;
  return {
    step: Math.max(...spots.map(({ step }) => step)),
    lead,
    lines: [...new Set(lines)],
    isChosen: true,
  };
}

/** Inside a fake: the line that called it or, if a promise did, the `.then` that it was given to. */
export function callingLine(): Where | undefined {
  const now = here();
  const { tracing } = attempt();
  if (!now || !tracing || tracing.recorder.stack.length > 0) return now;
  const { lines } = tracing.spotOf(executionAsyncResource());
  return { ...tracing.spotOf(now), lead: 'Your code asked for that here:', lines };
}

/** The line that set the oldest of the answer's timers that are still to fire. */
export function pendingTimer(leastMs: number = 0): Where | undefined {
  return [...attempt().timers.pending.values()].find(({ delay }) => delay >= leastMs)?.origin;
}

/** Inside a fake that the stub's own code calls: the learner's line that called that code. */
export function outerLine(lead: string): Where | undefined {
  return shownAt(lead, ({ stack }) => stack.at(-2)?.site.line);
}

/** The await that the running code last came back from. */
export function lastResumed(): Where | undefined {
  return shownAt(
    'Your code had last resumed here:',
    ({ steps }) => steps.findLast(({ kind }) => kind === 'resume')?.line,
  );
}

/** This moment, shown at a line that is picked from the record. With none, it is `here()`. */
function shownAt(
  lead: string,
  pick: (recorder: Recorder) => number | undefined,
): Where | undefined {
  const { tracing } = attempt();
  return lineAt(lead, tracing && pick(tracing.recorder)) ?? here();
}

/** The statement that the answer runs next, such as the one that takes up a value just given. */
export function nextStatement(lead: string): Where | undefined {
  return inNextRun(lead, (lines) => lines[0]);
}

/** Like `nextStatement`, but the first one inside a `catch` block, not the `catch` itself. */
export function nextHandling(lead: string): Where | undefined {
  const { tracing } = attempt();
  return inNextRun(lead, (lines) => lines.find((line) => !tracing?.isCatch(line)) ?? lines[0]);
}

/** The last statement that the answer runs from now until it waits again, such as a hand-over. */
export function endOfNextRun(lead: string): Where | undefined {
  return inNextRun(lead, (lines) => lines[lines.length - 1]);
}

/** Those steps are still to come, so the line is looked up only when it is shown. */
function inNextRun(lead: string, pick: (lines: number[]) => number): Where | undefined {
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
      return lines.length > 0 ? [pick(lines)] : [];
    },
  };
}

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
