// Races events.once, which rejects on 'error' and on an abort, and posts the job as a message.
import { once } from 'node:events';
import { isMainThread, parentPort, Worker } from 'node:worker_threads';

export async function runInWorker<I, O>(
  work: (input: I) => O,
  input: I,
  signal: AbortSignal,
): Promise<O> {
  signal.throwIfAborted();
  const worker = new Worker(__filename);
  // once() stops listening at an abort, and an error may be on its way by then.
  worker.on('error', () => {});
  const ended = new AbortController();
  const options = { signal: AbortSignal.any([signal, ended.signal]) };
  try {
    worker.postMessage([work.toString(), input]);
    const [result] = (await Promise.race([
      once(worker, 'message', options),
      once(worker, 'exit', options).then(([code]) =>
        Promise.reject(new Error(`Exit code ${code}`)),
      ),
    ])) as [O];
    return result;
  } catch (error) {
    signal.throwIfAborted();
    throw error;
  } finally {
    ended.abort();
    await worker.terminate();
  }
}

function revive(source: string): (input: unknown) => unknown {
  return globalThis.eval(`(${source})`) as (input: unknown) => unknown;
}

if (!isMainThread) {
  parentPort?.on('message', ([source, input]: [string, unknown]) => {
    parentPort?.postMessage(revive(source)(input));
  });
}
