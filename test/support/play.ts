import { jest } from '@jest/globals';
import { answerLimits } from '../../tools/harness/limits';
import { Fault } from '../../tools/harness/referee/results';
import type { PendingTimer } from '../../tools/harness/referee/timers';
import type { Where } from '../../tools/harness/trace/tracing';
import { attempt } from './attempt';
import { isThenable, observe, type Outcome } from './outcome';
import { here, introduced } from './pointing';
import { mentionOf } from './pointing-by-name';
import { currentTimeline } from './timeline';

export interface Played<T> extends Outcome<T> {
  /** What was still running once the call and its work had ended. See `expectNothingLeft`. */
  leftover?: string;
  /** Where that was started. */
  leftoverOrigin?: Where;
}

interface PlayOptions {
  /** The likely cause, should the call never settle. A function gives the whole failure then. */
  ifStuck?: string | (() => { message: string; where?: Where });
  /** The call's name on the timeline. An empty one leaves it out. */
  label?: string;
  /** How many calls of the answer's it makes. On real timers, each has its own allowance of sleep. */
  calls?: number;
}

/** Real turns without activity, after which no message can still be on its way. */
const quietTurns = 10;

let outsideWork = 0;

/** On real timers, tells `play` that the spec itself has real work under way, such as I/O. */
export async function whileWaitingFor<T>(work: Promise<T>): Promise<T> {
  outsideWork++;
  try {
    return await work;
  } finally {
    outsideWork--;
  }
}

/**
 * Makes the call, then runs the clock until the call and all its work have ended. Fails the spec
 * if the call can never settle, polls without end, or does anything that would crash Node.
 */
export async function play<T>(
  call: () => T | PromiseLike<T>,
  {
    ifStuck = 'Is there a path on which nothing resolves or rejects it?',
    label = 'your call',
    calls = 1,
  }: PlayOptions = {},
): Promise<Played<T>> {
  attempt().faultStrayRejection();
  throwAnyFault();
  let isPromise = true;
  const played: Played<T> = observe(() => {
    const result = call();
    isPromise = isThenable(result);
    return result;
  }, label);
  const current = attempt();
  current.playing = played;
  current.timers.onUnheld = faultUnheldWait;
  try {
    await ('clock' in setTimeout ? runVirtualClock(played) : runRealClock(played, calls));
  } finally {
    current.playing = undefined;
  }
  if (played.status === 'pending') {
    const [timer] = longTimers();
    const seen = timer
      ? `Your promise is still pending, and only a ${timer.delay} ms timer is left to wait for. That is too long a sleep.`
      : 'Your promise never settles: it is still pending, and nothing is left to wait for.';
    const { message, where } =
      typeof ifStuck === 'function'
        ? ifStuck()
        : { message: `${seen} ${ifStuck}`, where: undefined };
    stop(message, where ?? 'the hold-up');
  }
  const { openPortOrigin } = attempt().threads;
  if (openPortOrigin && !played.leftover) {
    played.leftoverOrigin = openPortOrigin;
    played.leftover =
      'A MessageChannel is still open and listening, though the call has ended. It would keep ' +
      'Node running for ever. Is a port closed on every path?';
  }
  if (!isPromise) stop('Your function did not return a promise. Is "async" or "return" missing?');
  return played;
}

async function runVirtualClock(played: Played<unknown>): Promise<void> {
  const { threads } = attempt();
  const checkForPoll = pollWatch(Infinity);
  await nextTurn();
  for (;;) {
    // Messages travel on real turns, which the fake clock knows nothing of.
    while (threads.hasPorts && !(await isQuietFor(2))) checkForPoll(1);
    checkForPoll(0);
    const leftovers = longTimers();
    if (played.status !== 'pending' && jest.getTimerCount() === leftovers.length) {
      noteLeftovers(played, leftovers);
    }
    if (jest.getTimerCount() === 0) return;
    await fireNextTimer();
  }
}

/** As `jest.advanceTimersToNextTimerAsync`, in two real turns for a timer where that takes three. */
function fireNextTimer(): Promise<unknown> {
  const { clock } = setTimeout as unknown as { clock: { nextAsync(): Promise<number> } };
  return clock.nextAsync();
}

