import type { Briefing, Sources } from 'katas/02-start-together/start-together';
import {
  afterThisTurn,
  Changes,
  endingOf,
  expectNothingLeft,
  here,
  introduced,
  isLate,
  isProbed,
  isSameList,
  lend,
  play,
  type Played,
  plural,
  resultOf,
  rule,
  show,
  Slots,
  Timeline,
  type Where,
} from '../support';
import { failureOf, isFailing, nameOf, performOn, toWork, valueOf } from './fake-work';
import { type SharedWork, sharingPromises } from './lookalikes';

type Request = () => Promise<unknown>;

/** What one request does. A bare number is its duration. */
export type Plan = number | SharedWork;

export interface Run<T> {
  call: Played<T>;
  /** The requests' names, and how often each was called. */
  names: string[];
  timesCalled: number[];
  /** The most requests that were under way at once. */
  peak: number;
  /** The requests that had not been called when the first turn ended. */
  lateStarters: string[];
  /** The failures of the first instant that had any. */
  firstFailures: unknown[];
  /** When the call's outcome was known: at the first failure, or else the last answer. */
  decidedAt: number;
  /** What each request resolves with. */
  expected: unknown[];
  /** Lists the answers in the call's result, in the same order. */
  answersIn: (result: T) => unknown;
  /** The lines that failures point at. */
  where: {
    /** Every call of each request. */
    called: (Where | undefined)[][];
    /** Where it waited while a request had yet to start. */
    idle?: Where;
    /** Where it still waited once its outcome was known. */
    late?: Where;
  };
}

export const briefing: Briefing = { meeting: 'stand-up', unread: 7, weather: 'rain' };

const sourceNames = ['fetchMeeting', 'fetchUnread', 'fetchWeather'];

/** Runs `loadBriefing` with one plan each for the meeting, the unread count and the weather. */
export function runBriefing(
  loadBriefing: (sources: Sources) => Promise<Briefing>,
  plans: readonly Plan[],
  keyOrder: readonly number[] = [0, 1, 2],
): Promise<Run<Briefing>> {
  const keys = keyOrder.map((index) => sourceNames[index]);
  return runRequests(plans, {
    title: `loadBriefing({ ${keys.join(', ')} })`,
    names: sourceNames,
    answers: Object.values(briefing),
    load(requests) {
      const entries = keyOrder.map((index) => [sourceNames[index], requests[index]]);
      return loadBriefing(Object.fromEntries(entries) as Sources);
    },
    answersIn: (result) => result && [result.meeting, result.unread, result.weather],
  });
}

/** Runs `loadAll` on requests that answer 'A', 'B', 'C' and so on. */
export async function runList(
  loadAll: (requests: readonly Request[]) => Promise<unknown[]>,
  plans: readonly Plan[],
): Promise<Run<unknown[]> & { isInputIntact: boolean; whereChanged?: Where }> {
  const answers = plans.map((_, index) => nameOf(index));
  const changes = new Changes();
  let isIntact = (): boolean => true;
  const run = await runRequests(plans, {
    title: `loadAll, with ${plural(plans.length, 'request')}`,
    names: answers.map((answer) => `request ${answer}`),
    answers,
    load(requests) {
      const lent = lend(requests);
      isIntact = lent.isIntact;
      return loadAll(changes.watch(lent.given));
    },
    answersIn: (result) => result,
  });
  return Object.assign(run, { isInputIntact: isIntact(), whereChanged: changes.where });
}

interface Subject<T> {
  title: string;
  names: string[];
  answers: unknown[];
  load: (requests: Request[]) => Promise<T>;
  answersIn: (result: T) => unknown;
}

