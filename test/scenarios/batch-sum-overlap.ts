// Calls of batchSum that meet: on one array, and ending or beginning in one turn.
import {
  afterMicrotasks,
  endingOf,
  expectNothingLeft,
  isSameList,
  observe,
  type Outcome,
  play,
  rule,
  type Schedule,
  show,
  showOnFailure,
} from '../support';
import type { BatchSum } from './batch-sum';
import { nameOf } from './fake-work';

export const whyShared =
  'Each call does its own work. Is any of your state declared outside the function?';

interface Call {
  name: string;
  failure?: Error;
  seen: number[];
  outcome: Outcome<number>;
}

/** Each thing is a call. One more begins at `event`, counted from the first call's last item. */
export async function expectCallsKeptApart(
  batchSum: BatchSum,
  { things, event, choose }: Schedule,
): Promise<void> {
  const items = [4, 1, 2];
  const batchSize = choose([2, 1, 3]);
  const calls: Call[] = [];
  showOnFailure(() =>
    [
      `Calls on the same array, ${show(items)}, with batch size ${batchSize}:`,
      ...things.map(
        ({ microtasks, isFailing }, index) =>
          `  ${nameOf(index)} begins in microtask ${microtasks}${isFailing ? ', and its last item throws' : ''}`,
      ),
      `  ${nameOf(things.length)} begins in microtask ${event.microtasks} after A's last item`,
    ].join('\n'),
  );

  function begin(index: number, onEnd: () => void): void {
    const name = nameOf(index);
    const failure = things.at(index)?.isFailing ? new Error(`${name} failed`) : undefined;
    const seen: number[] = [];
    const valueOf = (item: number): number => {
      if (seen.push(item) !== items.length) return item;
      if (index === 0) afterMicrotasks(event.microtasks, () => begin(things.length, onEnd));
      if (failure) throw failure;
      return item;
    };
    const outcome = observe(async () => {
      try {
        return await batchSum(items, valueOf, batchSize);
      } finally {
        onEnd();
      }
    });
    calls.push({ name, failure, seen, outcome });
  }

  const beginAll = (resolve: () => void): void => {
    let ended = 0;
    const onEnd = (): void => {
      if (++ended > things.length) resolve();
    };
    for (const [index, { microtasks }] of things.entries()) {
      afterMicrotasks(microtasks, () => begin(index, onEnd));
    }
  };
  const played = await play(() => new Promise<void>(beginAll), {
    ifStuck: whyShared,
    calls: things.length + 1,
  });

  for (const { name, failure, seen, outcome } of calls) {
    const cause = `That was call ${name}. ${whyShared}`;
    const isOwnEnding = failure ? outcome.reason === failure : outcome.status === 'resolved';
    rule(
      isOwnEnding,
      () =>
        `The call should ${failure ? `fail with ${show(failure)}` : 'resolve.'}\nIt ${endingOf(outcome)}\n\n${cause}`,
      'shared state',
    );
    const sum = outcome.value;
    rule(
      isSameList(seen, items),
      () => `valueOf was called with ${show(seen)}. ${cause}`,
      'shared state',
    );
    rule(
      failure !== undefined || sum === 7,
      () => `The sum is 7, not ${show(sum)}. ${cause}`,
      'shared state',
    );
  }
  expectNothingLeft(played);
}
