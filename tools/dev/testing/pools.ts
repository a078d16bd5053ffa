import { solutionOf } from './workspace';

export const rightPool: string = solutionOf('bounded-pool');

/** A spec of the pool that uses `play`, and so runs the clock to the end. Its first are plain Jest. */
export const playedSpec = 'gives the results in input order';

/** A pool that checks its arguments well, and has no cap. */
export const uncappedPool: string = rightPool.replace(
  'Math.min(limit, tasks.length)',
  'tasks.length',
);

/** A pool that is right but for the order of its results. */
export const unorderedPool: string = rightPool.replace(
  'results[index] = await tasks[index]()',
  'results.push(await tasks[index]())',
);

/** The right pool, with these statements first in its body, on line 2. */
export function poolThatFirst(statements: string): string {
  return `export async function runPool(tasks, limit) {\n${statements}\nreturn reference(tasks, limit);\n}\n${rightPool.replace('export async function runPool', 'async function reference')}`;
}
