import {
  endingOf,
  expectFailure,
  expectNothingLeft,
  introduced,
  isProbed,
  mentionOf,
  resultOf,
  rule,
  show,
  type Where,
} from '../support';
import { type PipelineRun, type Step, type StepCall, steps } from './abortable-pipeline';

export function callOf(run: PipelineRun, step: Step): StepCall | undefined {
  return run.calls.find((call) => call.step === step);
}

export function lineOf(run: PipelineRun, step: Step | undefined): Where | undefined {
  if (!step || !isProbed()) return undefined;
  return introduced(`${step} was called here:`, callOf(run, step)?.lines.call);
}

/** The run must have got as far as this step. */
export function expectReached(run: PipelineRun, step: Step): void {
  if (callOf(run, step)) return;
  const message = `${step} was never called, though nothing had gone wrong before it.`;
  resultOf(run.call, message);
  rule(false, message);
}

export function expectStepsInTurn(run: PipelineRun): void {
  const { calls } = run;
  const names = calls.map(({ step }) => step);
  for (const [index, { step, overlaps, lines }] of calls.entries()) {
    rule(
      !overlaps,
      () =>
        `${step} was called while ${overlaps} was still running. Is ${overlaps} awaited to its end?`,
      lineOf(run, overlaps),
    );
    if (step === 'close') continue;
    rule(
      step === steps[index],
      () =>
        `The calls were ${names.join(', ')}. The order is ${steps.join(', ')}, each at most once.`,
      lines.call,
    );
    rule(
      !calls[index - 1]?.failure,
      () =>
        `${step} was called after ${names[index - 1]} had failed. Is that failure caught and dropped?`,
      lineOf(run, names[index - 1]),
    );
  }
}

export function expectValuesHandedOn(run: PipelineRun): void {
  for (const { step, args, lines } of run.calls.filter((call) => call.step !== 'open')) {
    const [source, value] = step === 'commit' ? ['execute', run.result] : ['open', run.resource];
    rule(
      Object.is(args[0], value),
      () =>
        `${step} should get the very value that ${source} resolved with, ${show(value)}. It got ${show(args[0])}.`,
      lines.call,
    );
  }
}

export function expectCalledAsMethods({ calls }: PipelineRun): void {
  for (const { step, isOnJob, lines } of calls) {
    rule(
      isOnJob,
      `${step} was called without its job, so "this" is lost inside it. Write job.${step}(...): do not take it out of the job or copy the job.`,
      lines.call,
    );
  }
}

export function expectSignalPassedDown(run: PipelineRun): void {
  const { misinformed } = run;
  rule(
    misinformed === undefined,
    `${misinformed} should get a signal that aborts when the caller's does, with the same reason, and not before. The simplest is the caller's own.`,
    lineOf(run, misinformed),
  );
}

export function expectNothingStartedLate({ calls }: PipelineRun, likelyCause?: string): void {
  for (const [index, { step, follows, lines }] of calls.entries()) {
    if (step === 'close' || !follows) continue;
    const check = follows === 'abort' ? 'the signal' : 'job.disposed';
    const usualCause =
      index === 0
        ? `Do you read ${check} before you open anything?`
        : `A stage can resolve all the same. Do you read ${check} afresh just before ${step}?`;
    const before = likelyCause === gapCause ? lines.await : undefined;
    const where = before
      ? introduced(`Your last await, and then the call of ${step}, were here:`, before, lines.call)
      : lines[follows]
        ? introduced(
            `Your last look at ${check}, and the call of ${step}, were here:`,
            lines[follows],
            lines.call,
          )
        : lines.call;
    rule(false, `${step} was called after the ${follows}. ${likelyCause ?? usualCause}`, where);
  }
}

export function expectCloseCalled(run: PipelineRun, message: string): void {
  if (callOf(run, 'close')) return;
  const close = mentionOf('close', 'Your code names close here, but did not call it:');
  const lead = 'Your last check, and a close that was not called, are here:';
  const isCancelled = close && run.lastCheck && run.landed.length > 0;
  rule(false, message, isCancelled ? introduced(lead, run.lastCheck, close) : close);
}

