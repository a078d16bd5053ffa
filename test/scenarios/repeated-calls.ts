// Makes one call several times with the very same arguments, to show any cache, lock or dedupe.
import {
  atMoment,
  expectFailure,
  expectThat,
  isSameList,
  play,
  plural,
  resultOf,
  rule,
  show,
  Timeline,
} from '../support';
import { performOn } from './fake-work';

/** Two calls come together, one while those are under way, and one when all have ended. */
const callTimes = [10, 10, 15, 100];

/** Calls that are due at one time are made in one turn, one straight after the other. */
export function callAt(ms: number, call: () => unknown): Promise<unknown> {
  return new Promise<void>((resolve) => atMoment({ ms, microtasks: 0 }, resolve)).then(call);
}

interface Repeat {
  /** The label of each piece of work, and how long after a call it should start. */
  startsAfter: Record<string, number>;
  /** Makes the arguments, once. `work` takes 10 ms, and gives the time of the call that it serves. */
  prepare: (work: (label: string) => Promise<number>) => () => Promise<unknown>;
  resultFor: (calledAt: number) => unknown;
}

export async function expectEachCallAfresh(repeat: Repeat): Promise<void> {
  const { startsAfter, prepare, resultFor } = repeat;
  const timeline = new Timeline(`calls with the same arguments, at ${callTimes.join(', ')} ms`);
  const makeCall = prepare((label) => {
    const calledAt = timeline.now() - startsAfter[label];
    // The work of two calls that came together also ends in one turn.
    return performOn(timeline, label, { ms: 10, microtasks: 0 }, () => calledAt);
  });
  const cause =
    'Each call does all of its own work, and waits for no other. Is anything kept outside the function, such as a cache or a lock?';

  const call = await play(() => Promise.all(callTimes.map((ms) => callAt(ms, makeCall))), {
    ifStuck: cause,
    label: '',
  });

  const results = resultOf(call, 'None of the work failed.');
  for (const [label, delay] of Object.entries(startsAfter)) {
    const starts = timeline.all(label).map(({ start }) => start);
    const wanted = callTimes.map((ms) => ms + delay);
    rule(
      isSameList(starts, wanted),
      () =>
        `${label} should start at ${show(wanted)} ms. It started at ${show(starts)}.\n\n${cause}`,
      'shared state',
    );
  }
  expectThat(results, `Those are the results of the calls. ${cause}`, 'shared state').toEqual(
    callTimes.map(resultFor),
  );
  rule(
    typeof results[0] !== 'object' || results[0] !== results[1],
    `Two calls resolved with the very same object. ${cause}`,
    'shared state',
  );
  await expectRetriesAfresh(repeat);
  const [first] = Object.keys(startsAfter);
  await expectNestedCallAfresh(first, (onCalled) =>
    prepare((label) => Promise.resolve(label === first ? onCalled() : 0)),
  );
}

/**
 * Makes the very same call again from inside the first, where a guard against re-entry would skip
 * it. `prepare` makes the arguments, whose `callback` is due once in each call, and calls `onCalled`.
 */
export async function expectNestedCallAfresh(
  callback: string,
  prepare: (onCalled: () => number) => () => Promise<unknown>,
): Promise<void> {
  new Timeline(`${callback} makes the very same call again, from inside the first`, () => 0);
  const cause = 'Each call does its own work. Do you skip a call that seems to be under way?';
  let times = 0;
  let inner: Promise<unknown> | undefined;
  const makeCall = prepare(() => {
    if (++times === 1) inner = makeCall();
    return 0;
  });

  const both = (): Promise<unknown> => makeCall().then(() => inner);

  resultOf(await play(both, { ifStuck: cause, label: '', calls: 2 }), cause);
  rule(
    times === 2,
    `The two calls should call ${callback} once each, but did so ${plural(times, 'time')} in all. ${cause}`,
    'shared state',
  );
}

/** One call succeeds. Then each piece of work in turn fails in one call, which is made again. */
async function expectRetriesAfresh({ startsAfter, prepare, resultFor }: Repeat): Promise<void> {
  const labels = Object.keys(startsAfter);
  const failures = [undefined, ...labels.flatMap((label) => [label, undefined])];
  const fails = new Error('failed in this call alone');
  const cause = 'Does anything outlive a call, such as its answers or its failure?';
  let timeline: Timeline;
  let index = 0;
  const makeCall = prepare((label) =>
    performOn(
      timeline,
      label,
      label === failures[index] ? { ms: 10, fails } : { ms: 0 },
      () => index + 1,
    ),
  );

  for (; index < failures.length; index++) {
    const before = index > 0 && failures[index - 1];
    timeline = new Timeline(
      `the same call again, after ${before ? `${before} failed` : 'a success'}`,
    );

    const call = await play(makeCall, { ifStuck: cause });

    if (failures[index]) {
      expectFailure(call, fails, cause);
      continue;
    }
    for (const label of labels) {
      const times = timeline.all(label).length;
      rule(
        times === 1,
        () => `This call should start ${label} once. It did so ${times} times.\n\n${cause}`,
        'shared state',
      );
    }
    expectThat(resultOf(call, cause), cause, 'shared state').toEqual(resultFor(index + 1));
  }
}

/** What one caller does to its empty list must not show in the next caller's. */
export async function expectEmptyListsApart(listOf: () => Promise<unknown>): Promise<void> {
  const [first, second] = [await listOf(), await listOf()];
  rule(
    first !== second,
    'Two calls gave the very same empty array, so what one caller adds to it, the other gets. Make a new one each time.',
    'shared state',
  );
}
