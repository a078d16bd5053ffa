// Calls of forEachWord that share a signal, while their chunks and the abort fall in one turn.
import {
  afterMicrotasks,
  endingOf,
  expectNothingLeft,
  FakeClock,
  here,
  isSameList,
  mentionOf,
  newCaller,
  play,
  promiseForAnswer,
  resultOf,
  rule,
  type Schedule,
  show,
  showOnFailure,
  type Where,
} from '../support';
import { nameOf, perform, workFor } from './fake-work';
import type { ForEachWord } from './time-slices';

/** The least that a source can be: no generator, with no `return`, and each reader starts afresh. */
export function plainSource(...reads: (() => Promise<string>)[]): AsyncIterable<string> {
  return {
    [Symbol.asyncIterator]() {
      const rest = [...reads];
      return {
        next: () =>
          rest
            .shift()?.()
            .then((value) => ({ value, done: false })) ??
          promiseForAnswer((resolve) => resolve({ value: undefined, done: true })),
      };
    },
  };
}

/** Each thing is the one chunk of a call. The abort's microtasks count from the first read. */
export async function expectAbortRaceHandled(
  forEachWord: ForEachWord,
  { things, event }: Schedule,
): Promise<void> {
  const controller = newCaller();
  const { signal } = controller;
  const options = { signal, clock: new FakeClock(0, 0), budgetMs: 10 };
  showOnFailure(() =>
    [
      'In microtasks after a chunk is first asked for:',
      ...things.map(
        ({ microtasks, isFailing }, index) =>
          `  ${microtasks}: the source of call ${nameOf(index)} ${isFailing ? 'fails' : "gives 'a b'"}`,
      ),
      `  ${event.microtasks}: the signal aborts. Every call was given that signal.`,
    ].join('\n'),
  );

  let isAbortDue = false;
  let lateVisit: Where | undefined;
  const calls = things.map((thing, index) => {
    const work = workFor({ ...thing, ms: 0 }, index);
    const visited: string[] = [];
    const late: string[] = [];
    const read = (): Promise<string> => {
      if (!isAbortDue) afterMicrotasks(event.microtasks, () => controller.abort('cancelled'));
      isAbortDue = true;
      return perform(work, () => 'a b');
    };
    const visit = (word: string): void => {
      (signal.aborted ? late : visited).push(word);
      if (signal.aborted) lateVisit ??= here();
    };
    return { work, visited, late, start: () => forEachWord(plainSource(read), visit, options) };
  });

  const played = await play(
    () => Promise.allSettled(calls.map(async ({ start }) => await start())),
    { calls: calls.length },
  );

  for (const [index, { work, visited, late }] of calls.entries()) {
    const name = `Call ${nameOf(index)}`;
    const end = resultOf(played)[index];
    rule(
      late.length === 0,
      () =>
        `${name} visited ${show(late[0])} after the abort. Do you read the signal itself, straight before every visit?`,
      mentionOf('onabort', 'A signal has only one onabort, and your code uses it here:') ??
        lateVisit,
    );
    const isRight =
      end.status === 'fulfilled'
        ? isSameList(visited, ['a', 'b'])
        : end.reason === 'cancelled' || ('fails' in work && end.reason === work.fails);
    rule(isRight, () => {
      const status = end.status === 'fulfilled' ? 'resolved' : 'rejected';
      return (
        `${name} visited ${show(visited)}, and ${endingOf({ ...end, status })}\n\n` +
        "It may resolve once every word is visited, or fail with the signal's reason or its " +
        "own source's failure."
      );
    });
  }
  expectNothingLeft(played, signal);
}
