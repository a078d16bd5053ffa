import type { withDeadline } from 'katas/07-deadline/deadline';
import {
  afterThisTurn,
  atMoment,
  type Moment,
  newCaller,
  observe,
  play,
  type Played,
  promiseForAnswer,
  type Thing,
  Timeline,
} from '../support';
import { type Ending, nameOf, valueOf, workFor } from './fake-work';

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
}

export interface AbortPlan {
  /** When the caller aborts. A moment with 0 ms counts from just after the call. */
  abortAt?: number | Moment | 'before the call' | 'inside work()';
  reason?: unknown;
}

export type Plan = CallPlan & AbortPlan;

export interface DeadlineRun {
  plan: Plan;
  /** What follows "call" and "work" on the timeline: nothing, or a letter if there are several. */
  suffix: string;
  call: Played<unknown>;
  callerSignal: AbortSignal;
  callerAbortedAt?: number;
  workCalls: number;
  isCalledInFirstTurn: boolean;
  workSignal?: AbortSignal;
  workSignalAbortedAt?: number;
  /** What the work resolved with: one value, or none. */
  produced: unknown[];
  released: unknown[];
}

export const userLeft = new Error('the user left');
const workStopped = new Error('the work stopped');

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
  const calls = plans.length > 1 ? `${plans.length} calls on one signal, ` : '';
  const title = `${calls}deadline ${ms} ms, work that ${manner}`;
  if (typeof abortAt === 'string') return `${title}; the caller aborts ${abortAt}`;
  if (typeof abortAt !== 'object') return title;
  return `${title}; the caller aborts in microtask ${abortAt.microtasks} at ${abortAt.ms} ms`;
}

/** Does the work of one run, and records what it is told and what it gives. */
function startWork(run: DeadlineRun, timeline: Timeline): Promise<unknown> {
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
      if (!stopsWith) return;
      clearTimeout(timer);
      end(stopsWith === 'an error' ? { fails: workStopped } : {});
    };
    // An answer may pass on the caller's own signal, where a listener would look like its leak.
    const heard = workSignal === run.callerSignal ? AbortSignal.any([workSignal]) : workSignal;
    if (heard?.aborted) onAbort();
    else heard?.addEventListener('abort', onAbort);
  });
}

/** Makes calls that share one caller's signal, and records what became of each. */
export async function runCalls(
  answer: typeof withDeadline,
  plans: readonly CallPlan[],
  abortPlan: AbortPlan,
): Promise<DeadlineRun[]> {
  const { abortAt } = abortPlan;
  const timeline = new Timeline(titleOf(plans, abortPlan));
  const caller = newCaller();
  const { signal } = caller;
  const runs = plans.map((plan, index): DeadlineRun => ({
    plan: { ...plan, abortAt },
    suffix: plans.length > 1 ? ` ${nameOf(index)}` : '',
    call: { status: 'pending' },
    callerSignal: signal,
    workCalls: 0,
    isCalledInFirstTurn: false,
    produced: [],
    released: [],
  }));

  const abort = (): void => {
    const { start } = timeline.mark('caller aborts');
    for (const run of runs) run.callerAbortedAt = start;
    caller.abort('reason' in abortPlan ? abortPlan.reason : userLeft);
  };
  const call = (run: DeadlineRun): Promise<unknown> => {
    const work = (given: AbortSignal): Promise<unknown> => {
      run.workCalls++;
      if (given instanceof AbortSignal) run.workSignal = given;
      if (abortAt === 'inside work()') abort();
      return startWork(run, timeline);
    };
    const release = (value: unknown): void => {
      timeline.mark(`release${run.suffix}`);
      run.released.push(value);
    };
    return answer(work, { ms: run.plan.ms, signal, release });
  };

  if (abortAt === 'before the call') abort();
  if (typeof abortAt === 'number') setTimeout(abort, abortAt);
  afterThisTurn(() => runs.forEach((run) => (run.isCalledInFirstTurn = run.workCalls > 0)));
  const [first, ...others] = runs;
  first.call = await play(
    () => {
      const promise = call(first);
      for (const run of others) run.call = observe(() => call(run), `call${run.suffix}`);
      if (typeof abortAt === 'object') atMoment(abortAt, abort);
      return promise;
    },
    {
      label: others.length > 0 ? 'call A' : 'your call',
      ifStuck: 'Does it settle when the work does, and at the deadline if the work never ends?',
    },
  );
  return runs;
}
