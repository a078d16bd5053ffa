import { type MessagePort, Worker } from 'node:worker_threads';
import type { Limits, summarize } from 'katas/14-team-assistant/team-assistant';
import { inProject } from '../../harness/project';
import { show } from '../../harness/text';
import { UserError } from '../../harness/user-error';
import { realServices, type Settings, type Summary } from './services';

export interface Job extends Settings {
  answerFile: string;
  names: string[];
  limits: Limits;
}

export type Ending =
  | { status: 'done'; summary: Summary; totalMs: number }
  | { status: 'cancelled' | 'timed-out' }
  | { status: 'failed'; message: string };

const threadScript = `
  const { parentPort, workerData: { loader, entry, job } } = require('node:worker_threads');
  require(loader).enableTypeScript();
  require(entry).serve(job, parentPort);
`;

/**
 * Runs the learner's file on a thread with an event loop of its own. This thread stays free to
 * hear Ctrl-C, even if that one never yields.
 */
export async function runOnThread(job: Job, signal: AbortSignal): Promise<Ending> {
  const workerData = {
    loader: inProject('tools/harness/load-typescript.cjs'),
    entry: __filename,
    job,
  };
  const worker = new Worker(threadScript, { eval: true, workerData });
  const cancel = (): void => worker.postMessage('cancel');
  signal.addEventListener('abort', cancel);
  let ending: Ending = {
    status: 'failed',
    message: 'Your code ended without settling its promise.',
  };
  worker.on('message', (message: Ending) => (ending = message));
  worker.on('error', (error) => {
    ending = { status: 'failed', message: `Your code crashed with ${show(error)}` };
  });
  await new Promise((resolve) => worker.on('exit', resolve));
  signal.removeEventListener('abort', cancel);
  return ending;
}

/** The other side of `runOnThread`. */
export async function serve(job: Job, port: MessagePort): Promise<void> {
  const controller = new AbortController();
  port.on('message', () => controller.abort()).unref();
  const answer = (await import(job.answerFile)) as { summarize: typeof summarize };
  port.postMessage(await endingOf(answer.summarize, job, controller.signal));
  // In a worker this ends only the thread, with whatever the answer has left running.
  process.exit();
}

async function endingOf(answer: typeof summarize, job: Job, signal: AbortSignal): Promise<Ending> {
  const { services, summary } = realServices(job);
  const start = performance.now();
  try {
    await answer(job.names, services, job.limits, signal);
    return { status: 'done', summary, totalMs: performance.now() - start };
  } catch (reason) {
    if (signal.aborted && reason === signal.reason) return { status: 'cancelled' };
    const error = reason as NodeJS.ErrnoException | undefined;
    if (error?.name === 'TimeoutError') return { status: 'timed-out' };
    const isPlain = error instanceof UserError || error?.syscall !== undefined;
    return {
      status: 'failed',
      message: isPlain ? error.message : `Your code failed with ${show(reason)}`,
    };
  }
}
