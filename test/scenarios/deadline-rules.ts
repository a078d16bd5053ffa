import {
  endingOf,
  expectNothingLeft,
  introduced,
  isOnTime,
  isSameList,
  lastLineOf,
  mentionOf,
  rule,
  show,
  type Where,
} from '../support';
import { type DeadlineRun, workStopped } from './deadline';
import { failureOf, isFailing } from './fake-work';

export const isTimeout = (reason: unknown): boolean =>
  (reason as Error | undefined)?.name === 'TimeoutError';

const callOf = ({ suffix }: DeadlineRun): string => (suffix ? `Call${suffix}` : 'The call');

function expectStartedOnce({ workCalls, isCalledInFirstTurn, lines }: DeadlineRun): void {
  rule(
    workCalls === 1,
    `The work was called ${workCalls} times. Call it once, and keep its promise.`,
    lines.work,
  );
  rule(
    isCalledInFirstTurn,
    'The work started a turn late. Is a timer or setImmediate in its way?',
    lines.waiting,
  );
}

export function expectSettledAt(
  run: DeadlineRun,
  time: number,
  likelyCause: string,
  where: Where = run.call,
): void {
  const { call } = run;
  rule(
    isOnTime(call.at, time),
    () =>
      `${callOf(run)} should settle at ${time} ms. At ${call.at} ms it ${endingOf(call)}\n\n${likelyCause}`,
    where,
  );
}

/** The work's signal aborted at this time. */
export function expectWorkToldAt(run: DeadlineRun, time: number, likelyCause: string): void {
  const at = run.workSignalAbortedAt;
  rule(
    isOnTime(at, time),
    () => {
      if (run.workCalls === 0) {
        return `The work was never called. ${callOf(run)} ${endingOf(run.call)}`;
      }
      if (!run.workSignal) return 'The work was given no AbortSignal. Pass it one as its argument.';
      const seen = at === undefined ? 'It never did' : `It did at ${at} ms`;
      return `${run.suffix ? `Work${run.suffix}` : 'The work'}'s signal should abort at ${time} ms. ${seen}.\n\n${likelyCause}`;
    },
    (at !== undefined && at < time && run.lines.abort) ||
      introduced('The work was given its signal here:', run.lines.work),
  );
}

/** The work's signal and the call agree on why the work was stopped. */
export function expectSameReason({ call, workSignal, lines }: DeadlineRun): void {
  rule(
    call.status === 'rejected' && Object.is(workSignal?.reason, call.reason),
    () =>
      `The work's signal should carry the very error that the call rejects with. It has another: ${show(workSignal?.reason)}\n\nPass one and the same error to abort() and to your caller.`,
    lines.abort &&
      introduced('The work was told, and the call ended, here:', lines.abort, lastLineOf(call)),
  );
}

/** A timer between telling the work and telling the caller lets the work answer first. */
function timerInTheWay({ abort, putOff }: DeadlineRun['lines']): Where | undefined {
  const lead = 'The work was told here, while the timer below was still to fire:';
  return abort && putOff && introduced(lead, abort, putOff);
}

/** The call did not fail with the error that the work gave in answer to the abort. */
export function expectOwnReasonFirst({ call, listensAfterWork, lines }: DeadlineRun): void {
  rule(
    call.reason !== workStopped,
    () =>
      `The call should fail with the reason for the abort. It ${endingOf(call)}\n\n` +
      (listensAfterWork
        ? "That is the work's answer to the abort. Abort listeners run in the order that they were added, and the work's came before yours. Add yours before you call the work."
        : "That is the work's answer to the abort, and it arrived before your own rejection. abort() runs the work's listener at once. Do you reject before that, with no await, .then or timer on the way?"),
    listensAfterWork
      ? introduced('The work was called here:', lines.work)
      : (timerInTheWay(lines) ?? lines.abort),
  );
}

/** No listener was on the caller's signal at the plan's `inspectAt`. */
export function expectListenerGone({ inspection, plan, call }: DeadlineRun): void {
  rule(
    inspection?.status === 'resolved',
    `At ${plan.inspectAt} ms an abort listener was still on the caller's signal, though the call had ended at ${call.at} ms. Remove it when the call settles.`,
    (inspection?.reason as { where?: Where } | undefined)?.where,
  );
}

/** The work's value went to the caller or to `release`, once. */
export function expectOneOwner(run: DeadlineRun): void {
  const { plan, call, produced, released, lines } = run;
  const ifTied =
    run.callerAbortedAt === plan.workMs
      ? ' The abort came in the same turn as the value. Does it fall between two decisions of yours, such as the race and a check of the signal?'
      : '';
  if (call.status === 'resolved') {
    return rule(
      released.length === 0,
      () =>
        `${callOf(run)} both returned and released the value, so the caller holds something that is closed. Release only when the call rejects.${ifTied}`,
      lines.release,
    );
  }
  rule(
    released.length >= produced.length,
    () =>
      `${callOf(run)} rejected, and the work's value, ${show(produced[0])}, was never released. Whenever the call rejects, any value that the work gives is yours to free${produced[0] ? '' : ', even a falsy one'}.${ifTied}`,
    ifTied ? call : mentionOf('release', 'Your code names release here, but did not call it:'),
  );
  rule(
    isSameList(released, produced),
    () =>
      `release should get ${produced.length ? `${show(produced[0])}, once` : 'nothing, as the work gave no value'}. It got ${released.map(show).join(', then ')}.`,
    lines.release,
  );
}

