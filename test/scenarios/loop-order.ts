import { stat } from 'node:fs';
import { MessageChannel } from 'node:worker_threads';
import { play, whileWaitingFor } from '../support';

export type Log = (label: string) => void;

/** Runs the code in a real I/O callback, and returns what it logs, then and later. */
export async function logFromIoCallback(code: (log: Log) => void): Promise<string[]> {
  const labels: string[] = [];
  await fromIoCallback(() => code((label) => void labels.push(label)));
  return labels;
}

export function fromIoCallback(code: () => void): Promise<void> {
  return runOn((callback) => stat(__filename, callback), code);
}

/** Runs the code twice in one poll phase. Messages that are waiting are all delivered in one. */
export function fromTwoIoCallbacks(code: () => void): Promise<void> {
  const { port1, port2 } = new MessageChannel();
  for (const message of [1, 2]) port2.postMessage(message);
  return runOn((callback) => port1.on('message', callback), code).finally(() => port1.close());
}

async function runOn(listen: (callback: () => void) => unknown, code: () => void): Promise<void> {
  const run = new Promise<void>((resolve, reject) => {
    let last: NodeJS.Timeout | undefined;
    listen(() => {
      try {
        code();
        // Timers with one delay fire in the order that they were set, so this is the last.
        clearTimeout(last);
        last = setTimeout(resolve, 0);
      } catch (error) {
        reject(error);
      }
    });
  });
  const { status, reason } = await play(() => whileWaitingFor(run));
  if (status === 'rejected') throw reason;
}
