import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import type { Lab } from './support/lab';
import { count, ms, table } from './support/table';

const items = 300_000;
const batchSizes = [1, 100, 30_000, items];

interface Measurement {
  totalMs: number;
  cpuMs: number;
  /** How often a 1 ms interval fired meanwhile, and the longest that it went without. */
  ticks: number;
  longestGapMs: number;
}

/** Stands for real work on some items. It uses nothing outside itself, so a worker can run it. */
function churn(itemCount: number): number {
  let state = 1;
  // Small integers only. Node 26 runs a long Math.imul loop five times slower than many short ones.
  for (let step = 0; step < itemCount * 50; step++) state = (state * 75 + step) % 65537;
  return state;
}

function inBatches(batchSize: number): Promise<number> {
  return new Promise((resolve) => {
    let batchesLeft = items / batchSize;
    let checksum = 0;
    const runBatch = (): void => {
      checksum ^= churn(batchSize);
      if (--batchesLeft > 0) setImmediate(runBatch);
      else resolve(checksum);
    };
    runBatch();
  });
}

async function inWorker(): Promise<void> {
  const script = `globalThis.checksum = (${churn.toString()})(${items})`;
  await once(new Worker(script, { eval: true }), 'exit');
}

async function measure(work: () => Promise<unknown>): Promise<Measurement> {
  const cpuAtStart = process.cpuUsage();
  const times = [performance.now()];
  const interval = setInterval(() => times.push(performance.now()), 1);
  await work().finally(() => clearInterval(interval));
  const ticks = times.length - 1;
  times.push(performance.now());

  const { user, system } = process.cpuUsage(cpuAtStart);
  const gaps = times.slice(1).map((time, index) => time - times[index]);
  return {
    totalMs: gaps.reduce((sum, gap) => sum + gap),
    cpuMs: (user + system) / 1000,
    ticks,
    longestGapMs: Math.max(...gaps),
  };
}

function row(name: string, { totalMs, cpuMs, ticks, longestGapMs }: Measurement): string[] {
  return [name, ms(totalMs), ms(cpuMs), count(ticks), ms(longestGapMs)];
}

export const lab: Lab = {
  summary: 'total time against event-loop delay, as batches grow',
  question: `${count(items)} items are processed in batches, with a turn of the event loop between batches. Meanwhile a 1 ms timer tries to tick. What do smaller batches do?`,
  choices: [
    'They shorten its waits, and the job too',
    'They shorten its waits, at no cost',
    'They shorten its waits, and tiny ones make the job longer',
  ],
  answer: 2,

  async run() {
    await inBatches(100); // A warm-up, so that the first row does not pay for compiling.
    const batched: Measurement[] = [];
    for (const size of batchSizes) batched.push(await measure(() => inBatches(size)));
    const worker = await measure(inWorker);
    const [tiny, , , whole] = batched;
    return {
      seen: table([
        ['Batch size', 'total time', 'CPU time', 'timer ticks', 'longest wait'],
        ...batched.map((measurement, index) => row(count(batchSizes[index]), measurement)),
        row('a worker thread', worker),
      ]),
      checks: [
        ['With everything in one batch, the timer never ticked.', whole.ticks === 0],
        ['With smaller batches, it did.', batched.slice(0, -1).every(({ ticks }) => ticks > 0)],
        ['Beside the worker, it did too.', worker.ticks > 0],
        [
          'Batches of 1 took over 1.5 times the CPU time of one batch.',
          tiny.cpuMs > 1.5 * whole.cpuMs,
        ],
      ],
    };
  },

  moral:
    'Batches buy responsiveness, not less work, and every turn has a price. A middling size gets most of the gain for little of the cost. A worker frees the main thread altogether, but takes time to start.',
};
