import type { Steps } from 'katas/03-save-then-notify/save-then-notify';
import {
  Changes,
  endingOf,
  expectFailure,
  expectNothingLeft,
  here,
  hereAfter,
  introduced,
  isLate,
  isProbed,
  isSameList,
  lastAwait,
  lend,
  play,
  type Played,
  resultOf,
  rule,
  show,
  Slots,
  Timeline,
  type Where,
} from '../support';
import { failureOf, isFailing, performOn, toWork, type Work } from './fake-work';

export type PublishMinutes = (meeting: string, steps: Steps) => Promise<number>;

export type StepName = keyof Steps;

/** What each step does. A bare number is its duration, 10 ms unless given. */
export type Plans = Partial<Record<StepName, number | Work>>;

export interface Meeting {
  name: string;
  notes: string;
  attendees: string[];
  minutesId: number;
}

export const retro: Meeting = {
  name: 'retro',
  notes: 'Ship on Friday',
  attendees: ['Bo', 'Ada'],
  minutesId: 42,
};

/** The dependency graph: what must have succeeded before each step may start. */
const needs: Record<StepName, StepName[]> = {
  readNotes: [],
  readAttendees: [],
  saveMinutes: ['readNotes', 'readAttendees'],
  saveLink: ['saveMinutes'],
  notify: ['saveMinutes', 'saveLink'],
};

export const stepNames = Object.keys(needs) as StepName[];

interface StepCall {
  step: StepName;
  args: unknown[];
  /** The steps that were under way when it was called. */
  alongside: StepName[];
  /** The steps that it needs, and that had not succeeded by then. */
  missing: StepName[];
  where?: Where;
  /** For each argument, the line that made it. */
  madeAt: (Where | undefined)[];
}

export interface Run {
  call: Played<number>;
  meeting: Meeting;
  calls: StepCall[];
  failures: Map<StepName, unknown>;
  /** The first step that could have started in some turn, and did not. */
  late?: { step: StepName; readyAt: number; where?: Where };
  /** The steps that were under way when the call settled. */
  abandoned: StepName[];
  endOfWork: number;
  /** Set if the array that readAttendees gave was changed. */
  change?: { where?: Where };
}

/** Publishes one meeting's minutes, and records what was done with the steps. */
export async function runSteps(
  publishMinutes: PublishMinutes,
  plans: Plans,
  meeting: Meeting = retro,
  keyOrder: readonly StepName[] = stepNames,
): Promise<Run> {
  const timeline = new Timeline('publishMinutes');
  const run: Omit<Run, 'call'> = {
    meeting,
    calls: [],
    failures: new Map(),
    abandoned: [],
    endOfWork: 0,
  };
  const attendees = lend(meeting.attendees);
  const changes = new Changes();
  const values: Partial<Record<StepName, unknown>> = {
    readNotes: meeting.notes,
    readAttendees: changes.watch(attendees.given),
    saveMinutes: meeting.minutesId,
  };
  const running = new Set<StepName>();
  const succeeded = new Set<StepName>();
  const missingFor = (step: StepName): StepName[] =>
    needs[step].filter((need) => !succeeded.has(need));

  const ready = (): StepName[] =>
    stepNames.filter((step) => !callOf(run, step) && missingFor(step).length === 0);
  const slots = new Slots(timeline, Infinity, ready);

  const start = (step: StepName, args: unknown[]): Promise<unknown> => {
    const work = toWork(plans[step] ?? 10);
    run.calls.push({
      step,
      args,
      alongside: [...running],
      missing: missingFor(step),
      where: here(),
      madeAt: args.map((_, index) => hereAfter(`argument ${index + 1}`)),
    });
    running.add(step);
    const finish = (): unknown => {
      running.delete(step);
      run.endOfWork = timeline.now();
      if (isFailing(work)) {
        run.failures.set(step, failureOf(work));
      } else {
        succeeded.add(step);
        slots.lookAfterThisTurn();
      }
      return values[step];
    };
    return performOn(timeline, step, work, finish);
  };
  const steps = Object.fromEntries(
    keyOrder.map((step) => [step, (...args: unknown[]) => start(step, args)]),
  ) as unknown as Steps;

  const call = await play(() => publishMinutes(meeting.name, steps), {
    ifStuck: 'Does it settle after the notice, and also when a step fails?',
  });
  const abandoned = timeline.rows
    .filter(({ end = Infinity }) => end > (call.at ?? 0))
    .map(({ label }) => label as StepName);
  const late = slots.idle && {
    step: slots.idle.waiting as StepName,
    readyAt: slots.idle.at,
    where: slots.idle.where,
  };
  const change = attendees.isIntact() ? undefined : { where: changes.where };
  return Object.assign(run, { abandoned, call, late, change });
}

export function callOf({ calls }: Pick<Run, 'calls'>, step: StepName): StepCall | undefined {
  return calls.find((call) => call.step === step);
}

/** The lines that called these steps. */
export function whereCalled(run: Run, ...steps: StepName[]): Where | undefined {
  if (!isProbed()) return undefined;
  const calls = run.calls.filter(({ step }) => steps.includes(step));
  const names = new Set(calls.map(({ step }) => step));
  return introduced(
    `Your code called ${[...names].join(', and then ')} here:`,
    ...calls.map(({ where }) => where),
  );
}

