import { endingOf, expectNothingLeft, isOnTime, isSameList, rule, show } from '../support';
import type { DeadlineRun } from './deadline';
import { failureOf, isFailing } from './fake-work';

export const isTimeout = (reason: unknown): boolean =>
  (reason as Error | undefined)?.name === 'TimeoutError';

const callOf = ({ suffix }: DeadlineRun): string => (suffix ? `Call${suffix}` : 'The call');

export function expectStartedOnce({ workCalls, isCalledInFirstTurn }: DeadlineRun): void {
  rule(
    workCalls === 1,
    `The work was called ${workCalls} times. Call it once, and keep its promise.`,
  );
  rule(isCalledInFirstTurn, 'The work started a turn late. Is a timer or setImmediate in its way?');
}

export function expectSettledAt(run: DeadlineRun, time: number, likelyCause: string): void {
  const { call } = run;
  rule(
    isOnTime(call.at, time),
    () =>
      `${callOf(run)} should settle at ${time} ms. At ${call.at} ms it ${endingOf(call)}\n\n${likelyCause}`,
  );
}

/** The work's signal aborted at this time. */
export function expectWorkToldAt(run: DeadlineRun, time: number, likelyCause: string): void {
  const at = run.workSignalAbortedAt;
  rule(isOnTime(at, time), () => {
    if (run.workCalls === 0) {
      return `The work was never called. ${callOf(run)} ${endingOf(run.call)}`;
    }
    if (!run.workSignal) return 'The work was given no AbortSignal. Pass it one as its argument.';
    const seen = at === undefined ? 'It never did' : `It did at ${at} ms`;
    return `${run.suffix ? `Work${run.suffix}` : 'The work'}'s signal should abort at ${time} ms. ${seen}.\n\n${likelyCause}`;
  });
}

/** The work's value went to the caller or to `release`, once. */
export function expectOneOwner(run: DeadlineRun): void {
  const { plan, call, produced, released } = run;
  const ifTied =
    run.callerAbortedAt === plan.workMs
      ? ' The abort came in the same turn as the value. Does it fall between two decisions of yours, such as the race and a check of the signal?'
      : '';
  if (call.status === 'resolved') {
    return rule(
      released.length === 0,
      () =>
        `${callOf(run)} both returned and released the value, so the caller holds something that is closed. Release only when the call rejects.${ifTied}`,
    );
  }
  rule(
    released.length >= produced.length,
    () =>
      `${callOf(run)} rejected, and the work's value, ${show(produced[0])}, was never released. Whenever the call rejects, any value that the work gives is yours to free${produced[0] ? '' : ', even a falsy one'}.${ifTied}`,
  );
  rule(
    isSameList(released, produced),
    () =>
      `release should get ${produced.length ? `${show(produced[0])}, once` : 'nothing, as the work gave no value'}. It got ${released.map(show).join(', then ')}.`,
  );
}

/** After a success, only the caller's own abort may reach the work's signal. */
export function expectSignalSpared(run: DeadlineRun): void {
  const { workSignal, callerSignal } = run;
  rule(
    !workSignal?.aborted ||
      (callerSignal.aborted && Object.is(workSignal.reason, callerSignal.reason)),
    () =>
      isTimeout(workSignal?.reason) && run.workSignalAbortedAt === run.call.at
        ? `${callOf(run)} resolved, though the deadline had aborted the work's signal. Once you abort it, reject, and release any value that still comes.`
        : `The work succeeded, yet its signal aborted at ${run.workSignalAbortedAt} ms, which could break the value that the caller now holds. Is your timer still set, or do you abort while tidying up? The timer of an AbortSignal.timeout cannot be cleared.`,
  );
}

/** Every rule of the contract that one run can break. */
export function expectContractKept(run: DeadlineRun): void {
  const { plan, call, callerSignal, callerAbortedAt = Infinity, workSignal } = run;
  const first = Math.min(plan.workMs, plan.ms, callerAbortedAt);
  const failedWith = (reason: unknown): boolean =>
    call.status === 'rejected' && Object.is(call.reason, reason);
  const hasWorkFailed = isFailing(plan);
  const failure = failureOf(plan);
  const isOwnTimeout =
    isTimeout(call.reason) && !failedWith(failure) && !failedWith(callerSignal.reason);
  const rightEndings = [
    {
      at: plan.abortAt === 'before the call' ? Infinity : plan.workMs,
      name: () => (hasWorkFailed ? `the work's failure, ${show(failure)}` : "the work's value"),
      isSeen: hasWorkFailed
        ? failedWith(failure)
        : call.status === 'resolved' && run.produced.some((value) => Object.is(value, call.value)),
    },
    { at: plan.ms, name: () => 'a TimeoutError', isSeen: isOwnTimeout },
    {
      at: callerAbortedAt,
      name: () => `the caller's reason, ${show(callerSignal.reason)}`,
      isSeen: failedWith(callerSignal.reason),
    },
  ].filter(({ at }) => at === first);

  rule(
    rightEndings.some(({ isSeen }) => isSeen),
    () =>
      `${callOf(run)} should end with ${rightEndings.map(({ name }) => name()).join(' or ')}, which came first.\nIt ${endingOf(call)}` +
      (callerAbortedAt === 0 && plan.abortAt !== 'before the call'
        ? '\n\nThe abort came just as the call began. Are you listening before you call the work, with no await since your check?'
        : ''),
  );
  expectSettledAt(run, first, 'Whatever comes first settles the call, with no further wait.');
  if (plan.abortAt === 'before the call') {
    rule(run.workCalls === 0, 'The work was started, though the signal had already aborted.');
  } else if (callerAbortedAt > 0) {
    expectStartedOnce(run);
  }
  if (run.workCalls > 0 && plan.workMs > first) {
    expectWorkToldAt(run, first, 'Whatever ends the call early must also reach the work.');
    rule(
      failedWith(workSignal?.reason),
      () =>
        `The work's signal should carry the very error that the call rejects with. It has another: ${show(workSignal?.reason)}`,
    );
  }
  if (call.status === 'resolved') expectSignalSpared(run);
  expectOneOwner(run);
  expectNothingLeft(call, callerSignal);
}
