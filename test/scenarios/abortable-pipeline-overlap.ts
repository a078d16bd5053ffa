import type { Job, runPipeline } from 'katas/06-abortable-pipeline/abortable-pipeline';
import {
  endingOf,
  expectNothingLeft,
  isSameList,
  newCaller,
  observe,
  type Outcome,
  play,
  rule,
  show,
  type Thing,
  Timeline,
} from '../support';
import { type Step, steps } from './abortable-pipeline';
import { isFailing, nameOf, performOn, workFor } from './fake-work';

/** In any order, since nothing says which call opens first. */
function expectEachOnce(actual: unknown[], expected: unknown[], what: string): void {
  rule(
    actual.length === expected.length && expected.every((value) => actual.includes(value)),
    () =>
      `${what} should be ${show(expected)}, in any order. They are ${show(actual)}.\n\n` +
      'Each call has a resource and a result of its own. Is anything kept outside the function?',
    'shared state',
  );
}

/** Makes one call for each thing, with the same arguments. The thing says how its execute ends. */
export async function expectCallsKeptApart(
  answer: typeof runPipeline,
  things: readonly Thing[],
): Promise<void> {
  const timeline = new Timeline(`${things.length} calls with the same job and signal`);
  const works = new Map(things.map((thing, index) => [nameOf(index), workFor(thing, index)]));
  const { signal } = newCaller();
  const [opened, committed, closed]: string[][] = [[], [], []];
  const job: Job<string, string> = {
    disposed: false,
    open() {
      const name = nameOf(opened.length);
      opened.push(name);
      return Promise.resolve(name);
    },
    prepare: () => Promise.resolve(),
    execute: (name) =>
      performOn(timeline, `execute ${name}`, works.get(name) ?? { ms: 0 }, () => name),
    commit: (result) => void committed.push(result),
    close: (name) => Promise.resolve(void closed.push(name)),
  };
  const start = async (): Promise<string> => answer(job, signal);

  const played = await play(() => Promise.allSettled(things.map(start)), { label: '' });

  const names = [...works.keys()];
  const successes = [...works].filter(([, work]) => !isFailing(work)).map(([name]) => name);
  const failures = [...works.values()].filter(isFailing).map(({ fails }) => fails);
  const calls = played.value ?? [];
  const values = calls.flatMap((call) => (call.status === 'fulfilled' ? [call.value] : []));
  const reasons = calls.flatMap((call): unknown[] =>
    call.status === 'rejected' ? [call.reason] : [],
  );
  expectEachOnce(opened, names, 'The resources opened');
  expectEachOnce(committed, successes, 'The results committed');
  expectEachOnce(closed, names, 'The resources closed');
  expectEachOnce(values, successes, 'The values that the calls resolved with');
  expectEachOnce(reasons, failures, 'The errors that the calls failed with');
  expectNothingLeft(played, signal);
}

/** What goes wrong in a job, and in which of its steps. */
export type Fate = { how: 'abort' | 'dispose' | 'fail'; step: Step } | undefined;

/**
 * Runs a job for each fate, side by side, so that all pause in each step together. They share their
 * resource and their result. With `startsIn`, that step of the first job starts the others.
 */
export async function expectJobsKeptApart(
  answer: typeof runPipeline,
  fates: readonly Fate[],
  startsIn?: Step,
): Promise<void> {
  const nesting = startsIn ? `; ${startsIn} A starts the others` : '';
  const timeline = new Timeline(`${fates.length} jobs with one resource and one result${nesting}`);
  const shared = { name: 'a pooled connection' };
  const calls: Outcome<unknown>[] = [];

  const jobs = fates.map((fate, index) => {
    const name = nameOf(index);
    const error = new Error(`${name} is over`);
    const controller = newCaller();
    const called: Step[] = [];
    const begin = (step: Step): Promise<unknown> | undefined => {
      called.push(step);
      const how = fate?.step === step ? fate.how : undefined;
      if (how && how !== 'fail') timeline.mark(`${how} ${name}`);
      if (how === 'abort') controller.abort(error);
      if (how === 'dispose') job.disposed = true;
      const inner =
        index === 0 && step === startsIn ? jobs.slice(1).map(({ start }) => start()) : [];
      if (step === 'commit') return void timeline.mark(`commit ${name}`);
      const work = performOn(
        timeline,
        `${step} ${name}`,
        { ms: 10, ...(how === 'fail' && { fails: error }) },
        () => shared,
      );
      return inner.length > 0 ? Promise.allSettled(inner).then(() => work) : work;
    };
    const job = {
      disposed: false,
      ...Object.fromEntries(steps.map((step) => [step, () => begin(step)])),
    };
    const start = (): Promise<unknown> => {
      const call = (async () => answer(job as Job<unknown, unknown>, controller.signal))();
      calls[index] = observe(() => call, `call ${name}`);
      return call;
    };
    return { name, fate, error, called, start };
  });

  const cause = 'Is anything kept outside the function, such as a job, an error or a lock?';
  const starters = startsIn ? jobs.slice(0, 1) : jobs;
  await play(() => Promise.allSettled(starters.map(({ start }) => start())), {
    label: '',
    ifStuck: cause,
  });

  for (const [index, { name, fate, error, called }] of jobs.entries()) {
    const lastStep = steps.indexOf(fate?.step ?? 'close');
    const wanted = steps.filter((step, at) => at <= lastStep || step === 'close');
    rule(
      isSameList(called, wanted),
      () =>
        `Job ${name} should get the calls ${wanted.join(', ')}. It got ${called.join(', ') || 'none'}.\n\n${cause}`,
      'shared state',
    );
    const { value, reason } = calls[index];
    const isDisposed = fate?.how === 'dispose';
    rule(
      isDisposed
        ? (reason as Error | undefined)?.name === 'DisposedError'
        : fate
          ? reason === error
          : value === shared,
      () =>
        `Call ${name} should end with ${isDisposed ? 'a DisposedError' : show(fate ? error : shared)}. It ${endingOf(calls[index])}\n\n${cause}`,
      'shared state',
    );
  }
}
