import { getEventListeners } from 'node:events';
import type { withDeadline } from 'katas/07-deadline/deadline';
import {
  afterThisTurn,
  atMoment,
  callingLine,
  expectNothingLeft,
  here,
  hereAfter,
  isProbed,
  mentionOf,
  type Moment,
  newCaller,
  observe,
  type Outcome,
  pendingTimer,
  play,
  type Played,
  promiseForAnswer,
  type Thing,
  type Timeline,
  type Where,
} from '../support';
import { type Ending, nameOf, valueOf, workFor } from './fake-work';
import { PlanTimeline } from './plan-timeline';

/** A point in the first call at which other people's code runs, and may do anything. */
export type Cue = 'inside work()' | 'as the work is told' | 'inside release()' | 'as it settles';

/** One call, and what its work does. */
export interface CallPlan extends Ending {
  /** The deadline. */
  ms: number;
  /** With 0 the work needs no timer. With `Infinity` it never ends by itself. */
  workMs: number;
  /** With this, the work ends so many microtasks into a turn that it shares with all else due then. */
  microtasks?: number;
  /** How the work ends when its signal aborts. By default it ignores the signal. */
  stopsWith?: 'an error' | 'a value';
  /** When a call after the first is made. By default it is straight after the first. */
  startAt?: number | Cue;
  /** Its caller's signal is another one, which never aborts. */
  hasOwnSignal?: boolean;
}

export interface AbortPlan {
  /** When the caller aborts. A moment with 0 ms counts from just after the call. */
  abortAt?: number | Moment | 'before the call' | Cue;
  reason?: unknown;
  /** When to look for a listener on the caller's signal, while the clock still runs. */
  inspectAt?: number;
}

export type Plan = CallPlan & AbortPlan;

export interface DeadlineRun {
  plan: Plan;
  /** What follows "call" and "work" on the timeline: nothing, or a letter if there are several. */
  suffix: string;
  call: Played<unknown>;
  callerSignal: AbortSignal;
  callerAbortedAt?: number;
  startedAt: number;
  wasAbortedFirst: boolean;
  workCalls: number;
  isCalledInFirstTurn: boolean;
  workSignal?: AbortSignal;
  workSignalAbortedAt?: number;
  /** The answer listened to the work's signal, but only after the work did. */
  listensAfterWork?: boolean;
  /** What the work resolved with: one value, or none. */
  produced: unknown[];
  released: unknown[];
  inspection?: Outcome<unknown>;
  /** The learner's lines behind those events. */
  lines: Partial<
    Record<'work' | 'timer' | 'abort' | 'release' | 'waiting' | 'putOff' | 'onabort', Where>
  >;
}

export const userLeft = new Error('the user left');
export const workStopped = new Error('the work stopped');

/** A call whose work ends as one of a schedule's things does. */
export function planFor(thing: Thing, index: number, deadlineMs: number): CallPlan {
  return { ...workFor(thing, index), workMs: thing.ms, ms: deadlineMs };
}

function titleOf(plans: readonly CallPlan[], { abortAt }: AbortPlan): string {
  const [{ ms, stopsWith, throws }] = plans;
  const manner = throws
    ? 'throws before it returns a promise'
    : stopsWith
      ? `answers an abort with ${stopsWith}`
      : 'ignores its signal';
  const calls = plans.length > 1 ? `${plans.length} calls, ` : '';
  const title = `${calls}${calls && 'A with '}deadline ${ms} ms, work that ${manner}`;
  const cued = plans.flatMap(({ startAt }, index) =>
    typeof startAt === 'string' ? `${nameOf(index)} ${startAt}` : [],
  );
  if (cued.length > 0) return `${title}; it starts ${cued.join(', ')}`;
  if (typeof abortAt === 'string') return `${title}; the caller aborts ${abortAt}`;
  if (typeof abortAt !== 'object') return title;
  return `${title}; the caller aborts in microtask ${abortAt.microtasks} at ${abortAt.ms} ms`;
}

