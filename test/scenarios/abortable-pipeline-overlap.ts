import type { Job, runPipeline } from 'katas/06-abortable-pipeline/abortable-pipeline';
import { expectNothingLeft, newCaller, play, rule, show, type Thing, Timeline } from '../support';
import { isFailing, nameOf, performOn, workFor } from './fake-work';

/** In any order, since nothing says which call opens first. */
function expectEachOnce(actual: unknown[], expected: unknown[], what: string): void {
  rule(
    actual.length === expected.length && expected.every((value) => actual.includes(value)),
    () =>
      `${what} should be ${show(expected)}, in any order. They are ${show(actual)}.\n\n` +
      'Each call has a resource and a result of its own. Is anything kept outside the function?',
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
