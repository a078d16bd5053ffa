import { beforeEach, describe, expect, jest, test } from '@jest/globals';
import { workFor } from './scenarios/fake-work';
import { expectLeftUnchanged, oddFailures } from './scenarios/odd-values';
import { expectEachCallAfresh } from './scenarios/repeated-calls';
import {
  callOf,
  expectContractKept,
  expectFailureOf,
  expectNoIdling,
  expectNotEarly,
  expectNothingAbandoned,
  expectRightArguments,
  type Meeting,
  type Plans,
  retro,
  runSteps,
  stepNames,
  whereCalled,
} from './scenarios/save-then-notify';
import { expectKeptApart, type Publication } from './scenarios/save-then-notify-overlap';
import {
  allLists,
  allOrders,
  type Cause,
  expectNothingLeft,
  ifItFails,
  loadAnswer,
  mentionOf,
  range,
  resultOf,
  rule,
  schedules,
  virtualClock,
} from './support';

const kata = loadAnswer<typeof import('katas/03-save-then-notify/save-then-notify')>();

/** Plans are durations in ms. A step that is left out takes 10 ms. */
const publish = (plans: Plans = {}, meeting?: Meeting) =>
  runSteps(kata.publishMinutes, plans, meeting);
const diskFull = new Error('disk full');
const allInstant: Plans = Object.fromEntries(stepNames.map((step) => [step, 0]));

beforeEach(() => {
  jest.useFakeTimers(virtualClock);
});

describe('step 1, the order', () => {
  // The first two specs are plain Jest, to copy into your own projects.
  const after = <T>(ms: number, value: T) =>
    new Promise<T>((resolve) => setTimeout(resolve, ms, value));
  const fakeSteps = () => ({
    readNotes: jest.fn(() => after(10, 'Ship on Friday')),
    readAttendees: jest.fn(() => after(10, ['Bo', 'Ada'])),
    saveMinutes: jest.fn(() => after(10, 42)),
    saveLink: jest.fn(() => after(10, undefined)),
    notify: jest.fn(() => after(10, undefined)),
  });

  test('takes each of the five steps once', async () => {
    const steps = fakeSteps();

    // Not awaited yet: nothing can end until the test moves the clock.
    const publishing = kata.publishMinutes('retro', steps);
    await jest.advanceTimersByTimeAsync(60_000);

    expect(steps.readNotes).toHaveBeenCalledTimes(1);
    expect(steps.readAttendees).toHaveBeenCalledTimes(1);
    expect(steps.saveMinutes).toHaveBeenCalledTimes(1);
    expect(steps.saveLink).toHaveBeenCalledTimes(1);
    expect(steps.notify).toHaveBeenCalledTimes(1);
    await publishing;
  });

  test('resolves with the id of the minutes', async () => {
    const publishing = kata.publishMinutes('retro', fakeSteps());
    await jest.advanceTimersByTimeAsync(60_000);

    expect(await publishing).toBe(42);
  });

  ifItFails(
    'takes each of the five steps once',
    ...stepNames.map((step): Cause => [
      `Those are the calls of ${step}. No step failed, so each is taken once.`,
      () => mentionOf(step, `Your code last names ${step} here:`),
    ]),
  );
  ifItFails('resolves with the id of the minutes', 'Return the id that saveMinutes resolved with.');

  test('★ overlaps the two reads', async () => {
    for (const plans of [{ readNotes: 30, readAttendees: 20 }, { readAttendees: 5000 }, {}]) {
      const run = await publish(plans);

      resultOf(run.call);
      rule(
        Boolean(
          callOf(run, 'readNotes')?.alongside.includes('readAttendees') ||
          callOf(run, 'readAttendees')?.alongside.includes('readNotes'),
        ),
        'The reads were never under way together, though neither needs the other. Call both before you await either.',
        whereCalled(run, 'readNotes', 'readAttendees'),
      );
    }
  });

  test('saves the minutes once both reads have answered, whichever is slower', async () => {
    for (const plans of [{ readNotes: 30 }, { readAttendees: 30 }]) {
      const run = await publish(plans);

      resultOf(run.call);
      expectNotEarly(run, 'saveMinutes');
      expectRightArguments(run, 'saveMinutes');
    }
  });

  test('gives the second write the id from the first', async () => {
    const run = await publish();

    resultOf(run.call);
    expectNotEarly(run, 'saveLink');
    expectRightArguments(run, 'saveLink');
  });

  test('★ notifies only after the link is saved, however slow the disk', async () => {
    for (const saveLink of [10, 5000, 3_600_000]) {
      const run = await publish({ saveLink });

      resultOf(run.call);
      rule(callOf(run, 'notify') !== undefined, 'Both writes succeeded, but no notice was sent.');
      expectNotEarly(run, 'notify');
    }
  });

  test('resolves only once the notice has been sent', async () => {
    const run = await publish();

    resultOf(run.call);
    expectNothingAbandoned(run);
  });
});

describe('step 2, failures', () => {
  test('★ sends no notice if a save fails', async () => {
    for (const step of ['saveMinutes', 'saveLink']) {
      for (const ms of [20, 5000]) {
        const run = await publish({ [step]: { ms, fails: diskFull } });

        if (run.failures.size === 0) resultOf(run.call);
        expectNotEarly(run, 'notify');
      }
    }
  });

  test('rejects with the failure of a save, or of the notice', async () => {
    for (const step of ['saveMinutes', 'saveLink', 'notify'] as const) {
      expectFailureOf(await publish({ [step]: { ms: 20, fails: diskFull } }), step);
    }
  });

  test('saves nothing if a read fails, even while the other is still running', async () => {
    const notFound = new Error('not found');
    for (const step of ['readNotes', 'readAttendees'] as const) {
      const run = await publish({ [step]: { ms: 5, fails: notFound } });

      expectNotEarly(run, 'saveMinutes');
      expectFailureOf(run, step);
    }
  });
});