export function expectClosedOnce(
  run: PipelineRun,
  ifNever: string = 'Does every way out lead through close?',
): void {
  const open = callOf(run, 'open');
  const closes = run.calls.filter(({ step }) => step === 'close');
  if (!open || open.failure) {
    rule(
      closes.length === 0,
      'close was called, but nothing had been opened. Does your try block begin too early?',
      open
        ? introduced(
            'open failed, and close was called, here:',
            open.lines.call,
            closes[0]?.lines.call,
          )
        : lineOf(run, 'close'),
    );
    return;
  }
  expectCloseCalled(run, `open resolved, but close was never called. ${ifNever}`);
  rule(
    closes.length === 1,
    `close was called ${closes.length} times. Do two paths both close, such as a catch and a finally?`,
    introduced('It was called here:', ...closes.map(({ lines }) => lines.call)),
  );
  const [{ overlaps, endedAt = Infinity }] = closes;
  rule(
    !overlaps,
    `close was called while ${overlaps} was still using the resource. Await the stage itself: an abort does not end it, and nor does losing a race.`,
    lineOf(run, overlaps),
  );
  rule(
    (run.call.at ?? 0) >= endedAt,
    'The call settled before close had ended. Is close awaited on this path, and nothing raced against it?',
    lineOf(run, 'close'),
  );
}

/** The error itself, and those that it holds. */
function unpack(error: unknown, depth: number = 3): unknown[] {
  if (typeof error !== 'object' || error === null || depth === 0) return [error];
  const keys = Array.isArray(error)
    ? Object.keys(error)
    : ['errors', 'cause', 'error', 'suppressed'];
  const held = keys.filter((key) => key in error).map((key): unknown => Reflect.get(error, key));
  return [error, ...held.flatMap((inner) => unpack(inner, depth - 1))];
}

interface RightError {
  name: () => string;
  matches(error: unknown): boolean;
}

const exactly = (value: unknown): RightError => ({
  name: () => show(value),
  matches: (error) => Object.is(error, value),
});

/** The errors that the call may fail with, leaving close aside. */
function rightErrors(run: PipelineRun): RightError[] {
  const failure = run.calls.find(({ step, failure }) => failure && step !== 'close')?.failure;
  if (!failure && callOf(run, 'commit')) return [];
  const disposed: RightError = {
    name: () => 'a DisposedError',
    matches: (error) => run.isDisposedError(error),
  };
  return [
    ...(failure ? [exactly(failure.error)] : []),
    ...run.landed.map((how) => (how === 'abort' ? exactly(run.signal.reason) : disposed)),
  ];
}

export function expectRightEnding(run: PipelineRun, likelyCause: string): void {
  const { call } = run;
  const earlier = rightErrors(run);
  const closing = callOf(run, 'close')?.failure;
  if (earlier.length === 0) {
    expectReached(run, 'commit');
    if (closing) {
      rule(
        call.status === 'rejected',
        () =>
          `close failed with ${show(closing.error)}, and so should the call. It ${endingOf(call)}\n\n${likelyCause}`,
        lineOf(run, 'close'),
      );
      const cause =
        run.landed.length > 0
          ? 'commit had succeeded, so the cancellation does not count.'
          : likelyCause;
      return expectFailure(call, closing.error, cause);
    }
    const value = resultOf(call, likelyCause);
    return rule(
      Object.is(value, run.result),
      () =>
        `The call should resolve with the very value that execute did, ${show(run.result)}. It resolved with ${show(value)}.`,
    );
  }

  const choices = closing ? [...earlier, exactly(closing.error)] : earlier;
  const isHeld = (right: RightError): boolean =>
    unpack(call.reason).some((error) => right.matches(error));
  const holdsBoth = closing !== undefined && isHeld(exactly(closing.error)) && earlier.some(isHeld);
  const hasFailed = call.status === 'rejected';
  // A wrong error of the answer's own making is shown where it was made.
  const where = hasFailed && typeof call.reason === 'object' ? (call.reason ?? call) : call;
  rule(
    hasFailed && (holdsBoth || choices.some((right) => right.matches(call.reason))),
    () => {
      const wanted = [
        ...choices.map(({ name }) => name()),
        ...(closing ? ['one that holds both'] : []),
      ];
      const copy = hasFailed && wanted.includes(show(call.reason)) ? ', which is only a copy' : '';
      return `The call should fail with ${wanted.join(', or ')}\nIt ${endingOf(call)}${copy}\n\n${likelyCause}`;
    },
    where,
  );
}

export const gapCause =
  'A cancellation can land in any microtask. Is there an await, a .then or a return from an async helper between your check and this step?';

/** Every rule of the contract that one run can break. */
export function expectContractKept(run: PipelineRun, ifStartedLate?: string): void {
  expectNothingStartedLate(run, ifStartedLate);
  expectStepsInTurn(run);
  expectClosedOnce(run);
  expectValuesHandedOn(run);
  expectCalledAsMethods(run);
  expectSignalPassedDown(run);
  expectRightEnding(run, 'Is an error dropped, wrapped or replaced on this path?');
  rule(run.areInputsIntact, 'The job or the signal was changed. They belong to the caller.');
  expectNothingLeft(run.call, run.signal);
}