/** After a success, only the caller's own abort may reach the work's signal. */
export function expectSignalSpared(run: DeadlineRun): void {
  const { workSignal, callerSignal, workSignalAbortedAt = Infinity } = run;
  const wasTooLate = isTimeout(workSignal?.reason) && workSignalAbortedAt <= (run.call.at ?? 0);
  rule(
    !workSignal?.aborted ||
      (callerSignal.aborted && Object.is(workSignal.reason, callerSignal.reason)),
    () =>
      wasTooLate
        ? `${callOf(run)} resolved, though the deadline had aborted the work's signal. Once you abort it, reject, and release any value that still comes.`
        : `The work succeeded, yet its signal aborted at ${run.workSignalAbortedAt} ms, which could break the value that the caller now holds. Is your timer still set, or do you abort while tidying up? The timer of an AbortSignal.timeout cannot be cleared.`,
    wasTooLate
      ? (timerInTheWay(run.lines) ?? run.call)
      : workSignalAbortedAt === run.call.at
        ? run.lines.abort
        : run.lines.timer,
  );
}

/** The line behind a TimeoutError that should not have come. */
function whyTimedOut(run: DeadlineRun): Where | undefined {
  const { call, lines, startedAt, plan, suffix, workSignal } = run;
  if (workSignal?.reason !== call.reason) return call.reason as Error;
  if (suffix && lines.onabort) return lines.onabort;
  if (plan.abortAt === 'inside work()') {
    const lead = 'The work was called, and a listener is added, here:';
    const listening = mentionOf('addEventListener');
    if (listening) return introduced(lead, lines.work, listening);
  }
  return (call.at ?? 0) < startedAt + plan.ms ? (lines.timer ?? lines.abort) : lines.waiting;
}

/** Every rule of the contract that one run can break. */
export function expectContractKept(run: DeadlineRun, ifEndedWrongly: string = ''): void {
  const { plan, call, callerSignal, startedAt, wasAbortedFirst } = run;
  const callerAbortedAt = Math.max(startedAt, run.callerAbortedAt ?? Infinity);
  const [workEndsAt, deadlineAt] = [startedAt + plan.workMs, startedAt + plan.ms];
  const first = Math.min(workEndsAt, deadlineAt, callerAbortedAt);
  const failedWith = (reason: unknown): boolean =>
    call.status === 'rejected' && Object.is(call.reason, reason);
  const hasWorkFailed = isFailing(plan);
  const failure = failureOf(plan);
  const isOwnTimeout =
    isTimeout(call.reason) && !failedWith(failure) && !failedWith(callerSignal.reason);
  const rightEndings = [
    {
      at: wasAbortedFirst ? Infinity : workEndsAt,
      name: () => (hasWorkFailed ? `the work's failure, ${show(failure)}` : "the work's value"),
      isSeen: hasWorkFailed
        ? failedWith(failure)
        : call.status === 'resolved' && run.produced.some((value) => Object.is(value, call.value)),
    },
    { at: deadlineAt, name: () => 'a TimeoutError', isSeen: isOwnTimeout },
    {
      at: callerAbortedAt,
      name: () => `the caller's reason, ${show(callerSignal.reason)}`,
      isSeen: failedWith(callerSignal.reason),
    },
  ].filter(({ at }) => at === first);

  rule(
    !wasAbortedFirst || run.workCalls === 0,
    `${callOf(run)} started its work, though the signal had already aborted.`,
    'the beginning',
  );
  if (call.status === 'resolved') expectSignalSpared(run);
  rule(
    rightEndings.some(({ isSeen }) => isSeen),
    () =>
      `${callOf(run)} should end with ${rightEndings.map(({ name }) => name()).join(' or ')}, which came first.\nIt ${endingOf(call)}` +
      (callerAbortedAt === startedAt && !wasAbortedFirst
        ? '\n\nThe abort came just as the call began. Are you listening before you call the work, with no await since your check?'
        : `\n\n${ifEndedWrongly}`),
    isOwnTimeout ? whyTimedOut(run) : call,
  );
  expectSettledAt(run, first, 'Whatever comes first settles the call, with no further wait.');
  if (callerAbortedAt > startedAt) expectStartedOnce(run);
  if (run.workCalls > 0 && workEndsAt > first) {
    expectWorkToldAt(run, first, 'Whatever ends the call early must also reach the work.');
    expectSameReason(run);
  }
  expectOneOwner(run);
  expectNothingLeft(call, callerSignal);
}
