import {
  endingOf,
  expectFailure,
  expectNothingLeft,
  isSameList,
  resultOf,
  rule,
  show,
  type Where,
} from '../support';
import type { WordsRun } from './time-slices';
import { expectYieldsTidied, whatIsNoTurn } from './turns';

export function expectVisited(run: WordsRun, likelyCause: string, where?: Where): void {
  const { visited, signal } = run;
  const wanted = signal.aborted ? run.wanted.slice(0, visited.length) : run.wanted;
  rule(
    isSameList(visited, wanted),
    () =>
      `visit should be called with ${show(wanted)}\nIt was called with ${show(visited)}\n\n${likelyCause}`,
    where ?? run.places.wrongWord ?? run.places.chunk,
  );
}

export const whyTooLong =
  'Do you compare clock.now() with the start of the slice for every word, and then await a ' +
  `real yield? ${whatIsNoTurn}`;

export function expectNoSliceTooLong(
  { slices, budgetMs }: WordsRun,
  likelyCause: string,
  where?: Where,
): void {
  for (const [index, { ms, lastWordMs, overrun }] of slices.entries()) {
    rule(
      ms - lastWordMs <= budgetMs,
      () =>
        `Slice ${index + 1} had used ${ms - lastWordMs} ms of its ${budgetMs}, and still took another word. ${likelyCause}`,
      where ?? overrun,
    );
  }
}

export function expectNoSliceTooShort(
  { slices, budgetMs }: WordsRun,
  likelyCause: string,
  where?: Where,
): void {
  for (const [index, { ms, ending }] of slices.slice(0, -1).entries()) {
    rule(
      ms >= budgetMs,
      () =>
        `Slice ${index + 1} ended after ${ms} ms of its ${budgetMs}, with more words ready. ${likelyCause}`,
      where ?? ending,
    );
  }
}

function expectPromise({ call, didThrowAtOnce }: WordsRun): void {
  rule(
    !didThrowAtOnce,
    () =>
      `Your function threw ${show(call.reason)} at once. It should return a promise that rejects. An async function takes care of this.`,
  );
}

/** The call failed with one of these, in a run where two things went wrong. */
export function expectEitherFailure(run: WordsRun, reasons: unknown[], scene: string): void {
  const { call } = run;
  rule(
    call.status === 'rejected' && reasons.includes(call.reason),
    () =>
      `${scene} The call should fail with ${reasons.map(show).join(' or ')}\nIt ${endingOf(call)}`,
  );
}

export function expectStoppedByAbort(run: WordsRun): void {
  const { call, signal, visitedAfterAbort } = run;
  expectPromise(run);
  rule(
    visitedAfterAbort.length === 0,
    () =>
      `${show(visitedAfterAbort[0])} was visited after the abort. Check the signal straight ` +
      'before every visit, the last one too, with no await between the two.',
    run.places.lateVisit,
  );
  if (!signal.aborted) {
    resultOf(call, 'The signal had not aborted yet.');
    expectVisited(run, 'The signal had not aborted yet.');
  }
  if (call.status === 'resolved' && run.visited.length === run.wanted.length) return;
  rule(
    Object.is(call.reason, signal.reason) ||
      (call.reason as Error | undefined)?.name !== 'AbortError',
    () =>
      `The call should fail with ${show(signal.reason)}\nIt ${endingOf(call)}\n\n` +
      'Throw signal.reason itself. A timer that is given the signal rejects with an AbortError instead.',
    run.places.abort,
  );
  expectFailure(
    call,
    signal.reason,
    call.status === 'resolved'
      ? 'Words were left, so the caller must hear of it. Do you return or break on an abort? Throw signal.reason.'
      : 'Throw signal.reason itself, whatever it is.',
  );
}

export function expectStreamed({ keptWaiting, signal, places }: WordsRun): void {
  const likelyCause = signal.aborted
    ? 'After an abort, do you skip the words but read on? Stop at the first word that you may not visit.'
    : 'Do you collect the text first, or hold back a word that white space has already ended?';
  rule(
    keptWaiting === undefined,
    () =>
      `The next chunk was asked for while ${show(keptWaiting)} was whole and not yet visited. ${likelyCause}`,
    places.earlyRead,
  );
}

export function expectTidy({ call, signal, isSourceOpen, places }: WordsRun): void {
  rule(
    !isSourceOpen,
    'The source was left open. Leaving a for await loop closes it. If you call next() yourself, ' +
      'call return() too.',
    places.read,
  );
  expectYieldsTidied(call, places.yield);
  expectNothingLeft(call, signal);
}

/** Every rule of the contract that one run can break. */
export function expectContractKept(run: WordsRun): void {
  const { call, plan } = run;
  if (plan.visitThrowsAt !== undefined || plan.sourceFailsAtEnd) {
    expectFailure(call, plan.reason, 'Is the failure caught and dropped, or replaced?');
  } else if (run.signal.aborted) {
    expectStoppedByAbort(run);
  } else {
    resultOf(call);
  }
  expectVisited(
    run,
    'A word ends at white space or at the end of the text, and nowhere else. Every word counts, and an empty chunk ends nothing.',
  );
  rule(
    run.visitedAfterEnd === undefined,
    () =>
      `The call settled before ${show(run.visitedAfterEnd)} was visited. Does it wait for the last of its work?`,
  );
  expectNoSliceTooLong(run, whyTooLong);
  if (!plan.isSourceSlow) {
    expectNoSliceTooShort(
      run,
      'Yield only once the budget is spent, counting from the last yield.',
    );
  }
  expectStreamed(run);
  expectTidy(run);
}
