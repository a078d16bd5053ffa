// Talks over a MessageChannel, and sends a failure back as a message.
import {
  isMainThread,
  MessageChannel,
  type MessagePort,
  Worker,
  workerData,
} from 'node:worker_threads';

type Reply<O> = { result: O } | { name: string; message: string };

export async function runInWorker<I, O>(
  work: (input: I) => O,
  input: I,
  signal: AbortSignal,
): Promise<O> {
  signal.throwIfAborted();
  const { port1, port2 } = new MessageChannel();
  const worker = new Worker(__filename, { workerData: port2, transferList: [port2] });
  const ended = new AbortController();
  try {
    const reply = await new Promise<Reply<O>>((resolve, reject) => {
      port1.on('message', resolve);
      worker.on('error', reject);
      worker.on('exit', (code) => reject(new Error(`The worker ended with ${code}`)));
      signal.addEventListener('abort', () => reject(signal.reason), { signal: ended.signal });
      setTimeout(() => {
        try {
          port1.postMessage([String(work), input]);
        } catch (error) {
          reject(error);
        }
      });
    });
    if ('message' in reply) throw Object.assign(new Error(), reply);
    return reply.result;
  } finally {
    ended.abort();
    setImmediate(() => void worker.terminate());
  }
}

function revive(source: string): (input: unknown) => unknown {
  return globalThis.eval(`(${source})`) as (input: unknown) => unknown;
}

if (!isMainThread) {
  const port = workerData as MessagePort;
  port.on('message', ([source, input]: [string, unknown]) => {
    try {
      port.postMessage({ result: revive(source)(input) });
    } catch (error) {
      const { name, message } = error as Error;
      port.postMessage({ name, message });
    }
  });
}
