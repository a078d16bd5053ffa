import { Worker } from 'node:worker_threads';

const limitSeconds = 5;

// Runs on a thread of its own. It counts CPU time, so a pause at a breakpoint costs nothing.
const watchdog = `
  const { parentPort } = require('node:worker_threads');
  const cpuSeconds = () => process.cpuUsage().user / 1e6;
  let watched;
  parentPort.on('message', (message) => (watched = message && { message, since: cpuSeconds() }));
  setInterval(() => {
    if (!watched || cpuSeconds() - watched.since < ${limitSeconds}) return;
    require('node:fs').writeSync(2, watched.message);
    process.kill(process.pid, 'SIGKILL');
  }, 250);
`;

let thread: Worker | undefined;

/**
 * The guard cannot stop a single call that never returns, and nothing else can run meanwhile.
 * Unless this is called again in time, it prints the message and ends Jest. No message, no watch.
 */
export function endJestUnlessCalledAgain(message?: string): void {
  if (!thread) {
    thread = new Worker(watchdog, { eval: true, execArgv: [] });
    thread.unref();
  }
  thread.postMessage(message);
}
