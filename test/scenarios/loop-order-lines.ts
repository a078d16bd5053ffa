// A step is the spec's own function, so the line to show for it is the one that put it in a queue.
import { createHook, executionAsyncId } from 'node:async_hooks';
import { here, introduced, isProbed, type Where } from '../support';

/** `scenario` gets a function to call inside a step, which says how that step came to run. */
export async function withQueueingLines<T>(
  scenario: (whereQueued: (label: string) => Where | undefined) => Promise<T>,
): Promise<T> {
  const queuedAt = new Map<number, Where | undefined>();
  const hook = createHook({ init: (id) => void queuedAt.set(id, here()) });
  if (isProbed()) hook.enable();
  try {
    return await scenario((label) =>
      introduced(`Your code queued ${label} here:`, queuedAt.get(executionAsyncId())),
    );
  } finally {
    hook.disable();
  }
}
