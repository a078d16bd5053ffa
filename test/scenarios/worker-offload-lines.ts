// The lines that kata 13's failures point at. Every call waits at one await, so that says little.
import { EventEmitter } from 'node:events';
import { introduced, isProbed, linesRunBy, mentionOf, type Where, workerClass } from '../support';

/** The line that listened for this event of a worker or, if none did, for the last other one. */
export type ListenerFor = (event: string) => Where | undefined;

export function watchListeners(): ListenerFor {
  if (!isProbed()) return () => undefined;
  const origins = new Map<string, Error>();
  const { prototype } = workerClass();
  prototype.on = prototype.addListener = function (
    this: EventEmitter,
    name: string,
    listener: () => void,
  ): EventEmitter {
    origins.set(name, new Error());
    return EventEmitter.prototype.on.call(this, name, listener);
  };
  return (event) =>
    introduced(`Your code listens for '${event}' here:`, origins.get(event)) ??
    introduced(
      `Your code listens to the worker here, but not for '${event}':`,
      [...origins.values()].at(-1),
    );
}

/** Aborts, and gives the lines that the answer's listeners ran. */
export function abortAndWatch(controller: AbortController, reason: unknown): Where | undefined {
  return linesRunBy(() => controller.abort(reason), 'On the abort, your code ran this:');
}

/** For an abort on which no line of the answer's ran. */
export function unheard(pausedAt: Where | undefined): Where | undefined {
  const listening = mentionOf('addEventListener');
  return (
    mentionOf('onabort', 'Your code uses onabort here:') ??
    (listening &&
      introduced(
        'This is how far your code had got at the abort, and where it listens:',
        pausedAt,
        listening,
      )) ??
    pausedAt
  );
}

/** The two ends of a result's way from the worker. */
export function resultsWay(listenerFor: ListenerFor): Where | undefined {
  const posting = mentionOf('postMessage', 'Your code posts a message here:');
  if (!posting) return mentionOf('revive', 'Your code has this line, but no postMessage:');
  const listening = listenerFor('message');
  return listening
    ? introduced('These lines post a message, and listen to the worker:', posting, listening)
    : posting;
}

export function terminating(): Where | undefined {
  return mentionOf('terminate', 'This line did not stop the worker in time:');
}
