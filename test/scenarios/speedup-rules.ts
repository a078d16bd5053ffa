import type { Runner, Timing } from 'katas/05-speedup/speedup';
import {
  afterThisTurn,
  endingOf,
  expectFailure,
  expectNothingLeft,
  expectRefusal,
  here,
  introduced,
  isSameList,
  lastWriteTo,
  type Outcome,
  play,
  range,
  resultOf,
  rule,
  show,
  showOnFailure,
  Timeline,
  type Where,
} from '../support';
import { failureOf, isFailing, perform, type Work } from './fake-work';
import { type Batch, handClock, labelOf, type MeasureBatch, slowdown } from './speedup';

type Speedup = (serial: Timing, concurrent: Timing) => number;

/** Room for a sum that is grouped another way, and no more. */
const exactly = 1e-12;
/** The tolerance of a spec that is not about precision. */
const roughly = 0.01;

/** A figure must be right, to within this share of itself. */
function expectFigure(
  name: string,
  actual: unknown,
  expected: number,
  likelyCause: string,
  tolerance: number,
  where?: Where,
): void {
  const isNear = (value: number, share: number): boolean =>
    typeof actual === 'number' && Math.abs(actual - value) <= value * share;
  rule(
    isNear(expected, tolerance),
    () => {
      const isGlobal = expected > 0 && isNear(expected * slowdown, 0.05);
      const cause = isGlobal
        ? 'That is the time on a global clock, such as Date.now() or performance.now(). Take every reading from clock.now().'
        : likelyCause;
      return `${name} should be ${expected}. It is ${show(actual)}.\n\n${cause}`;
    },
    where,
  );
}

/** A wrong time points at `where` or, in a batch, at the readings round its span. */
interface Measured {
  call: Outcome<Timing>;
  spans?: Batch['spans'];
  where?: Where;
}

/** The call must have resolved with a timing that holds these figures. */
export function expectTiming(
  { call, spans, where }: Measured,
  expected: Partial<Timing>,
  likelyCause: string,
  tolerance: number = roughly,
): void {
  const timing = resultOf(call, 'run resolved, so the call must too, with any tasks or none.');
  rule(
    Array.isArray(timing?.taskMs),
    () =>
      `The call should resolve with { wallMs, taskMs, sumMs, meanMs }. It resolved with ${show(timing)}.`,
  );
  const { taskMs, ...totals } = expected;
  rule(
    !taskMs || timing.taskMs.length === taskMs.length,
    () => `taskMs should be ${show(taskMs)}. It is ${show(timing.taskMs)}.\n\n${likelyCause}`,
    where ?? spans?.tasks.at(-1)?.whereTimed('taskMs'),
  );
  taskMs?.forEach((ms, index) => {
    const line = where ?? spans?.tasks[index]?.whereTimed('taskMs');
    expectFigure(`taskMs[${index}]`, timing.taskMs[index], ms, likelyCause, tolerance, line);
  });
  for (const [name, ms] of Object.entries(totals)) {
    const line =
      where ??
      (name === 'wallMs'
        ? spans?.run?.whereTimed(name)
        : lastWriteTo(name, `Your code set ${name} here:`));
    expectFigure(name, timing[name as keyof Timing], ms, likelyCause, tolerance, line);
  }
}

export function expectRunnerInCharge(batch: Batch): void {
  const { handed, steps, started, unasked, schedule, spans } = batch;
  rule(
    handed.length === 1,
    () => `run should be called once, even with no tasks. It was called ${handed.length} times.`,
    spans.run?.whereCalled(),
  );
  rule(
    handed[0] === steps.length,
    () => `run should get ${steps.length} wrappers, one per task. It got ${show(handed[0])}.`,
    spans.run?.whereCalled(),
  );
  rule(
    unasked === undefined,
    () =>
      `${labelOf(unasked ?? 0)} started before run had called its wrapper. Is each wrapper a function that calls its own task, and only when it is called itself?`,
    introduced(
      'Your code started that task, and called run, here:',
      spans.tasks[unasked ?? 0]?.whereCalled(),
      spans.run?.whereCalled(),
    ),
  );
  const wanted = (schedule.order ?? range(steps.length)).map(labelOf);
  rule(
    isSameList(started.toSorted(), wanted.toSorted()),
    () => `Each wrapper calls its task once. The calls were: ${started.join(', ') || 'none'}.`,
    (spans.tasks.at(-1) ?? spans.run)?.whereCalled(),
  );
}

export function expectOutcomesPassedOn({ seen, steps, spans }: Batch): void {
  seen.forEach((outcome, index) => {
    const step = steps[index];
    const wanted: Outcome<unknown> = isFailing(step)
      ? { status: 'rejected', reason: failureOf(step) }
      : { status: 'resolved', value: step.gives };
    rule(
      outcome.status === wanted.status &&
        Object.is(outcome.value, wanted.value) &&
        Object.is(outcome.reason, wanted.reason),
      () =>
        `${labelOf(index)} ${endingOf(wanted)}\nIts wrapper ${endingOf(outcome)}\n\nA wrapper only watches. Does it return the task's value, and let its failure through as it is?`,
      spans.tasks[index]?.whereCalled(),
    );
  });
}

