// Lets a spec be written in plain Jest, and still say why it fails.
import { afterEach, expect, jest } from '@jest/globals';
import { traceLimits } from '../../tools/harness/limits';
import { Fault } from '../../tools/harness/referee/results';
import { show } from '../../tools/harness/text';
import type { Where } from '../../tools/harness/trace/tracing';
import { attempt } from './attempt';

/** A likely cause, alone or with the place to point at. */
export type Cause = string | [string, () => Where | undefined];

/** Gives the likely causes for the spec of this name: one for each of its `expect`s, in order. */
export function ifItFails(specName: string, ...likelyCauses: Cause[]): void {
  afterEach(async () => {
    const { currentTestName, assertionCalls } = expect.getState();
    if (!currentTestName?.endsWith(specName)) return;
    const current = attempt();
    const cause = likelyCauses[assertionCalls - 1];
    const [diagnosis, where] = Array.isArray(cause) ? cause : [cause];
    current.diagnosis = diagnosis;
    if (!current.badEnding) return;
    current.where ??= where?.();

    // A call that crashes rejects before a plain spec has come to await it.
    const reason = current.strayRejection?.reason;
    const lines = current.origin(reason);
    if (lines.length === 0) return nameEndlessWait();
    current.strayRejection = undefined;
    current.fail(new Fault(`Your code threw ${show(reason)}`, 'broken', lines));
  });
}

/**
 * A plain spec moves the clock only so far, so it cannot tell code that is late from code that waits
 * without end. The second run of a failed spec finds out, by running the answer's own timers on.
 */
async function nameEndlessWait(): Promise<void> {
  const current = attempt();
  const { tracing, timers } = current;
  if (!tracing || current.fault || !('clock' in setTimeout)) return;
  await new Promise<void>(current.nextTurn);
  const isOnItsOwn = (): boolean => jest.getTimerCount() === timers.pending.size;
  if (!tracing.pausedLine() || !isOnItsOwn()) return;

  current.where ??= tracing.spotOf(undefined);
  for (let left = traceLimits.wakings; left > 0 && timers.pending.size > 0; left--) {
    await jest.advanceTimersToNextTimerAsync();
  }
  const line = tracing.pausedLine();
  const isPolling = timers.pending.size > 0;
  // The failure of a spec that has stalled says already that a promise never settles.
  if (!line || !isOnItsOwn() || (current.badEnding === 'stalled' && !isPolling)) return;
  const sentence = isPolling
    ? 'Your code keeps waking up and waiting again. Is it polling for something that never happens?'
    : 'Your code awaits a promise that never settles: no timer is left that could settle it.';
  tracing.noteEndlessWait({ sentence, line });
}