describe('step 3, fine print', () => {
  test('starts each step as soon as it can, and leaves no timer behind', async () => {
    const run = await publish({ readNotes: 30, readAttendees: 20, saveMinutes: 20, saveLink: 20 });

    resultOf(run.call);
    expectNoIdling(run);
    expectNothingLeft(run.call);
  });

  test('keeps overlapping meetings apart, even when one fails or starts another', async () => {
    const other = { name: 'demo', notes: 'It works', attendees: ['Cy'], minutesId: 7 };
    const apart = (...calls: Publication[]) => expectKeptApart(kata.publishMinutes, calls);

    for (const plans of [{ readNotes: 15 }, { readAttendees: 15 }]) {
      await apart({ meeting: retro, plans }, { meeting: other, plans });
    }
    // Only the names differ, so nothing may be looked up by notes, attendees or id.
    await apart(
      { meeting: retro },
      { meeting: { ...retro, name: 'demo' } },
      { meeting: { ...other, name: 'retro' } },
    );
    await apart(
      { meeting: retro, plans: { saveLink: { ms: 5, fails: diskFull } } },
      { meeting: other, inside: 'readNotes' },
      { meeting: retro, inside: 'notify' },
    );
  });

  test('takes every step afresh for each call, even for the same meeting', () =>
    expectEachCallAfresh({
      startsAfter: { readNotes: 0, readAttendees: 0, saveMinutes: 10, saveLink: 20, notify: 30 },
      prepare(work) {
        const steps = {
          readNotes: () => work('readNotes').then(() => retro.notes),
          readAttendees: () => work('readAttendees').then(() => [...retro.attendees]),
          saveMinutes: () => work('saveMinutes').then((calledAt) => 1000 + calledAt),
          saveLink: () => work('saveLink').then(() => {}),
          notify: () => work('notify').then(() => {}),
        };
        return () => kata.publishMinutes(retro.name, steps);
      },
      resultFor: (calledAt) => 1000 + calledAt,
    }));

  test('passes values on as they are, even empty notes, no attendees and an id of 0', async () => {
    expectContractKept(
      await publish(allInstant, { ...retro, name: ' Q3/Cafe\u0301 ', minutesId: 0 }),
    );
    expectContractKept(await publish(allInstant, { ...retro, attendees: range(1000).map(String) }));
    expectContractKept(await publish(allInstant, { ...retro, notes: '', attendees: ['Bo'] }));
    expectContractKept(
      await publish(allInstant, { ...retro, notes: ' ', attendees: [], minutesId: -1 }),
    );
    const empty = { name: '', notes: '', attendees: [], minutesId: 0 };
    expectContractKept(await publish({}, empty));
    expectContractKept(await publish({ ...allInstant, notify: { ms: 5, fails: diskFull } }, empty));
    expectContractKept(
      await publish(allInstant, {
        ...retro,
        notes: ' Ship\r\n<cafe\u0301>\n',
        attendees: ['Bo', '', 'Bo', ' bo '],
        minutesId: 2 ** 40 + 0.5,
      }),
    );
    expectContractKept(await publish(allInstant, { ...retro, notes: 'Ship. '.repeat(20_000) }));
  });

  test('finds each step by its name, whatever the order of the keys', async () => {
    expectContractKept(
      await runSteps(kata.publishMinutes, allInstant, retro, stepNames.toReversed()),
    );
  });

  test('keeps the contract whichever steps are instant, quick or slow', async () => {
    for (const durations of allLists([10, 0], stepNames.length)) {
      // Half of the lists are enough to hold every combination for any four of the steps.
      if (durations.filter(Boolean).length % 2 === 1) continue;
      const plans = Object.fromEntries(stepNames.map((step, index) => [step, durations[index]]));
      expectContractKept(await publish(plans));
    }
    const hour = 3_600_000;
    expectContractKept(await publish({ readNotes: hour, saveMinutes: hour, notify: hour }));
    expectContractKept(await publish({ readAttendees: hour, saveLink: hour }));
  });

  test('keeps the contract when the reads end in one turn, a few microtasks apart', async () => {
    for (const { things } of schedules({ things: [2, 5], seeded: 3 })) {
      const plans = things.map(
        (thing, index) => [stepNames[index], workFor(thing, index)] as const,
      );
      expectContractKept(await publish({ ...allInstant, ...Object.fromEntries(plans) }));
    }
  });

  test('keeps the contract wherever a failure falls, and whatever its value', async () => {
    for (const step of stepNames) {
      // Only a read has another step to outlast.
      for (const ms of step.startsWith('read') ? [30, 0] : []) {
        expectContractKept(await publish({ [step]: { ms, fails: diskFull } }));
      }
      for (const fails of oddFailures) {
        expectContractKept(await publish({ ...allInstant, [step]: { ms: 0, fails } }));
      }
      await expectLeftUnchanged((fails) => publish({ ...allInstant, [step]: { ms: 0, fails } }));
    }
    const unexplained = { ms: 0, fails: undefined };
    expectContractKept(await publish({ readNotes: unexplained, readAttendees: unexplained }));
    for (const [first, second] of [...allOrders([10, 20]), ...allLists([10, 0], 2)]) {
      expectContractKept(
        await publish({
          readNotes: { ms: first, fails: new Error('no notes') },
          readAttendees: { ms: second, fails: new Error('no attendees') },
        }),
      );
    }
  });
});
