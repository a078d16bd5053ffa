// Places to point at, for failures that show some time after the line that caused them.
import { executionAsyncResource } from 'node:async_hooks';
import type { Where } from '../support';
import { attempt, here } from '../support/attempt';

type Recorder = NonNullable<ReturnType<typeof attempt>['tracing']>['recorder'];

/** The lines of these places, under a sentence that says what they have to do with the failure. */
export function introduced(lead: string, ...places: (Where | undefined)[]): Where | undefined {
  const { tracing } = attempt();
  const spots = places.flatMap((place) => (place && tracing?.spotOf(place)) ?? []);
  if (spots.length === 0) return undefined;
  const lines = [...new Set(spots.flatMap(({ lines }) => lines))].slice(0, 2);
  return { step: Math.max(...spots.map(({ step }) => step)), lead, lines };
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
export function pendingTimer(): Where | undefined {
  const [timer] = attempt().timers.pending.values();
  return timer?.origin;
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
  const [spot, { tracing }] = [here(), attempt()];
  const line = spot && tracing && pick(tracing.recorder);
  return line ? { ...(spot as object), lead, lines: [line] } : spot;
}
