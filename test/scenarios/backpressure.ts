import type { Clock, createQueue, Limits, Report } from 'katas/12-backpressure/backpressure';
import {
  afterThisTurn,
  callingLine,
  FakeClock,
  introduced,
  lastAwait,
  observe,
  type Outcome,
  type Played,
  type Readings,
  readingsOf,
  type Row,
  Slots,
  Timeline,
  type Where,
} from '../support';
import { Arrivals, describeArrivals, failureOf, type QueuedWork, toWork } from './fake-work';

export { FakeClock };

/** What one job does. A bare number is its duration. */
export type Plan = number | QueuedWork;

export interface Job {
  name: string;
  work: QueuedWork;
  call: Outcome<Report<unknown>>;
  submittedAt: number;
  /** The earlier jobs whose callers were still waiting when this one was submitted. */
  ahead: Job[];
  /** `submit` threw, and so returned no promise. */
  hasThrown?: boolean;
  isSettledInItsTurn?: boolean;
  starts: number;
  startedAt?: number;
  /** As it was called: the earlier jobs that had not been, and how many slots it left free. */
  passed?: { jobs: Job[]; freeSlots: number };
  endedAt?: number;
  /** Every reading of the clock, and which of them came nearest to this job's three moments. */
  readings: { all: readonly Where[]; atSubmit: number; before?: number; after?: number };
  /** Where it waited or was called, and where the queue had last dealt with a job's end by then. */
  places: {
    waiting?: Where;
    calling?: Where;
    handOver?: Where;
    ending?: Where;
  };
}

export interface QueueRun {
  limits: Limits;
  played: Played<unknown>;
  /** In the order that they were submitted. */
  jobs: Job[];
  /** The names of the jobs, in the order that they were called. */
  started: string[];
  peak: number;
  /** Describes the first turn that ended with a slot free and a job waiting. */
  idling?: string;
  /** Where the queue started one job too many, left a slot idle, and took `now` off its clock. */
  places: { overflow?: Where; idling?: Where; detachedNow?: Where };
}

/** A job may itself fail with a `QueueFullError`, from another queue. That is no refusal. */
export const isRefused = ({ call, work }: Job): boolean =>
  (call.reason as Error | undefined)?.name === 'QueueFullError' && call.reason !== failureOf(work);

/** For a job that got a slot which it should not have. */
export function slotTaken({ places: { handOver, calling } }: Job): Where | undefined {
  const lead = 'Your code dealt with the last job to end, and called this one, here:';
  return handOver ? introduced(lead, handOver, calling) : calling;
}

/** Submits jobs named A, B, C and so on to a new queue, and records what it did with them. */
export async function runJobs(
  create: typeof createQueue,
  limits: Limits,
  plans: readonly Plan[],
  clock: Clock = new FakeClock(),
): Promise<QueueRun> {
  const works = plans.map(toWork);
  const timeline = new Timeline(
    `maxRunning ${limits.maxRunning}, maxWaiting ${limits.maxWaiting}; dots are time spent waiting${describeArrivals(works, 'submits')}`,
  );
  const readings: Readings = clock instanceof FakeClock ? readingsOf(clock) : { all: [] };
  const submit = create({ ...limits }, clock);
  const jobs: Job[] = [];
  const started: string[] = [];
  let overflow: Where | undefined;
  const unsettled = (): Job[] => jobs.filter(({ call }) => call.status === 'pending');
  const slots = new Slots(timeline, limits.maxRunning, () =>
    unsettled()
      .filter(({ starts }) => starts === 0)
      .map(({ name }) => name),
  );

  const newcomers: Job[] = [];
  const noteSettled = (): void => {
    for (const job of newcomers.splice(0)) job.isSettledInItsTurn = job.call.status !== 'pending';
  };

  const start = (job: Job, row: Row): Promise<unknown> => {
    job.starts++;
    job.startedAt = timeline.now();
    started.push(job.name);
    slots.take();
    const { places } = job;
    places.calling = callingLine();
    places.handOver = arrivals.lastEnding;
    if (slots.running > limits.maxRunning) overflow ??= slotTaken(job);
    job.readings.before = readings.all.length - 1;
    job.passed = {
      jobs: job.ahead.filter(({ starts }) => starts === 0),
      freeSlots: limits.maxRunning - slots.running,
    };
    return arrivals.perform(job.name, job.work, row, () => {
      job.endedAt = timeline.now();
      slots.free();
      places.ending = arrivals.lastEnding;
      job.readings.after = readings.all.length;
    });
  };

  const arrive = (work: QueuedWork, name: string): Promise<unknown> => {
    const job: Job = {
      name,
      work,
      call: { status: 'pending' },
      submittedAt: timeline.now(),
      ahead: unsettled(),
      starts: 0,
      readings: { all: readings.all, atSubmit: readings.all.length },
      places: { handOver: arrivals.lastEnding },
    };
    jobs.push(job);
    const row = arrivals.mark(`job ${name}`);
    const run = arrivals.functionFor(name, work, () => start(job, row));
    let call: unknown;
    job.call = observe(() => (call = submit(run)));
    job.places.waiting = lastAwait();
    job.hasThrown = call === undefined && job.call.status === 'rejected';
    if (newcomers.push(job) === 1) afterThisTurn(noteSettled);
    slots.lookAfterThisTurn();
    const noteRefusal = (): void => {
      if (isRefused(job)) {
        row.note = job.call.at === job.submittedAt ? 'refused' : 'refused late; came';
      }
    };
    return Promise.resolve(call).then(noteRefusal, noteRefusal);
  };

  const arrivals = new Arrivals(timeline, works, arrive, 'job');
  const played = await arrivals.play(
    'Is a slot given up whenever a job ends, even if the job fails or nobody is waiting? Is it then offered to the line?',
  );
  const { peak, idle } = slots;
  const idling =
    idle && `A slot was free at ${idle.at} ms, and job ${idle.waiting} did not start in that turn.`;
  const before = jobs.findLast(({ endedAt }) => endedAt === idle?.at);
  const places = {
    overflow,
    idling: before?.places.ending ?? idle?.where,
    detachedNow: readings.detached,
  };
  return { limits, played, jobs, started, peak, idling, places };
}