export function expectRunFailure({ call, schedule, spans }: Batch): void {
  const cause = "Pass run's failure on as it is, whatever its value.";
  rule(
    call.status === 'rejected',
    () => `run failed with ${show(schedule.fails)}\nYour call resolved all the same.\n\n${cause}`,
    spans.run?.whereCalled(),
  );
  expectFailure(call, schedule.fails, cause);
}

export async function expectThrowPassedOn(
  measureBatch: MeasureBatch,
  failure: unknown,
): Promise<void> {
  new Timeline('run throws before it returns a promise');
  let where: Where | undefined;
  const run: Runner = () => {
    where = introduced('Your code called run here:', here());
    throw failure;
  };
  let promise: Promise<Timing> | undefined;

  const call = await play(() => (promise = measureBatch([], run, handClock())));

  expectFailure(call, failure, 'A throw from run counts as its rejection.');
  rule(
    promise !== undefined,
    'run threw, and so did your function, in place of returning a promise that rejects. Call run inside an async function, or a try block.',
    where,
  );
}

/** Every rule of the contract that one batch can break. */
export function expectContractKept(batch: Batch): void {
  const { call, schedule, steps } = batch;
  if ('fails' in schedule) {
    expectRunFailure(batch);
  } else {
    const taskMs = steps.map(({ ms, busyMs = 0 }) => busyMs + ms);
    const sumMs = taskMs.reduce((sum, ms) => sum + ms, 0);
    const meanMs = sumMs / (steps.length || 1);
    expectTiming(
      batch,
      { taskMs, wallMs: batch.wallMs },
      'Each time is one reading minus another, stored at its own place. Is it rounded or moved, or is a number such as 0 treated specially?',
      exactly,
    );
    expectTiming(batch, { sumMs, meanMs }, 'It covers all of taskMs, and is not rounded.', exactly);
  }
  expectRunnerInCharge(batch);
  expectOutcomesPassedOn(batch);
  rule(
    batch.isInputIntact,
    'The array of tasks was changed. It belongs to the caller.',
    batch.whereChanged,
  );
  expectNothingLeft(call);
}

/** Other code keeps the thread busy as soon as each turn ends. None of that may be measured. */
export async function expectNoTurnMeasured(measureBatch: MeasureBatch, work: Work): Promise<void> {
  const ends = isFailing(work) ? 'fails' : 'succeeds';
  new Timeline();
  showOnFailure(
    () => `a 10 ms task that ${ends}, with 500 ms of other work before and after its turn`,
  );
  const clock = handClock();
  let waitingAt: Where | undefined;
  const keepBusyAfterThisTurn = (): void =>
    afterThisTurn(() => {
      waitingAt = here();
      clock.advance(500);
    });
  const at = { runStart: 0, taskStart: 0, runEnd: 0 };
  const task = (): Promise<void> => {
    at.taskStart = clock.now();
    return perform(work, () => clock.advance(10));
  };
  const run: Runner = async (wrappers) => {
    at.runStart = clock.now();
    keepBusyAfterThisTurn();
    await Promise.allSettled(wrappers.map(async (wrapper) => wrapper()));
    at.runEnd = clock.now();
  };

  keepBusyAfterThisTurn();
  const call = await play(() => measureBatch([task], run, clock));

  resultOf(call);
  const cause =
    'Other code ran inside your measurement. Do you wait for a timer or setImmediate there?';
  rule(
    at.taskStart === at.runStart,
    `The task started a turn after its wrapper was called. ${cause}`,
    waitingAt,
  );
  expectTiming(
    { call, where: waitingAt },
    { taskMs: [10], wallMs: at.runEnd - at.runStart },
    cause,
  );
}

/** The outcome of `speedup`, with its two timings as the picture that a failure shows. */
function compare(speedup: Speedup, serial: Timing, concurrent: Timing): Outcome<number> {
  const inWords = ({ wallMs, taskMs }: Timing): string =>
    `wallMs ${wallMs}, taskMs [${taskMs.join(', ')}]`;
  const picture = `serial      ${inWords(serial)}\nconcurrent  ${inWords(concurrent)}`;
  // Each pair is a case of its own, so a trace shows only the one that failed.
  new Timeline();
  showOnFailure(() => picture);
  try {
    return { status: 'resolved', value: speedup(serial, concurrent) };
  } catch (reason) {
    return { status: 'rejected', reason };
  }
}

export function expectSpeedup(
  speedup: Speedup,
  timings: [Timing, Timing],
  expected: number,
  likelyCause: string,
): void {
  const { status, value, reason } = compare(speedup, ...timings);
  rule(
    status === 'resolved',
    () => `speedup should return ${expected}. It threw ${show(reason)}\n\n${likelyCause}`,
  );
  expectFigure('The speedup', value, expected, likelyCause, exactly);
}

export function expectNoSpeedup(
  speedup: Speedup,
  timings: [Timing, Timing],
  likelyCause: string,
  where?: Where,
): void {
  const outcome = compare(speedup, ...timings);
  rule(
    outcome.status === 'rejected',
    () =>
      `speedup should throw a RangeError. It returned ${show(outcome.value)}.\n\n${likelyCause}`,
    where,
  );
  expectRefusal(outcome, 'RangeError', likelyCause);
}