async function runRealClock(played: Played<unknown>, calls: number): Promise<void> {
  const { threads, timers } = attempt();
  const maxDelayMs = calls * answerLimits.realDelayMs;
  let checkForPoll = pollWatch(maxDelayMs);
  let activityWhenAsked: number | undefined;
  for (;;) {
    const isQuiet = await isQuietFor(quietTurns);
    checkForPoll(isQuiet ? 0 : 1);
    const isPending = played.status === 'pending';
    if (!isPending) noteLeftovers(played, longTimers());
    const patienceMs = isPending ? answerLimits.realDelayMs : 20;
    const isAsleep = (): boolean =>
      [...timers.pending.values()].some(({ delay }) => delay <= patienceMs);
    if (threads.isWorking() || outsideWork > 0) {
      checkForPoll = pollWatch(maxDelayMs);
      await rest();
    } else if (isAsleep()) {
      // Sleep until the answer acts: turning the event loop meanwhile would use up its CPU time.
      const before = attempt().activity;
      while (isQuiet && isAsleep() && attempt().activity === before) await rest();
    } else if (isQuiet) {
      if (threads.running === 0 || attempt().activity === activityWhenAsked) break;
      // The workers were at rest, but the answer may have sent one a message since.
      activityWhenAsked = attempt().activity;
      threads.askAfresh();
    }
  }
  checkForPoll(0);
  if (threads.running > 0) {
    played.leftover ??=
      'A worker thread is still alive, though the call has ended. Is it terminated on every path?';
  }
}

/** Returns a check that throws on any fault, and once the answer has polled for too long. */
function pollWatch(maxDelayMs: number): (extraTurns: number) => void {
  const { fired } = attempt().timers;
  const start = { ...fired };
  const { share } = attempt();
  let turns = 0;
  return (extraTurns) => {
    turns += extraTurns;
    const isEndless = Math.max(turns, fired.count - start.count) > answerLimits.turns * share;
    const sleptMs = fired.delayMs - start.delayMs;
    if (isEndless || sleptMs > maxDelayMs * share) {
      const [timer] = attempt().timers.pending.values();
      const message = isEndless
        ? 'Your code keeps waking up and waiting again, so it was stopped. Is it polling for ' +
          'something that never happens? Await the promise that ends the wait.'
        : `Your code's sleeps had added up to ${sleptMs} ms, so it was stopped. Does it sleep ` +
          'where one turn would do, or is it polling for something that never happens?';
      attempt().fail(new Fault(message, 'runaway', attempt().origin(timer?.origin)));
    }
    throwAnyFault();
  };
}

/** Work that is under way stands for a socket or a thread, which would keep Node running. */
function faultUnheldWait(origin: Error): void {
  const { playing, threads, fail } = attempt();
  const isWorking = currentTimeline()?.rows.some(({ end }) => end === undefined);
  const isHeld = isWorking || threads.running > 0 || threads.openPortOrigin;
  if (playing?.status !== 'pending' || isHeld) return;
  const message =
    "Your call was waiting for nothing but an unref'd timer or port. With nothing else to do, " +
    'Node would exit, and the call would never end. Do you call unref(), or pass { ref: false }?';
  fail(new Fault(message, 'broken', attempt().origin(origin)));
}

function throwAnyFault(): void {
  const { fault } = attempt();
  if (fault) throw fault;
}

/** The learner's timers, apart from those that merely yield to the next turn. */
function longTimers(): PendingTimer[] {
  const pending = [...attempt().timers.pending.values()];
  return pending.filter(
    (timer) => !timer.isBackground && (timer.delay > 1 || timer.kind === 'interval'),
  );
}

/** A leftover timeout is still run, so that a spec sees what it does. An interval is not. */
function noteLeftovers(played: Played<unknown>, leftovers: PendingTimer[]): void {
  for (const timer of leftovers) {
    played.leftover ??=
      `A ${timer.delay} ms ${timer.kind} is still set, though the call has ended. It would keep ` +
      'Node running. Is it cleared on every path?';
    const clearing = mentionOf(timer.kind === 'interval' ? 'clearInterval' : 'clearTimeout');
    played.leftoverOrigin ??= clearing
      ? introduced('It was set here, and this line did not clear it:', timer.origin, clearing)
      : timer.origin;
    if (timer.kind === 'interval') attempt().timers.clear(timer.id);
  }
}

async function isQuietFor(turns: number): Promise<boolean> {
  const before = attempt().activity;
  for (let turn = 0; turn < turns && attempt().activity === before; turn++) await nextTurn();
  return attempt().activity === before;
}

function stop(message: string, where: Where | undefined = here()): never {
  throw Object.assign(new Fault(message), { where });
}

function nextTurn(): Promise<void> {
  return new Promise(attempt().nextTurn);
}

function rest(): Promise<void> {
  return new Promise(attempt().rest);
}
