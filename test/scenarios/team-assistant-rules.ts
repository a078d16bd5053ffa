import { types } from 'node:util';
import {
  endingOf,
  expectFailure,
  expectNothingLeft,
  isLate,
  isSameList,
  mentionOf,
  resultOf,
  rule,
  show,
  type Where,
} from '../support';
import { readAborted, type Run } from './team-assistant';
import { reordering } from './team-assistant-lines';

/** A call may be in the middle of a yield of several 0 ms timers, each of which takes 1 ms. */
const longestYieldMs = 4;

export function expectCounts(
  run: Run,
  wanted: Map<string, number>,
  likelyCause: string,
  where?: Where,
): void {
  rule(
    run.saves.length === 1,
    `save should be called once, not ${run.saves.length} times.`,
    run.lines.get('save'),
  );
  const [saved] = run.saves;
  rule(
    types.isMap(saved) &&
      saved.size === wanted.size &&
      [...wanted].every(([word, count]) => saved.get(word) === count),
    () => `save should get ${show(wanted)}\nIt got ${show(saved)}\n\n${likelyCause}`,
    where ?? run.slices.at(-1)?.lines.count ?? run.lines.get('save'),
  );
}

function expectNoticeAfterSave({ notices, id, lines }: Run): void {
  rule(
    notices.every(({ isEarly }) => !isEarly),
    'notify was called before the save had succeeded. Is the save awaited, and its failure let through?',
    lines.get('save'),
  );
  rule(
    notices.length === 1 && notices[0].id === id,
    () =>
      `notify should be called once, with the id from save, ${show(id)}. Its calls were ` +
      `${show(notices.map((notice) => notice.id))}. Once the save has begun, only its own ` +
      'failure may prevent the notice.',
    lines.get('notify') ?? mentionOf('notify', 'This line did not call it:') ?? lines.get('save'),
  );
}

export function expectSlotsFilled({ slots: { idle } }: Run): void {
  rule(
    idle === undefined,
    () =>
      `A slot was free at ${idle?.at} ms, and read ${idle?.waiting} did not start in that turn. Do you wait for a whole group or a timer, or deal out the names in advance?`,
    idle?.where,
  );
}

export function expectNoLongSlice({ slices, limits }: Run): void {
  const index = slices.findIndex((slice) => slice.msBeforeLastLine > limits.sliceMs);
  rule(
    index < 0,
    () =>
      `Slice ${index + 1} began another line after ${slices[index].msBeforeLastLine} ms, and ` +
      `sliceMs is ${limits.sliceMs}. Do you read services.clock between every two lines? Only a ` +
      'real turn ends a slice: a new document does not.',
    slices[index]?.lines.clock ?? slices[index]?.lines.count,
  );
}

export function expectNoShortSlice({ slices, limits }: Run): void {
  const index = slices.findIndex(
    ({ ms, endsDocument }, at) => at > 0 && !endsDocument && ms < limits.sliceMs / 2,
  );
  rule(
    index < 0,
    () =>
      `Slice ${index + 1} used only ${slices[index].ms} of its ${limits.sliceMs} ms. Do you yield ` +
      'only when the time is up, and note the start of the next slice after the yield?',
    slices[index]?.lines.clock ?? slices[index]?.lines.yield,
  );
}

export function expectNoSleep({ slices }: Run): void {
  for (const [index, { timers, lines }] of slices.slice(1).entries()) {
    const before = slices[index].timers;
    const ms = timers.delayMs - before.delayMs;
    // A 0 ms timer takes 1 ms.
    rule(
      ms <= timers.count - before.count,
      `Your code slept for ${ms} ms between two slices. A yield needs no delay.`,
      lines.yield,
    );
  }
}

/** A failure may have been lost, or have ended the call while no running read was told of it. */
function failureHandler({ stops: [first], untold, call }: Run): Where | undefined {
  if (first?.cause !== 'failure') return undefined;
  if (call.status === 'resolved') return first.where;
  return untold.length > 0 ? call : undefined;
}

export function expectNothingStartedLate(run: Run): void {
  const { lateStarts, stops } = run;
  rule(
    lateStarts.length === 0,
    () =>
      `After the ${stops[0].cause}, ${lateStarts[0].what} still began. Is there a check just before ` +
      `it, with no await between, and does that check know of the ${stops[0].cause}?`,
    failureHandler(run) ?? lateStarts[0]?.where,
  );
}

export function expectReadsTold(run: Run): void {
  const { untold, stops, lines } = run;
  rule(
    untold.length === 0,
    () =>
      `After the ${stops[0].cause}, ${untold[0]} ran on with a signal that had not aborted. ` +
      `Rejecting stops nothing. Does the ${stops[0].cause} reach the signal that you pass to read?`,
    failureHandler(run) ?? lines.get(untold[0]),
  );
}

