import { beforeEach, jest, test } from '@jest/globals';
import { errorsOfEachKind } from './scenarios/errors';
import { workFor } from './scenarios/fake-work';
import { expectEachCallAfresh } from './scenarios/repeated-calls';
import {
  callOf,
  expectContractKept,
  expectEachCalledOnce,
  expectNoIdling,
  expectNotEarly,
  expectRightArguments,
  type Meeting,
  type Plans,
  retro,
  runSteps,
  stepNames,
} from './scenarios/save-then-notify';
import {
  allLists,
  allOrders,
  expectFailure,
  expectNothingLeft,
  expectThat,
  falsyValues,
  loadAnswer,
  play,
  range,
  resultOf,
  rule,
  schedules,
  show,
  Timeline,
  virtualClock,
} from './support';

const kata = loadAnswer<typeof import('katas/03-save-then-notify/save-then-notify')>();

/** Plans are durations in ms. A step that is left out takes 10 ms. */
const publish = (plans: Plans = {}, meeting?: Meeting) =>
  runSteps(kata.publishMinutes, plans, meeting);
const diskFull = new Error('disk full');
const allInstant: Plans = Object.fromEntries(stepNames.map((step) => [step, 0]));
const lostFailure = 'Is the step awaited? Is its failure caught and dropped, or wrapped?';

beforeEach(() => {
  jest.useFakeTimers(virtualClock);
});

test('takes each of the five steps once', async () => {
  const run = await publish();

  resultOf(run.call);
  expectEachCalledOnce(run);
});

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
  for (const saveLink of [10, 200, 5000, 3_600_000]) {
    const run = await publish({ saveLink });

    resultOf(run.call);
    rule(callOf(run, 'notify') !== undefined, 'Both writes succeeded, but no notice was sent.');
    expectNotEarly(run, 'notify');
  }
});

test('resolves with the id, once the notice has been sent', async () => {
  const { call, abandoned } = await publish();

  expectThat(resultOf(call), 'Return the id that saveMinutes resolved with.').toBe(42);
  rule(
    abandoned.length === 0,
    `The call resolved before ${abandoned[0]} ended, so its caller could never learn of a failure there. Is that step awaited?`,
  );
});

test('★ sends no notice if a save fails', async () => {
  for (const step of ['saveMinutes', 'saveLink']) {
    for (const ms of [20, 5000]) {
      const run = await publish({ [step]: { ms, fails: diskFull } });

      if (run.failures.size === 0) resultOf(run.call);
      expectNotEarly(run, 'notify');
    }
  }
});

test("rejects with a failed save's own error", async () => {
  for (const step of ['saveMinutes', 'saveLink']) {
    const { call } = await publish({ [step]: { ms: 20, fails: diskFull } });

    expectFailure(call, diskFull, lostFailure);
  }
});

test('saves nothing if a read fails, even while the other is still running', async () => {
  const notFound = new Error('not found');
  for (const step of ['readNotes', 'readAttendees']) {
    const run = await publish({ [step]: { ms: 5, fails: notFound } });

    expectNotEarly(run, 'saveMinutes');
    expectFailure(run.call, notFound, lostFailure);
  }
});

test('rejects if the notice fails', async () => {
  const mailDown = new Error('mail server down');

  const { call } = await publish({ notify: { ms: 10, fails: mailDown } });

  expectFailure(call, mailDown, lostFailure);
});

test('starts each step as soon as it can, and leaves no timer behind', async () => {
  const run = await publish({ readNotes: 30, readAttendees: 20, saveMinutes: 20, saveLink: 20 });

  resultOf(run.call);
  expectNoIdling(run);
  expectNothingLeft(run.call);
});

test('keeps two overlapping meetings apart', async () => {
  const timeline = new Timeline('two meetings at once');
  const done: string[] = [];
  const publishOne = (name: string, id: number, ms: number) => {
    const write = (step: string, ...args: unknown[]) =>
      timeline.work(
        `${name} ${step}`,
        10,
        () => void done.push(`${name} ${step}: ${args.map(show).join(', ')}`),
      );
    return kata.publishMinutes(name, {
      readNotes: () => timeline.work(`${name} notes`, ms, () => `notes ${id}`),
      readAttendees: () => timeline.work(`${name} attendees`, 5, () => [`team ${id}`]),
      saveMinutes: (notes, attendees) => write('minutes', notes, attendees).then(() => id),
      saveLink: (meeting, minutesId) => write('link', meeting, minutesId),
      notify: (meeting, attendees) => write('notice', meeting, attendees),
    });
  };
  const cause = 'Is any of your state declared outside the function?';

  const call = await play(() => Promise.all([publishOne('a', 1, 10), publishOne('b', 2, 15)]), {
    ifStuck: cause,
  });

  expectThat(resultOf(call), `Those are the two ids. ${cause}`).toEqual([1, 2]);
  expectThat(done, `Those are the writes and notices. ${cause}`).toEqual([
    "a minutes: 'notes 1', [ 'team 1' ]",
    "b minutes: 'notes 2', [ 'team 2' ]",
    "a link: 'a', 1",
    "b link: 'b', 2",
    "a notice: 'a', [ 'team 1' ]",
    "b notice: 'b', [ 'team 2' ]",
  ]);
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

test('finds each step by its name, whatever the order of the keys', async () => {
  expectContractKept(await runSteps(kata.publishMinutes, {}, retro, stepNames.toReversed()));
});

test('passes values on as they are, even empty notes, no attendees and an id of 0', async () => {
  expectContractKept(await publish({}, { ...retro, name: ' Q3/Planning ', minutesId: 0 }));
  expectContractKept(await publish({}, { ...retro, attendees: range(130).map(String) }));
  expectContractKept(await publish({}, { ...retro, notes: '' }));
  expectContractKept(await publish({}, { ...retro, attendees: [] }));
  expectContractKept(
    await publish({}, { ...retro, notes: ' Ship\n', attendees: ['Bo', '', 'Bo'] }),
  );
});

test('keeps the contract whichever steps are instant, quick or slow', async () => {
  for (const durations of allLists([10, 0], stepNames.length)) {
    const plans = Object.fromEntries(stepNames.map((step, index) => [step, durations[index]]));
    expectContractKept(await publish(plans));
  }
  for (const step of stepNames) expectContractKept(await publish({ [step]: 3_600_000 }));
});

test('keeps the contract wherever a failure falls, and whatever its value', async () => {
  for (const step of stepNames) {
    // Only a read has another step to outlast.
    for (const ms of step.startsWith('read') ? [30, 0] : [0]) {
      expectContractKept(await publish({ [step]: { ms, fails: diskFull } }));
    }
    for (const fails of [...errorsOfEachKind, ...falsyValues]) {
      expectContractKept(await publish({ ...allInstant, [step]: { ms: 5, fails } }));
    }
  }
  for (const [first, second] of [...allOrders([10, 20]), ...allLists([10, 0], 2)]) {
    expectContractKept(
      await publish({
        readNotes: { ms: first, fails: new Error('no notes') },
        readAttendees: { ms: second, fails: new Error('no attendees') },
      }),
    );
  }
});

test('keeps the contract when the reads end in one turn, a few microtasks apart', async () => {
  for (const { things } of schedules({ things: [2, 5], seeded: 3 })) {
    const plans = things.map((thing, index) => [stepNames[index], workFor(thing, index)] as const);
    expectContractKept(await publish({ ...allInstant, ...Object.fromEntries(plans) }));
  }
});
