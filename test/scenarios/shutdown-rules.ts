// The contract of kata 21, as rules over what the store and the callers saw.
import {
  endingOf,
  expectFailure,
  expectRefusal,
  isLate,
  isOnTime,
  type Outcome,
  resultOf,
  rule,
  show,
} from '../support';
import { failureOf, isFailing, type Work } from './fake-work';
import type { Run, Save } from './shutdown';

/** Every rule but the one on timers. */
export function expectNothingLost(run: Run): void {
  const { store, signals, played } = run;
  resultOf(played);
  rule(
    store.extra === undefined,
    `The store was given ${show(store.extra?.note)}, once more than it was saved.`,
    store.extra?.where,
  );
  store.saves.forEach(expectAnswered);
  if (signals.length > 0) expectClosed(run);
  else rule(store.closes.length === 0, 'The store was closed unasked.', store.closes[0]?.where);
}

export function expectContractKept(run: Run): void {
  expectNothingLost(run);
  const { played, signals } = run;
  rule(
    played.leftover === undefined,
    `The shutdown was over at ${signals[0]?.call.at} ms, and left a timer set. Node waits for a ` +
      'timer before it exits. Is clearTimeout called on every path, a failing one too?',
    played.leftoverOrigin,
  );
}

function expectEndsAs(call: Outcome<void>, work: Work, cause: string): void {
  if (isFailing(work)) expectFailure(call, failureOf(work), cause);
  else resultOf(call, cause);
}

function expectAnswered({ name, work, madeAt, isAfterSignal, call, write }: Save): void {
  if (isAfterSignal) {
    const came = `Save ${name} came at ${madeAt} ms, after shutdown had been called`;
    rule(
      write === undefined,
      `${came}, and was sent to the store. It should be refused, so that its caller can go elsewhere.`,
      write?.where,
    );
    expectRefusal(call, 'ShuttingDownError', `${came}.`);
    rule(!isLate(call.at, madeAt), `${came}, and was not refused until ${call.at} ms.`, call);
    return;
  }
  rule(write !== undefined, `Save ${name} was never written. It ${endingOf(call)}`, call);
  rule(
    !isLate(write.start, madeAt),
    `Save ${name} came at ${madeAt} ms, and waited until ${write.start} ms. Writes run side by side.`,
    write.where,
  );
  if (work.ms === Infinity) {
    rule(
      call.status === 'pending',
      `Write ${name} never ends, yet its save ${endingOf(call)}`,
      call,
    );
    return;
  }
  expectEndsAs(call, work, `Save ${name} should end as its write did.`);
  rule(
    isOnTime(call.at, write.end),
    `Write ${name} ended at ${write.end} ms, but its save settled at ${call.at} ms.`,
    call,
  );
}

function expectClosed({ store, signals, graceMs }: Run): void {
  const [close, second] = store.closes;
  const [first] = signals;
  rule(
    close !== undefined,
    `The store was never closed. shutdown ${endingOf(first.call)}`,
    first.call,
  );

  const graceEnd = first.madeAt + graceMs;
  const [lost] = close.unfinished;
  rule(
    lost === undefined || close.start >= graceEnd,
    `The store was closed at ${close.start} ms, while it was still writing note ${lost?.name}. ` +
      `The grace ran until ${graceEnd} ms.`,
    close.after,
  );
  const ends = store.saves.flatMap(({ write }) => write?.end ?? []);
  // No timer is shorter than 1 ms.
  const timerEnd = first.madeAt + Math.max(graceMs, 1);
  const dueAt = Math.min(timerEnd, Math.max(first.madeAt, ...ends));
  rule(
    !isLate(close.start, dueAt),
    `The store was closed at ${close.start} ms, though ` +
      `${dueAt === timerEnd ? 'the grace had run out' : 'nothing was left to wait for'} at ${dueAt} ms.`,
    close.after,
  );
  rule(second === undefined, `The store was closed again at ${second?.start} ms.`, second?.where);

  for (const [index, { madeAt, call }] of signals.entries()) {
    const settled = `Call ${index + 1} of shutdown settled at ${call.at} ms`;
    rule(
      (call.at ?? 0) >= close.end,
      `${settled}, but the store was not closed until ${close.end} ms. Its caller now ends the process.`,
      call,
    );
    expectEndsAs(call, store.closing, `Call ${index + 1} of shutdown should end as close did.`);
    rule(!isLate(call.at, Math.max(madeAt, close.end)), `${settled}, long after close had.`, call);
  }
}
