import type { Limits, Report } from 'katas/12-backpressure/backpressure';
import {
  expectFailure,
  expectNothingLeft,
  expectRefusal,
  introduced,
  isOnTime,
  mentionOf,
  resultOf,
  rule,
  show,
  type Where,
} from '../support';
import { isRefused, type Job, type QueueRun, slotTaken } from './backpressure';
import { failureOf, isFailing, valueOf } from './fake-work';

type Times = Omit<Report<unknown>, 'value'>;

/** The job's report holds these times. */
export function expectTimes(job: Job, waitMs: number, runMs: number, likelyCause: string): void {
  const report = resultOf(job.call, `That is the call for job ${job.name}.`);
  expectReport(job, report, { waitMs, runMs }, likelyCause);
}

/** The readings of the clock that a wrong time came from. With none, it is where the call ended. */
export function whereTimed({ readings, call }: Job, isWaitRight: boolean): Where {
  const { all, atSubmit, before = -1, after = -1 } = readings;
  const [first, when] = isWaitRight
    ? [all[before], 'before that job']
    : [all[atSubmit], 'as that job came'];
  const lead = `Your code read the clock ${when}, and after its end, here:`;
  return (first && all[after] && introduced(lead, first, all[after])) ?? otherClock() ?? call;
}

function otherClock(): Where | undefined {
  const lead = 'Your code uses another clock here:';
  return mentionOf('performance', lead) ?? mentionOf('Date', lead);
}

function expectReport(job: Job, report: Times, { waitMs, runMs }: Times, cause: string): void {
  const { name } = job;
  rule(
    report?.waitMs === waitMs && report.runMs === runMs,
    () =>
      `Job ${name} should report waitMs ${waitMs} and runMs ${runMs}.\nIt reports ${show(report)}\n\n${cause}`,
    whereTimed(job, report?.waitMs === waitMs),
  );
}

/** For a job that was refused though there was room: the last hand-over, or else the throw. */
export function refusalOf({ places, call }: Job): Where | undefined {
  return places.handOver ?? (call.reason as Error | undefined);
}

function expectRightAdmission(job: Job, { maxRunning, maxWaiting }: Limits): void {
  const { name, submittedAt } = job;
  const places = maxRunning + maxWaiting;
  const ahead = job.ahead.filter((other) => !isRefused(other));
  if (isRefused(job)) {
    expectRefusal(
      job.call,
      'QueueFullError',
      'It takes an error of that class, not just that name.',
    );
    rule(
      ahead.length >= places,
      () =>
        `Job ${name} was refused with only ${ahead.length} of ${places} places taken. Does a job that ended, failed or was refused still count?`,
      refusalOf(job),
    );
    rule(
      job.starts === 0,
      `Job ${name} was refused, and was called all the same.`,
      job.places.calling,
    );
    rule(
      job.isSettledInItsTurn === true,
      `Job ${name} was not refused in the turn that it came.`,
      job.places.waiting,
    );
  } else {
    // A job that ends in this very instant may count or not.
    rule(
      ahead.filter(({ endedAt = Infinity }) => endedAt > submittedAt).length < places,
      () =>
        `Job ${name} was not refused with a QueueFullError, though all ${places} places were taken. Does a job that is about to start still count?`,
      job.places.waiting,
    );
  }
}

/** The call returned a promise, which rejected with the very value that its job failed with. */
export function expectOwnFailure(
  { name, work, call, hasThrown, places }: Job,
  likelyCause: string,
): void {
  expectFailure(call, failureOf(work), likelyCause);
  rule(
    !hasThrown,
    `Job ${name} threw, and so did submit. It should return a promise that rejects.`,
    places.calling,
  );
}

function expectOwnOutcome(job: Job): void {
  const { name, work, call, submittedAt, startedAt = 0, endedAt = 0 } = job;
  const cause = `That is the call for job ${name}, whose caller gets that job's own outcome.`;
  if (isFailing(work)) {
    expectOwnFailure(job, cause);
  } else {
    const value = valueOf(work, name);
    const report = resultOf(call, cause);
    rule(
      Object.is(report?.value, value),
      () => `Job ${name} gave ${show(value)}, and its report is ${show(report)}.`,
      call,
    );
    const times = { waitMs: startedAt - submittedAt, runMs: endedAt - startedAt };
    expectReport(job, report, times, 'Each job has its own times.');
  }
  rule(
    job.starts === 1,
    () => `Job ${name} was called ${job.starts} times, not once.`,
    job.places.calling,
  );
  rule(
    isOnTime(call.at, endedAt),
    () => `Job ${name} ended at ${endedAt} ms, and its call settled at ${call.at} ms.`,
    job.places.ending,
  );
}

/** Every rule of the contract that one run can break. */
export function expectContractKept(run: QueueRun): void {
  const { limits, jobs } = run;
  const gap = 'Can a newcomer take a slot that is meant for a job that is about to start?';
  rule(
    run.peak <= limits.maxRunning,
    `${run.peak} jobs ran at once. Does a job that ends give back just its own slot? ${gap}`,
    run.places.overflow,
  );
  for (const job of jobs) expectRightAdmission(job, limits);
  const accepted = jobs.filter((job) => !isRefused(job));
  accepted.forEach(expectOwnOutcome);
  for (const job of accepted) {
    const { name, passed } = job;
    const earlier = passed?.jobs.filter((job) => !isRefused(job)) ?? [];
    rule(
      earlier.length <= (passed?.freeSlots ?? 0),
      () => `Job ${name} got a slot before job ${earlier.at(-1)?.name}, which came earlier. ${gap}`,
      slotTaken(job),
    );
  }
  rule(
    run.idling === undefined,
    `${run.idling} Is every slot given back, and then refilled?`,
    run.places.idling,
  );
  expectNothingLeft(run.played);
}
