import {
  expectFailure,
  here,
  isSameList,
  lastAwait,
  lend,
  pendingTimer,
  play,
  type Played,
  plural,
  resultOf,
  type Row,
  rule,
  show,
  tell,
  Timeline,
  timersFired,
  type Where,
} from '../support';
import {
  enterPollPhase,
  expectNoMissingCallback,
  expectYieldsTidied,
  turnProbe,
  whatIsNoTurn,
} from './turns';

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
  /** What other code does to the array, and when. By default, in the first turn that it gets. */
  meddle?: (items: T[]) => unknown;
  meddlesWhen?: 'between batches' | 'straight after the call' | 'inside valueOf';
  /** How many calls of the answer's the given function makes. */
  calls?: number;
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
  /** Where a batch first went on past its size, and where each batch had last awaited as it ended. */
  overrun?: Where;
  yields: (Where | undefined)[];
  /** Where the call had got to when the caller ran again. */
  firstAwait?: Where;
  /** Where `valueOf` was first called with a wrong item, and with more than the item. */
  wrongItem?: Where;
  extraArgument?: { value: unknown; where?: Where };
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
  { weigh = Number, failure, meddle, meddlesWhen = 'between batches', calls }: Plan<T> = {},
): Promise<SumRun> {
  // With one item or none no yield is due, so it does not matter where in a turn the call begins.
  if (items.length > 1) await enterPollPhase();
  const { given, isIntact } = lend(items);
  const seen: T[] = [];
  const batches: number[] = [];
  const title = `${plural(items.length, 'item')}, batch size ${batchSize}`;
  const timeline = new Timeline(title, () => seen.length, 'items');
  const wanted = items.slice(0, (failure?.index ?? Infinity) + 1);
  const run: Omit<SumRun, 'call' | 'didTimerFire' | 'isInputIntact'> = {
    batchSize,
    failure,
    wanted,
    seen,
    batches,
    total: 0,
    yields: [],
    didThrowAtOnce: true,
  };
  let batch: Row | undefined;
  let hasMeddled = false;

  const meddleIfDue = (now: typeof meddlesWhen): void => {
    if (!meddle || hasMeddled || now !== meddlesWhen) return;
    hasMeddled = true;
    meddle(given);
    timeline.mark('array changed', `to ${show(given)}`);
  };

  const endBatch = (): void => {
    if (!batch) return;
    // No event: whether the probe's timer or its immediate comes first is chance.
    batch.end = seen.length;
    batch.hasFailed = seen.length > (failure?.index ?? Infinity);
    batch.note = `(${plural(batches[batches.length - 1], 'item')})`;
    run.yields.push(lastAwait());
    batch = undefined;
  };

  const probe = turnProbe(() => {
    endBatch();
    meddleIfDue('between batches');
  });

  const valueOf = (item: T, ...more: unknown[]): number => {
    probe();
    if (batches.length > maxBatches) throw new Error('too many batches');
    if (!batch) {
      batches.push(0);
      batch = timeline.begin(`batch ${batches.length}`);
      timeline.title = `${title}. Each bar ran with no turn of the event loop.`;
    }
    const index = seen.push(item) - 1;
    if (items.length <= maxBatches) {
      tell(() => `valueOf(${Object(item) === item ? 'an object' : show(item)})`);
    }
    if (batches[batches.length - 1]++ === batchSize) run.overrun ??= pendingTimer() ?? lastAwait();
    if (index >= wanted.length || !Object.is(item, wanted[index])) run.wrongItem ??= here();
    if (more.length > 0) run.extraArgument ??= { value: more[0], where: here() };
    meddleIfDue('inside valueOf');
    if (index === failure?.index) throw failure.reason;
    const value = weigh(item);
    run.total += value;
    return value;
  };

  const firedBefore = timersFired().count;
  const call = await play(
    () => {
      const promise = batchSum(given, valueOf, batchSize);
      run.didThrowAtOnce = false;
      run.firstAwait = lastAwait();
      meddleIfDue('straight after the call');
      return promise;
    },
    {
      calls,
      ifStuck: 'Does it settle after the last batch, with no items, and when valueOf throws?',
    },
  );
  endBatch();
  expectNoMissingCallback(call);
  if (batches.length > maxBatches) expectExactBatches(run);
  const isInputIntact = hasMeddled || isIntact();
  return { ...run, call, isInputIntact, didTimerFire: timersFired().count > firedBefore };
}

export function expectItemsSeen(
  run: SumRun,
  likelyCause: string,
  where: Where | undefined = run.wrongItem,
): void {
  const { wanted, seen } = run;
  rule(
    isSameList(seen, wanted),
    () =>
      `valueOf should be called with ${show(wanted)}\n` +
      `It was called with ${show(seen) === show(wanted) ? 'copies of them' : show(seen)}\n\n${likelyCause}`,
    where,
  );
}

export function expectExactBatches({
  batches,
  batchSize,
  overrun,
  yields,
}: Pick<SumRun, 'batches' | 'batchSize'> & Partial<SumRun>): void {
  for (const [index, size] of batches.entries()) {
    const found = (): string =>
      `Batch ${index + 1} held ${plural(size, 'item')}, and the batch size is ${batchSize}.`;
    rule(
      size <= batchSize,
      () => `${found()} Is the count off by one, or is a yield missing? ${whatIsNoTurn}`,
      overrun,
    );
    rule(
      size === batchSize || index === batches.length - 1,
      () =>
        `${found()} A turn ends a batch, and only the last may be short. Do you yield after every ` +
        'item, or count from the wrong place? Index 0 is a multiple of every batch size.',
      yields?.[index],
    );
  }
}

export function expectOnlyTheItem({ extraArgument }: SumRun): void {
  rule(
    extraArgument === undefined,
    () =>
      `valueOf was given a second argument, ${show(extraArgument?.value)}. map(valueOf) passes the index, which parseInt would take for the base. Write valueOf(item).`,
    extraArgument?.where,
  );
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
  expectOnlyTheItem(run);
  rule(run.isInputIntact, 'The array of items was changed. It belongs to the caller.');
  expectYieldsTidied(run.call, run.yields[0]);
}
