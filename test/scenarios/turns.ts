// Katas 09 and 10 are about the real event loop. This is how their specs see it turn.
import { once } from 'node:events';
import { MessageChannel } from 'node:worker_threads';
import { type Outcome, type Played, resultOf, rule, show, type Where } from '../support';

/**
 * Returns a probe to call during each piece of work. `onTurn` then runs once, when the event loop
 * next gets control. It queues an immediate and a 0 ms timer, and either will do: a yield by
 * immediate does not promise that the timer runs, nor the other way round.
 */
export function turnProbe(onTurn: () => void): () => void {
  let isQueued = false;
  return () => {
    if (isQueued) return;
    isQueued = true;
    const notice = (): void => {
      clearImmediate(immediate);
      clearTimeout(timer);
      isQueued = false;
      onTurn();
    };
    const immediate = setImmediate(notice);
    const timer = setTimeout(notice, 0);
  };
}

/** A channel is costly to make. With no listener, it does not keep Node running. */
let doorbell: MessageChannel | undefined;

/**
 * Resolves inside an I/O callback, where a server's work begins. Immediates come next from there,
 * so a probe runs before any kind of real yield ends. From elsewhere, a message could overtake it.
 */
export async function enterPollPhase(): Promise<void> {
  doorbell ??= new MessageChannel();
  doorbell.port2.postMessage('wake up');
  await once(doorbell.port1, 'message');
}

/** Nothing outlived the call. Where a channel was opened is not known, but it served some yield. */
export function expectYieldsTidied(played: Played<unknown>, someYield: Where | undefined): void {
  rule(played.leftover === undefined, played.leftover ?? '', played.leftoverOrigin ?? someYield);
}

export const whatIsNoTurn =
  'Awaiting a settled promise, a microtask or nextTick gives no turn, nor does a reused ' +
  'MessageChannel.';

export const globalGivesNoPromise =
  'The global setImmediate and setTimeout take a callback, and return no promise. To await one, ' +
  "import it from 'node:timers/promises'.";

/** For work that ran with no turn in it: whether a yield was missing, or was not waited for. */
export function whyNoTurn(didTimerFire: boolean): string {
  return !didTimerFire
    ? `Your code waited for no immediate or timer. ${whatIsNoTurn}`
    : 'Your code set an immediate or a timer, but did not wait for one in the middle of that ' +
        `work. Do you start a new yield each time, and await it? ${globalGivesNoPromise}`;
}

/** `await setImmediate()` with no import throws, in whichever spec first makes the answer yield. */
export function expectNoMissingCallback(call: Outcome<unknown>): void {
  if (call.status === 'rejected' && show(call.reason).includes('The "callback" argument')) {
    resultOf(call, globalGivesNoPromise);
  }
}
