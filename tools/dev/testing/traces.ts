import type { Step, Trace } from '../../harness/trace/trace';

const file = 'katas/04-bounded-pool/bounded-pool.ts';
const source = `export async function runPool(tasks, limit) {
  const results = [];
  let next = 0;

  async function worker() {
    while (next < tasks.length) {
      const index = next++;
      results.push(await tasks[index]());
    }
  }

  await Promise.all(Array.from({ length: limit }, worker));
  return results;
}
`;

const start = { at: 0, turn: 1, wokenBy: 'start' } as const;
const first = { at: 30, turn: 2, wokenBy: 'microtask' } as const;
const second = { at: 80, turn: 3, wokenBy: 'microtask' } as const;
const scope = (index: number, results: string): Step['variables'] => [
  ['index', String(index)],
  ['results', results],
];

/** Two workers, of which the second resumes first and puts its result in the wrong place. */
export const poolTrace: Trace = {
  title: '04 bounded-pool › gives the results in input order',
  file,
  source,
  calls: [
    { name: 'runPool', nth: 1 },
    { name: 'worker', nth: 1, parent: 0 },
    { name: 'worker', nth: 2, parent: 0 },
  ],
  steps: [
    { ...start, kind: 'call', call: 0, line: 1, variables: [['limit', '2']] },
    { ...start, kind: 'statement', call: 0, line: 12 },
    { ...start, kind: 'call', call: 1, line: 5 },
    { ...start, kind: 'pause', call: 1, line: 8, variables: scope(0, '[]') },
    { ...start, kind: 'call', call: 2, line: 5 },
    { ...start, kind: 'pause', call: 2, line: 8, variables: scope(1, '[]') },
    { ...start, kind: 'pause', call: 0, line: 12 },
    { ...first, kind: 'event', text: 'task B ends', wokenBy: 'timer' },
    { ...first, kind: 'resume', call: 2, line: 8, variables: scope(1, '[]') },
    { ...first, kind: 'statement', call: 2, line: 6, variables: scope(1, "[ 'B' ]") },
    { ...first, kind: 'output', call: 2, line: 6, text: 'B is in' },
    { ...first, kind: 'return', call: 2, line: 10 },
    { ...second, kind: 'resume', call: 1, line: 8, variables: scope(0, "[ 'B' ]") },
    { ...second, kind: 'return', call: 1, line: 10 },
    { ...second, kind: 'resume', call: 0, line: 12 },
    { ...second, kind: 'return', call: 0, line: 13, text: "[ 'B', 'A' ]" },
  ],
  dropped: 0,
  unit: 'ms',
  timeline: {
    title: 'Two tasks, with a limit of 2',
    unit: 'ms',
    rows: [
      { label: 'task A', start: 0, end: 80 },
      { label: 'task B', start: 0, end: 30 },
      { label: 'runPool', start: 80, end: 80, isMark: true, note: 'fulfilled' },
    ],
  },
  failure: {
    cause: 'The results came in the order in which the tasks ended. Do you push each one?',
    lines: [{ file, number: 8, text: 'results.push(await tasks[index]());' }],
  },
  faultStep: 8,
};
