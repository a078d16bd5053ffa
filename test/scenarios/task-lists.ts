// Cases for any function that runs a list of tasks, and gives their results or the first failure.
import {
  afterThisTurn,
  callingLine,
  expectFailure,
  introduced,
  isOnTime,
  isSameList,
  play,
  promiseForAnswer,
  range,
  resultOf,
  rule,
  Timeline,
  type Where,
} from '../support';
import { expectEmptyListsApart } from './repeated-calls';

type RunList = (tasks: (() => Promise<unknown>)[]) => Promise<unknown>;

/** Three calls get one array: empty twice, and then with a task. Each gives a list of its own. */
export async function expectArrayReadAfresh(run: RunList): Promise<void> {
  new Timeline('three calls with one array, which gains a task before the last');
  const tasks: Parameters<RunList>[0] = [];
  const listOf = async (): Promise<unknown> => resultOf(await play(() => run(tasks)));

  await expectEmptyListsApart(listOf);
  tasks.push(() => Promise.resolve('A'));
  const list = await listOf();

  rule(
    Array.isArray(list) && list.length === 1,
    'The array was empty in earlier calls, and now holds one task. Is a copy of it kept between calls?',
    'shared state',
  );
}

/** The first of the list fails in the turn after the second, ahead of any timer, as I/O can. */
export async function expectEarlierTurnWins(run: RunList, labels: string[]): Promise<void> {
  const timeline = new Timeline(`${labels[0]} fails first thing in the turn after ${labels[1]}`);
  const first = new Error('the first failure');
  let failNext = (): void => {};
  const later = (): Promise<never> => {
    const row = timeline.begin(labels[0]);
    return promiseForAnswer((_, reject) => {
      failNext = () => {
        timeline.end(row, true);
        reject(new Error('a turn later'));
      };
    });
  };
  const sooner = (): Promise<never> =>
    timeline.work(labels[1], 10, () => {
      afterThisTurn(() => failNext());
      throw first;
    });

  const call = await play(() => run([later, sooner]));

  expectFailure(call, first, 'Can a later failure replace the first while you wait to report it?');
}

/**
 * All of 1,000 tasks should start in the first turn. The first `held` of them end only as that turn
 * does, from last to first, and the others at once. There are no timers and no rows, to stay quick.
 */
export async function expectLongListKept(run: RunList, noun: string, held: number): Promise<void> {
  new Timeline(`1,000 ${noun}s, which can all start in the first turn`);
  const places = range(1000).map((index) => index + 1);
  const replies: (() => void)[] = [];
  let started = 0;
  let startedInTime: number | undefined;
  let where: Where | undefined;
  const tasks = places.map((place) => (): Promise<number> => {
    started++;
    if (startedInTime !== undefined) {
      where ??= introduced(`Your code started ${noun} ${place} late, from here:`, callingLine());
    }
    if (place > held || startedInTime !== undefined) return Promise.resolve(place);
    return new Promise((resolve) => replies.push(() => resolve(place)));
  });

  const call = await play(() => {
    afterThisTurn(() => {
      startedInTime = started;
      for (const reply of replies.reverse()) reply();
    });
    return run(tasks);
  });

  const results = resultOf(call);
  rule(
    startedInTime === places.length,
    `All 1,000 ${noun}s could start in the same turn of the event loop as your call, and ${startedInTime} did. Do you start them in batches, or have a limit of your own?`,
    where,
  );
  rule(isSameList(results, places), 'Each of the 1,000 results should be in its own place.');
  rule(isOnTime(call.at, 0), `Every ${noun} ended at 0 ms, but the call took ${call.at} ms.`);
}

/** A failure at the far end of a long list does not wait for the near one. */
export async function expectFarFailureHeard(run: RunList, noun: string): Promise<void> {
  new Timeline(`1,000 ${noun}s: the last fails at once, and the others never end`);
  const failure = new Error('the last one failed');
  const never = promiseForAnswer(() => {});
  const tasks = Array<() => Promise<unknown>>(999).fill(() => never);
  const cause = `Do you listen to every ${noun} from the start?`;

  const call = await play(() => run([...tasks, () => Promise.reject(failure)]), { ifStuck: cause });

  expectFailure(call, failure, cause);
}
