import {
  afterThisTurn,
  Changes,
  endingOf,
  expectNothingLeft,
  here,
  hereAfter,
  introduced,
  isLate,
  isProbed,
  isSameList,
  lastAwait,
  lastLineOf,
  lend,
  nextHandling,
  play,
  type Played,
  plural,
  resultOf,
  rule,
  show,
  Slots,
  Timeline,
  type Where,
} from '../support';
import { failureOf, isFailing, nameOf, performOn, toWork, valueOf } from './fake-work';
import { asOneFunction, type SharedWork, sharingPromises } from './lookalikes';

type RunPool = (tasks: readonly (() => Promise<unknown>)[], limit: number) => Promise<unknown[]>;

/** What one task does. A bare number is its duration. */
export type Plan = number | SharedWork;

export interface PoolRun {
  call: Played<unknown[]>;
  limit: number;
  /** What each task resolves with, in input order. */
  values: unknown[];
  /** The names of the tasks, in the order that they were called. */
  started: string[];
  starts: number[];
  /** The most tasks that were running at once. */
  peak: number;
  /** What each task that fails does so with. */
  failures: unknown[];
  /** The failures of the first instant that had any. */
  firstFailures: unknown[];
  /** A task that starts in the very instant of the failure is not counted. */
  startedAfterFailure: string[];
  /** The first time that a turn ended with a slot free and a task waiting. */
  idleSince?: number;
  endOfWork: number;
  isInputIntact: boolean;
  /** The call threw, and so returned no promise. */
  hasThrown: boolean;
  /** The lines that failures point at. */
  where: {
    /** The call of each task, by its name. */
    started: Record<string, Where | undefined>;
    /** Where the first failure reached the answer: the call that threw, or the next statement. */
    afterFailure?: Where;
    /** That line, and what let a task start all the same. */
    unstopped?: Where;
    overflow?: Where;
    idle?: Where;
    changed?: Where;
  };
}

/** Runs the pool on tasks named A, B, C and so on, and records what it did with them. */
export async function runTasks(
  runPool: RunPool,
  plans: readonly Plan[],
  limit: number,
  { isOneFunction = false }: { isOneFunction?: boolean } = {},
): Promise<PoolRun> {
  const timeline = new Timeline(`${plural(plans.length, 'task')}, limit ${show(limit)}`);
  const steps = plans.map(toWork);
  const values = steps.map((step, index) => valueOf(step, nameOf(index)));
  const labels = steps.map((_, index) => `task ${nameOf(index)}`);
  const run: Omit<PoolRun, 'call' | 'isInputIntact' | 'peak'> = {
    limit,
    values,
    started: [],
    starts: [],
    failures: steps.filter(isFailing).map(failureOf),
    firstFailures: [],
    startedAfterFailure: [],
    endOfWork: 0,
    hasThrown: true,
    where: { started: {} },
  };
  let failedAt = Infinity;
  const waiting = (): string[] => (failedAt === Infinity ? labels.slice(run.started.length) : []);
  const slots = new Slots(timeline, limit, waiting);

  const tasks = steps.map((step, index) => (): Promise<unknown> => {
    run.started.push(nameOf(index));
    run.starts.push(timeline.now());
    if (isProbed()) run.where.started[nameOf(index)] = hereAfter('value');
    slots.take();
    if (timeline.now() > failedAt) {
      run.startedAfterFailure.push(nameOf(index));
      run.where.unstopped ??= whereUnstopped(run.where.afterFailure, labels[index]);
    }

    const finish = (): unknown => {
      slots.free();
      run.endOfWork = timeline.now();
      if (isFailing(step)) {
        run.where.afterFailure ??= 'throws' in step ? here() : firstAfterFailure();
        failedAt = Math.min(failedAt, timeline.now());
        if (timeline.now() === failedAt) run.firstFailures.push(failureOf(step));
      }
      return values[index];
    };
    const work = performOn(timeline, labels[index], step, finish);
    const readyAt = slots.readyAt.get(labels[index]);
    if (step.ms > 0 && readyAt !== undefined) {
      const note = readyAt < timeline.now() ? `could start at ${readyAt}` : 'a turn late';
      Object.assign(timeline.rows[timeline.rows.length - 1], { readyAt, note });
    }
    return work;
  });

  const { given, isIntact } = lend(
    isOneFunction ? asOneFunction(tasks) : sharingPromises(tasks, steps),
  );
  const changes = new Changes();
  const makeCall = (): Promise<unknown[]> => {
    const promise = runPool(changes.watch(given), limit);
    run.hasThrown = false;
    return promise;
  };
  const call = await play(makeCall, {
    ifStuck: 'Does it settle when no task is left, when there were none, and when one fails?',
  });
  Object.assign(run.where, {
    overflow: slots.overflow,
    idle: slots.idle?.where,
    changed: changes.where,
  });
  return Object.assign(run, {
    call,
    peak: slots.peak,
    idleSince: slots.idle?.at,
    isInputIntact: isIntact(),
  });
}

function firstAfterFailure(): Where | undefined {
  return nextHandling('This was the first line to run after the failure:');
}

/** Inside a task that should not have started. */
function whereUnstopped(afterFailure: Where | undefined, label: string): Where | undefined {
  return introduced(
    `Your code first ran here after the failure, and then let ${label} start:`,
    afterFailure,
    hereAfter('guard', 'loop'),
  );
}

export function expectNoEarlyEnd({ call, endOfWork }: PoolRun): void {
  rule(
    (call.at ?? 0) >= endOfWork,
    () =>
      `The call resolved at ${call.at} ms, but a task ran until ${endOfWork} ms. Is every promise ` +
      'awaited? forEach does not wait for an async callback, and nor does map.',
  );
}