/** Does the work of one run, and records what it is told and what it gives. */
function startWork(run: DeadlineRun, timeline: Timeline, onTold: () => void): Promise<unknown> {
  const { plan, workSignal, suffix } = run;
  const { workMs, microtasks, stopsWith } = plan;
  const row = timeline.begin(`work${suffix}`);
  if ('throws' in plan) {
    timeline.end(row, true);
    throw plan.throws;
  }
  if (microtasks !== undefined) row.note = `in microtask ${microtasks}`;

  return promiseForAnswer((resolve, reject) => {
    const end = (ending: Ending = plan): void => {
      if (row.end !== undefined) return;
      timeline.end(row, 'fails' in ending);
      if ('fails' in ending) return reject(ending.fails);
      const value = valueOf(ending, `connection${suffix}`);
      run.produced.push(value);
      resolve(value);
    };
    let timer: NodeJS.Timeout | undefined;
    if (microtasks !== undefined) atMoment({ ms: workMs, microtasks }, end);
    else if (workMs === 0) end();
    else if (workMs < Infinity) timer = setTimeout(end, workMs);

    const onAbort = (): void => {
      run.workSignalAbortedAt ??= timeline.mark(`work${suffix}'s signal`, 'aborted').start;
      run.lines.abort ??= hereAfter('caller');
      // At the deadline, any timer that is still set is for something else.
      if (run.callerAbortedAt === undefined && !suffix) run.lines.putOff = pendingTimer();
      onTold();
      if (!stopsWith) return;
      run.listensAfterWork = heard && getEventListeners(heard, 'abort').at(-1) !== onAbort;
      clearTimeout(timer);
      end(stopsWith === 'an error' ? { fails: workStopped } : {});
    };
    // An answer may pass on the caller's own signal, where a listener would look like its leak.
    const heard = workSignal === run.callerSignal ? AbortSignal.any([workSignal]) : workSignal;
    if (heard?.aborted) onAbort();
    else heard?.addEventListener('abort', onAbort);
  });
}

/** Makes calls that share one caller's signal, unless their plans say otherwise, and records what became of each. */
export async function runCalls(
  answer: typeof withDeadline,
  plans: readonly CallPlan[],
  abortPlan: AbortPlan,
): Promise<DeadlineRun[]> {
  const { abortAt, inspectAt } = abortPlan;
  const timeline = new PlanTimeline(() => titleOf(plans, abortPlan));
  const caller = newCaller();
  const { signal } = caller;
  const runs = plans.map((plan, index): DeadlineRun => ({
    plan: { ...plan, abortAt },
    suffix: plans.length > 1 ? ` ${nameOf(index)}` : '',
    call: { status: 'pending' },
    callerSignal: plan.hasOwnSignal ? newCaller().signal : signal,
    startedAt: 0,
    wasAbortedFirst: false,
    workCalls: 0,
    isCalledInFirstTurn: false,
    produced: [],
    released: [],
    lines: {},
  }));

  const [first, ...others] = runs;
  const abort = (): void => {
    const { start } = timeline.mark('caller aborts');
    for (const run of runs) if (run.callerSignal === signal) run.callerAbortedAt ??= start;
    caller.abort('reason' in abortPlan ? abortPlan.reason : userLeft);
  };
  const follow = (run: DeadlineRun): void => {
    run.call = observe(() => call(run), `call${run.suffix}`);
  };
  const reach = (cue: Cue, { suffix }: DeadlineRun): void => {
    if (suffix !== first.suffix) return;
    if (abortAt === cue) abort();
    others.filter(({ plan }) => plan.startAt === cue).forEach(follow);
  };
  const call = (run: DeadlineRun): Promise<unknown> => {
    const work = (given: AbortSignal): Promise<unknown> => {
      run.workCalls++;
      run.lines.work = here();
      if (given instanceof AbortSignal) run.workSignal = given;
      reach('inside work()', run);
      return startWork(run, timeline, () => reach('as the work is told', run));
    };
    const release = (value: unknown): void => {
      timeline.mark(`release${run.suffix}`);
      run.released.push(value);
      run.lines.release = callingLine();
      reach('inside release()', run);
    };
    run.startedAt = timeline.now();
    run.wasAbortedFirst = run.callerSignal.aborted;
    afterThisTurn(() => {
      run.isCalledInFirstTurn = run.workCalls > 0;
      Object.assign(run.lines, { timer: pendingTimer(), waiting: here() });
      if (isProbed() && signal.onabort) {
        run.lines.onabort = mentionOf('onabort', 'Calls on one signal share its one onabort:');
      }
    });
    return answer(work, { ms: run.plan.ms, signal: run.callerSignal, release });
  };
  const inspect = (): void => {
    first.inspection = observe(() => expectNothingLeft({ status: 'resolved' }, signal));
  };

  if (abortAt === 'before the call') abort();
  if (typeof abortAt === 'number') setTimeout(abort, abortAt);
  if (inspectAt) setTimeout(inspect, inspectAt);
  first.call = await play(
    () => {
      const promise = call(first);
      for (const run of others) {
        const { startAt } = run.plan;
        if (startAt === undefined) follow(run);
        else if (typeof startAt === 'number') setTimeout(follow, startAt, run);
      }
      if (typeof abortAt === 'object') atMoment(abortAt, abort);
      const onSettled = (): void => reach('as it settles', first);
      if (others.length > 0) Promise.resolve(promise).then(onSettled, onSettled);
      return promise;
    },
    {
      label: others.length > 0 ? 'call A' : 'your call',
      ifStuck: 'Does it settle when the work does, and at the deadline if the work never ends?',
    },
  );
  return runs;
}