/** The call passed on this step's failure. */
export function expectFailureOf(run: Run, step: StepName): void {
  const cause = 'Is the step awaited? Is its failure caught and dropped, or wrapped?';
  const { call, failures } = run;
  if (!failures.has(step)) resultOf(call, 'No step had failed.');
  rule(failures.has(step), `${step} was never called, though no step failed.`);
  rule(
    call.status === 'rejected',
    () =>
      `${step} failed with ${show(failures.get(step))}\nYour call resolved all the same.\n\n${cause}`,
    whereCalled(run, step),
  );
  expectFailure(call, failures.get(step), cause);
}

export function expectNothingAbandoned(run: Run): void {
  const [step] = run.abandoned;
  rule(
    run.abandoned.length === 0,
    () =>
      `The call resolved before ${step} ended, so its caller could never learn of a failure there. Is that step awaited?`,
    whereCalled(run, step),
  );
}

export function expectEachCalledOnce(run: Run): void {
  for (const step of stepNames) {
    const times = run.calls.filter((call) => call.step === step).length;
    rule(
      times <= 1,
      () => `${step} was called ${times} times. Each step is taken only once.`,
      whereCalled(run, step),
    );
    rule(
      times === 1 || run.failures.size > 0,
      () => `${step} was never called, though no step failed.`,
    );
  }
}

/** The step was not called until all that it needs had succeeded. */
export function expectNotEarly(run: Run, step: StepName): void {
  const { missing = [] } = callOf(run, step) ?? {};
  const need = missing.find((name) => run.failures.has(name)) ?? missing.at(0);
  rule(
    need === undefined,
    () =>
      run.failures.has(need as StepName)
        ? `${step} was called, though ${need} failed. Is ${need} awaited first? Does a catch or a finally carry on after its failure?`
        : `${step} started before ${need} had ended. Calling a step only starts it. Await its promise first: nothing else, not even a long timer, tells you that it has ended.`,
    need && whereCalled(run, need, step),
  );
}

export function argumentsFor(meeting: Meeting, step: StepName): unknown[] {
  const { name, notes, attendees, minutesId } = meeting;
  if (step === 'saveMinutes') return [notes, attendees];
  if (step === 'saveLink') return [name, minutesId];
  return step === 'notify' ? [name, attendees] : [name];
}

/** Further arguments do no harm, and a copy of the attendees will do. */
export function beginsWith(args: unknown[], expected: unknown[]): boolean {
  return expected.every((value, index) =>
    Array.isArray(value) ? isSameList(args[index], value) : Object.is(args[index], value),
  );
}

export function expectRightArguments(run: Run, step: StepName): void {
  const expected = argumentsFor(run.meeting, step);
  const args = callOf(run, step)?.args.slice(0, expected.length) ?? expected;
  const list = (values: unknown[]): string =>
    values.map((value) => show(value).replace(/^Promise \{.*/s, 'a promise')).join(', ');
  rule(
    beginsWith(args, expected),
    () =>
      `Expected: ${step}(${list(expected)})\nReceived: ${step}(${list(args)})\n\n` +
      'Is each value awaited, and passed on as it is, in the right place?',
    callOf(run, step)?.madeAt[
      expected.findIndex((value, at) => !beginsWith([args[at]], [value]))
    ] ?? whereCalled(run, step),
  );
}

export function expectNoIdling({ late, call, endOfWork }: Run): void {
  rule(
    late === undefined,
    () =>
      `${late?.step} had all that it needs at ${late?.readyAt} ms, but did not start in that turn ` +
      'of the event loop. Is it waiting for a timer, setImmediate, or a step that it does not need?',
    late?.where,
  );
  rule(
    !isLate(call.at, endOfWork),
    () => `The last step ended at ${endOfWork} ms, but the call went on until ${call.at} ms.`,
    lastAwait(),
  );
}

/** Every rule of the contract that one run can break. */
export function expectContractKept(run: Run): void {
  const { call, failures, meeting } = run;
  if (failures.size > 0) {
    const [[step, reason]] = failures;
    rule(
      call.status === 'rejected' && [...failures.values()].includes(call.reason),
      () =>
        `The call should reject with the failure of ${step}, unchanged: ${show(reason)}\n` +
        `It ${endingOf(call)}`,
      call.status === 'resolved' ? whereCalled(run, step) : call,
    );
  } else {
    rule(
      resultOf(call, 'No step failed.') === meeting.minutesId,
      () => `The call should resolve with the id, ${meeting.minutesId}, not ${show(call.value)}.`,
    );
    expectNothingAbandoned(run);
  }
  expectEachCalledOnce(run);
  rule(
    !run.change,
    'The array of attendees was changed. It belongs to readAttendees, which may hand it out again.',
    run.change?.where,
  );
  for (const step of stepNames) {
    expectNotEarly(run, step);
    expectRightArguments(run, step);
  }
  expectNoIdling(run);
  expectNothingLeft(call);
}
