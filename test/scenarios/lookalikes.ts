// Tasks that only their places in the list tell apart: one promise, or one function, given twice.
import type { Work } from './fake-work';

type Task = () => Promise<unknown>;

export interface SharedWork extends Work {
  /** It returns the promise of the task at this index, which must end at the same moment. */
  promiseOf?: number;
}

/** Work that ends at the same moment as any other of its kind that starts with it. */
export function sharedWork(gives: unknown, promiseOf?: number): SharedWork {
  return { ms: 20, microtasks: 0, gives, promiseOf };
}

export function sharingPromises(tasks: readonly Task[], works: readonly SharedWork[]): Task[] {
  const promises: Promise<unknown>[] = [];
  return tasks.map((task, index) => () => {
    const own = task();
    return (promises[works[index].promiseOf ?? index] ??= own);
  });
}

/** One function for every place in the list, which does the next task each time. */
export function asOneFunction(tasks: readonly Task[]): Task[] {
  let calls = 0;
  const next: Task = () => tasks[calls++ % tasks.length]();
  return tasks.map(() => next);
}
