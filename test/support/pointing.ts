// Places in the answer for a failure to point at. They are known only in a spec's second run.
import { executionAsyncResource } from 'node:async_hooks';
import type { Link } from '../../tools/harness/trace/history';
import type { Recorder } from '../../tools/harness/trace/recorder';
import type { Where } from '../../tools/harness/trace/tracing';
import { attempt } from './attempt';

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

/** The last line of a place, such as the `throw` with which a call ended. */
export function lastLineOf(place: Where): Where | undefined {
  return lineAt('', attempt().tracing?.spotOf(place).lines.at(-1));
}

/** This moment, shown at that line, if there is one. */
export function lineAt(lead: string, line: number | undefined): Where | undefined {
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
