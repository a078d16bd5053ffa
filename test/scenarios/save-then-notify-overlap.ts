// Publishes several meetings at once, to show any state that the calls share.
import type { Steps } from 'katas/03-save-then-notify/save-then-notify';
import { endingOf, observe, type Outcome, play, rule, show, sleep, Timeline } from '../support';
import { failureOf, isFailing, performOn, toWork } from './fake-work';
import {
  argumentsFor,
  beginsWith,
  type Meeting,
  type Plans,
  type PublishMinutes,
  stepNames,
} from './save-then-notify';

export interface Publication {
  meeting: Meeting;
  /** A step that is left out takes 10 ms, and ends in one turn with all others that are due then. */
  plans?: Plans;
  /** The call is made from inside this step of the call before it. By default it is made at once. */
  inside?: keyof Steps;
}

const cause = 'Is any of your state declared outside the function?';

/** Each call takes its own steps with its own values, and ends as it would alone. */
export async function expectKeptApart(
  publishMinutes: PublishMinutes,
  publications: readonly Publication[],
): Promise<void> {
  const timeline = new Timeline('calls that overlap');
  const outcomes: Outcome<number>[] = [];
  const taken = publications.map(() => new Map<string, unknown[][]>());

  const publish = (index: number): void => {
    const { meeting, plans = {} } = publications[index];
    const values = {
      readNotes: meeting.notes,
      readAttendees: [...meeting.attendees],
      saveMinutes: meeting.minutesId,
    };
    const entries = stepNames.map((step) => [
      step,
      (...args: unknown[]) => {
        const calls = taken[index].get(step) ?? [];
        taken[index].set(step, [...calls, args]);
        if (publications.at(index + 1)?.inside === step) publish(index + 1);
        const work = toWork(plans[step] ?? { ms: 10, microtasks: 0 });
        return performOn(
          timeline,
          `${step} ${index + 1}`,
          work,
          () => Reflect.get(values, step) as unknown,
        );
      },
    ]);
    const steps = Object.fromEntries(entries) as Steps;
    outcomes[index] = observe(() => publishMinutes(meeting.name, steps), `call ${index + 1}`);
  };

  await play(
    async () => {
      publications.forEach(({ inside }, index) => inside ?? publish(index));
      await sleep(100);
    },
    { label: '' },
  );

  publications.forEach(({ meeting, plans = {} }, index) => {
    const failure = Object.values(plans).map(toWork).find(isFailing);
    const outcome = outcomes.at(index) ?? { status: 'pending' };
    const wanted: Outcome<number> = failure
      ? { status: 'rejected', reason: failureOf(failure) }
      : { status: 'resolved', value: meeting.minutesId };
    rule(
      outcome.status === wanted.status &&
        outcome.value === wanted.value &&
        outcome.reason === wanted.reason,
      () =>
        `Call ${index + 1} should have ${endingOf(wanted)}\nIt ${endingOf(outcome)}\n\n${cause}`,
      'shared state',
    );
    for (const step of failure ? [] : stepNames) {
      const [expected, calls] = [argumentsFor(meeting, step), taken[index].get(step) ?? []];
      rule(
        calls.length === 1 && beginsWith(calls[0], expected),
        () =>
          `Call ${index + 1} should call ${step} once, with ${show(expected)}.\nIts calls were: ${calls.map(show).join(', ') || 'none'}.\n\n${cause}`,
        'shared state',
      );
    }
  });
}