async function runRequests<T>(plans: readonly Plan[], subject: Subject<T>): Promise<Run<T>> {
  const { title, names, answers, load, answersIn } = subject;
  const timeline = new Timeline(title);
  const steps = plans.map(toWork);
  const run: Omit<Run<T>, 'call' | 'peak' | 'lateStarters'> = {
    names,
    timesCalled: names.map(() => 0),
    firstFailures: [],
    decidedAt: 0,
    expected: steps.map((step, index) => valueOf(step, answers[index])),
    answersIn,
    where: { called: names.map(() => []) },
  };
  const uncalled = (): string[] => names.filter((_, index) => run.timesCalled[index] === 0);
  const slots = new Slots(timeline, Infinity, uncalled);

  const requests = steps.map((step, index): Request => () => {
    run.timesCalled[index]++;
    run.where.called[index].push(here());
    slots.take();
    const finish = (): unknown => {
      slots.free();
      if (run.firstFailures.length === 0) {
        run.decidedAt = timeline.now();
        if (isProbed()) afterThisTurn(() => (run.where.late = here()));
      }
      if (isFailing(step) && timeline.now() === run.decidedAt) {
        run.firstFailures.push(failureOf(step));
      }
      return run.expected[index];
    };
    return performOn(timeline, names[index], step, finish, { done: 'answered' });
  });

  const call = await play(() => load(sharingPromises(requests, steps)), {
    ifStuck: 'Does it settle when there are no requests, and when one fails?',
  });
  run.where.idle = slots.idle?.where;
  return Object.assign(run, { call, peak: slots.peak, lateStarters: [...slots.readyAt.keys()] });
}

export function expectEachCalledOnce<T>({ names, timesCalled, where }: Run<T>): void {
  const index = timesCalled.findIndex((times) => times !== 1);
  if (index === -1) return;
  const times = timesCalled[index];
  rule(
    times > 0,
    `${names[index]} was never called. Work starts only when its function is called, with (). ` +
      'Declaring an async function starts nothing, and nor does handing one to Promise.all.',
  );
  rule(
    times === 1,
    `${names[index]} was called ${times} times, and each call is a new request. Call it once, ` +
      'and keep the promise.',
    introduced('Your code called it here:', ...where.called[index].slice(0, 2)),
  );
}

export function expectPromptStart<T>({ lateStarters, where }: Run<T>): void {
  rule(
    lateStarters.length === 0,
    () =>
      `${lateStarters[0]} did not start in the same turn of the event loop as your call. Is it ` +
      'waiting for another request, a timer or setImmediate?',
    where.idle,
  );
}

export function expectNoEarlyEnd<T>({ call, decidedAt }: Run<T>): void {
  rule(
    (call.at ?? 0) >= decidedAt,
    () =>
      `The call ended at ${call.at} ms, before the answer that came at ${decidedAt} ms. Is ` +
      'every promise awaited? A call alone waits for nothing, and nor does forEach or map.',
  );
}

export function expectPromptEnd<T>({ call, decidedAt, firstFailures, where }: Run<T>): void {
  rule(
    !isLate(call.at, decidedAt),
    () =>
      firstFailures.length > 0
        ? `A request failed at ${decidedAt} ms, but the call went on until ${call.at} ms. Is it ` +
          'waiting for the others, as Promise.allSettled does, or awaiting them one by one?'
        : `The last answer came at ${decidedAt} ms, but the call went on until ${call.at} ms. ` +
          'Wait for the promises themselves, not for a timer.',
    where.late,
  );
}

/** Every rule of the contract that one run can break. */
export function expectContractKept<T>(run: Run<T>): void {
  const { call, expected, firstFailures } = run;
  if (firstFailures.length > 0) {
    rule(
      call.status === 'rejected' && firstFailures.some((reason) => Object.is(reason, call.reason)),
      () =>
        `The call should reject with the first failure, unchanged: ${show(firstFailures[0])}\n` +
        `It ${endingOf(call)}`,
    );
  } else {
    const answers = run.answersIn(resultOf(call));
    rule(
      isSameList(answers, expected),
      () =>
        `The answers should be ${show(expected)}, but they are ${show(answers)}. ` +
        'Pass on each answer itself, in its own place, not a copy or a default.',
    );
  }
  expectEachCalledOnce(run);
  expectPromptStart(run);
  expectNoEarlyEnd(run);
  expectPromptEnd(run);
  expectNothingLeft(call);
}