/**
 * At 10 ms A rejects, or else it ends and C throws in its slot. B ends in the next turn, ahead of any
 * timer or immediate, as I/O can.
 */
export async function expectStopByNextTurn(
  runPool: RunPool,
  how: 'fails' | 'throws' = 'fails',
): Promise<void> {
  const failing = how === 'fails' ? 'A' : 'C';
  const timeline = new Timeline(
    `5 tasks, limit 2; B ends first thing in the turn after ${failing} ${how}`,
  );
  let endB = (): void => {};
  let hasFailed = false;
  let isNextTurn = false;
  const startedLate: string[] = [];
  let afterFailure: Where | undefined;
  let where: Where | undefined;
  const fail = (): never => {
    hasFailed = true;
    afterFailure = how === 'fails' ? firstAfterFailure() : here();
    throw new Error(`${failing} failed`);
  };
  const a = (): Promise<void> =>
    timeline.work('task A', 10, () => {
      afterThisTurn(() => {
        isNextTurn = hasFailed;
        endB();
      });
      if (how === 'fails') fail();
    });
  const b = (): Promise<void> => {
    const row = timeline.begin('task B');
    return new Promise((resolve) => (endB = () => resolve(timeline.end(row))));
  };
  // One of these may take the free slot in the turn of the failure.
  const waiting = ['C', 'D', 'E'].map((name) => (): Promise<void> => {
    const label = `task ${name}`;
    if (name === failing) {
      timeline.mark(label, 'failed');
      fail();
    }
    if (isNextTurn && startedLate.push(label) === 1) where = whereUnstopped(afterFailure, label);
    return timeline.work(label, 10, () => {});
  });

  await play(() => runPool([a, b, ...waiting], 2));

  rule(
    startedLate.length === 0,
    `${failing} had failed in an earlier turn, yet ${startedLate[0]} started. Note a failure as soon as you catch it: a timer or setImmediate is too late.`,
    where,
  );
}

/** Why a valid limit that is huge made the call fail, as far as the error shows. */
export function whyLimitFailed({ call, limit, values }: PoolRun): string {
  const error = show(call.reason);
  if (error.includes('Invalid array length')) {
    return `${limit} is a valid limit, but too long for an array. How many slots can ${values.length} tasks use?`;
  }
  const isRefused = limit === Infinity && error.startsWith('RangeError') && !/stack/.test(error);
  const hint = ' Does your check let it through? Number.isInteger(Infinity) is false.';
  return `${limit} is a valid limit.${isRefused ? hint : ''}`;
}

function whereRejected({ call, failures, where }: PoolRun): Where | undefined {
  const { reason } = call;
  return reason instanceof Error && !failures.includes(reason)
    ? reason
    : introduced(
        'Your code first ran here after the failure, and ended at the line below:',
        where.afterFailure,
        lastLineOf(call),
      );
}

/** The call rejected with one of the failures of the first instant that had any. */
export function expectFirstFailure(run: PoolRun, likelyCause: string = ''): void {
  const { call, firstFailures, where } = run;
  const [first] = firstFailures;
  if (firstFailures.length === 0) resultOf(call, 'No task had failed.');
  rule(
    call.status === 'rejected' && firstFailures.some((reason) => Object.is(reason, call.reason)),
    () =>
      `The call should reject with the first failure, unchanged: ${show(first)}\nIt ${endingOf(call)}\n\n${likelyCause}`,
    whereRejected(run),
  );
  rule(
    !run.hasThrown,
    'A task threw, and so did your function, in place of returning a promise that rejects. Call each task inside an async function, or a try block.',
    where.started[run.started[run.started.length - 1]],
  );
}

/** Every rule of the contract that one run can break. */
export function expectContractKept(run: PoolRun): void {
  const { call, started, firstFailures, limit, where } = run;
  // A crash leaves slots idle too, but the crash is the thing to show.
  if (firstFailures.length === 0) resultOf(call, 'No task had failed.');
  rule(
    run.peak <= limit,
    () => `${run.peak} tasks ran at once, and the limit is ${limit}.`,
    where.overflow,
  );
  rule(
    started.every((name, index) => name === nameOf(index)),
    () => `The tasks were called as ${started.join(', ')}. Each is called once, in input order.`,
    where.started[started.find((name, index) => name !== nameOf(index)) ?? ''],
  );
  rule(
    run.idleSince === undefined,
    () => `A slot was free at ${run.idleSince} ms, and was not filled in that turn.`,
    where.idle,
  );
  // A pool that has lost a failure goes on starting tasks, but the loss is the thing to show.
  if (firstFailures.length > 0) expectFirstFailure(run);
  rule(
    run.startedAfterFailure.length === 0,
    () =>
      `Task ${run.startedAfterFailure[0]} started after another had failed with ${show(firstFailures[0])}`,
    where.unstopped,
  );
  rule(
    run.isInputIntact,
    'The array of tasks was changed. It belongs to the caller.',
    where.changed,
  );

  if (firstFailures.length === 0) {
    const results = call.value;
    expectNoEarlyEnd(run);
    rule(
      isSameList(results, run.values),
      () => `The results should be ${show(run.values)}, in input order. They are ${show(results)}.`,
    );
    rule(started.length === run.values.length, 'Some tasks were never called.');
  }
  rule(
    !isLate(call.at, run.endOfWork),
    () => `The call settled at ${call.at} ms, though its last task ended at ${run.endOfWork} ms.`,
    lastAwait(),
  );
  expectNothingLeft(call);
}
