import {
  expectFailure,
  expectNothingLeft,
  isSameList,
  lend,
  play,
  type Played,
  plural,
  resultOf,
  type Row,
  rule,
  show,
  Timeline,
  timersFired,
} from '../support';
import { enterPollPhase, expectNoMissingCallback, turnProbe, whatIsNoTurn } from './turns';

export type BatchSum = <T>(
  items: readonly T[],
  valueOf: (item: T) => number,
  batchSize: number,
) => Promise<number>;

export interface Plan<T> {
  /** The value of an item. By default it is the item itself. */
  weigh?: (item: T) => number;
  /** `valueOf` throws this reason when it is called for the item at this index. */
  failure?: { index: number; reason: unknown };
  /** What other code does to the array in the first turn that it gets. */
  meddle?: (items: T[]) => unknown;
}

export interface SumRun {
  call: Played<number>;
  batchSize: number;
  failure: Plan<unknown>['failure'];
  /** What `valueOf` should be called with, and what it was called with. */
  wanted: unknown[];
  seen: unknown[];
  /** The sum of the values that `valueOf` gave. */
  total: number;
  /** How many items were taken between one turn of the event loop and the next. */
  batches: number[];
  didThrowAtOnce: boolean;
  didTimerFire: boolean;
  isInputIntact: boolean;
}

/** No spec needs more. A call that yields per item is stopped here, or it could take seconds. */
const maxBatches = 50;

/** Sums a copy of the items on the real event loop, and records where the turns fell. */
export async function runSum<T>(
  batchSum: BatchSum,
  items: readonly T[],
  batchSize: number,
  { weigh = Number, failure, meddle }: Plan<T> = {},
): Promise<SumRun> {
  await enterPollPhase();
  const { given, isIntact } = lend(items);
  const seen: T[] = [];
  const batches: number[] = [];
  const title = `${plural(items.length, 'item')}, batch size ${batchSize}`;
  const timeline = new Timeline(title, () => seen.length, 'items');
  let batch: Row | undefined;
  let total = 0;
  let didThrowAtOnce = false;

  const probe = turnProbe(() => {
    batch = undefined;
    if (batches.length === 1 && meddle) {
      meddle(given);
      timeline.mark('array changed');
    }
  });

  const valueOf = (item: T): number => {
    probe();
    if (batches.length > maxBatches) throw new Error('too many batches');
    if (!batch) {
      batches.push(0);
      batch = timeline.begin(`batch ${batches.length}`);
      timeline.title = `${title}. Each bar ran with no turn of the event loop.`;
    }
    const isFailing = seen.length === failure?.index;
    seen.push(item);
    batch.note = `(${plural(++batches[batches.length - 1], 'item')})`;
    timeline.end(batch, isFailing || batch.hasFailed);
    if (isFailing) throw failure.reason;
    const value = weigh(item);
    total += value;
    return value;
  };

  const firedBefore = timersFired().count;
  const call = await play(
    () => {
      didThrowAtOnce = true;
      const promise = batchSum(given, valueOf, batchSize);
      didThrowAtOnce = false;
      return promise;
    },
    { ifStuck: 'Does it settle after the last batch, with no items, and when valueOf throws?' },
  );
  expectNoMissingCallback(call);
  if (batches.length > maxBatches) expectExactBatches({ batches, batchSize });
  const wanted = failure ? items.slice(0, failure.index + 1) : [...items];
  const isInputIntact = meddle !== undefined || isIntact();
  const didTimerFire = timersFired().count > firedBefore;
  return {
    call,
    batchSize,
    failure,
    wanted,
    seen,
    total,
    batches,
    didThrowAtOnce,
    didTimerFire,
    isInputIntact,
  };
}

export function expectItemsSeen({ wanted, seen }: SumRun, likelyCause: string): void {
  rule(
    isSameList(seen, wanted),
    () =>
      `valueOf should be called with ${show(wanted)}\n` +
      `It was called with ${show(seen) === show(wanted) ? 'copies of them' : show(seen)}\n\n${likelyCause}`,
  );
}

export function expectExactBatches({
  batches,
  batchSize,
}: Pick<SumRun, 'batches' | 'batchSize'>): void {
  for (const [index, size] of batches.entries()) {
    const found = (): string =>
      `Batch ${index + 1} held ${plural(size, 'item')}, and the batch size is ${batchSize}.`;
    rule(
      size <= batchSize,
      () => `${found()} Is the count off by one, or is a yield missing? ${whatIsNoTurn}`,
    );
    rule(
      size === batchSize || index === batches.length - 1,
      () =>
        `${found()} A turn ends a batch, and only the last may be short. Do you yield after every ` +
        'item, or count from the wrong place? Index 0 is a multiple of every batch size.',
    );
  }
}

export function expectStoppedByFailure(run: SumRun): void {
  expectFailure(
    run.call,
    run.failure?.reason,
    'valueOf threw that. Is it caught and dropped, or wrapped in another error?',
  );
  rule(
    !run.didThrowAtOnce,
    'valueOf threw in the first batch, and your function threw instead of returning a rejected ' +
      'promise. Does that batch run outside the promise? An async function takes care of this.',
  );
  expectItemsSeen(run, 'Rejecting a promise stops nothing. Does your loop go on after the throw?');
}

/** Every rule of the contract that one run can break. */
export function expectContractKept(run: SumRun): void {
  if (run.failure) {
    expectStoppedByFailure(run);
  } else {
    const sum = resultOf(run.call);
    expectItemsSeen(
      run,
      'Pass on each item that the array held at the call: as it is, once, and in order.',
    );
    rule(
      sum === run.total || Object.is(sum, run.total),
      () => `The values add up to ${run.total}, but the call resolved with ${show(sum)}.`,
    );
  }
  expectExactBatches(run);
  rule(run.isInputIntact, 'The array of items was changed. It belongs to the caller.');
  expectNothingLeft(run.call);
}