function whyNotItsReason({ status, reason }: Run['call'], cause: string): string {
  if (status === 'resolved') return `The job went on as if there had been no ${cause}.`;
  return reason === readAborted
    ? 'A stopped read rejects with an AbortError of its own, which must not take its place.'
    : 'Is its reason kept, and passed on as it is?';
}

/** It failed with the reason of the first stop, and no later than its running reads ended. */
export function expectFirstReason({ call, stops, endOfWork }: Run): void {
  rule(stops.length > 0, 'The save began before the job could be stopped. Do steps 1 to 3 pass?');
  const [first] = stops;
  // A failure has until the end of its turn to stop the job, so another stop may overtake it.
  const rivals = stops.filter(({ at }) => first.cause === 'failure' && at === first.at);
  const { cause, reason, at, where } = rivals.find((stop) => stop.reason === call.reason) ?? first;
  const advice = `The ${cause} came first, at ${at} ms. ${whyNotItsReason(call, cause)}`;
  if (cause === 'deadline') {
    rule(
      call.status === 'rejected' && (call.reason as Error | undefined)?.name === 'TimeoutError',
      () =>
        'The call should fail with an error whose name is "TimeoutError".\n' +
        `It ${endingOf(call)}\n\n${advice}`,
    );
  } else {
    rule(
      call.status !== 'resolved' || cause !== 'failure',
      () => `The call should fail with ${show(reason)}\nIt ${endingOf(call)}\n\n${advice}`,
      where,
    );
    const isUndefined = reason === undefined && call.status === 'rejected';
    expectFailure(
      call,
      reason,
      isUndefined ? 'abort(undefined) makes up a reason. Keep the failure itself.' : advice,
    );
  }
  rule(
    (call.at ?? 0) >= at,
    `The call failed at ${call.at} ms, before the ${cause} at ${at} ms. Is the timer set for the whole of deadlineMs?`,
  );
  expectSettledBy(call, Math.max(at, endOfWork));
}

function expectSettledBy(call: Run['call'], due: number): void {
  rule(
    !isLate(call.at, due + longestYieldMs),
    () =>
      `The call settled only at ${call.at} ms, after its work had ended. What was it waiting for?`,
  );
}

export function expectStopped(run: Run): void {
  expectNothingStartedLate(run);
  expectReadsTold(run);
  expectFirstReason(run);
  rule(run.saves.length + run.notices.length === 0, 'A stopped job must neither save nor notify.');
}

export function expectFinished(run: Run): void {
  const { call, id, endOfWork } = run;
  const result = resultOf(
    call,
    'Nothing stopped the job before its save began, and after that nothing may.',
  );
  expectNoticeAfterSave(run);
  rule(
    result === id,
    () => `The call should resolve with the id from save, ${show(id)}, not ${show(result)}.`,
  );
  rule(
    (call.at ?? 0) >= endOfWork,
    'The call resolved before notify had ended. Is it awaited?',
    run.lines.get('notify'),
  );
  expectSettledBy(call, endOfWork);
}

/** Every rule of the contract that one run can break. */
export function expectContractKept(run: Run): void {
  const { names, slots, started, limits, lateFailures } = run;
  rule(
    slots.peak <= limits.maxReads,
    `${slots.peak} reads ran at once, which is more than maxReads.`,
    run.overflow,
  );
  rule(
    isSameList(started, names.slice(0, started.length)),
    () =>
      `The names were ${show(names)}, and the reads began as ${show(started)}. Each name is read once, in input order.`,
    reordering() ?? run.lines.get(`read ${started[0]}`),
  );
  rule(
    run.isInputIntact(),
    'The array of names was changed. It belongs to the caller.',
    run.changes.where,
  );
  expectSlotsFilled(run);
  expectNoLongSlice(run);

  if (run.stops.length > 0) {
    expectStopped(run);
  } else if (lateFailures.length > 0) {
    expectFailure(run.call, lateFailures[0], 'Once the save has begun, only a failure counts.');
    rule(
      run.notices.every(({ isEarly }) => !isEarly),
      'notify was called though the save had not succeeded.',
    );
    rule(run.saves.length === 1 && run.notices.length <= 1, 'A failed call was made again.');
    expectSettledBy(run.call, run.endOfWork);
  } else {
    expectFinished(run);
    expectNoShortSlice(run);
    expectCounts(run, run.keywords, 'Is every line of every document counted, once?');
  }
  rule(
    !run.hasCountedEarly,
    'Counting began before every document had been read.',
    run.slices.at(0)?.lines.count,
  );
  expectNothingLeft(run.call, run.controller.signal);
}
