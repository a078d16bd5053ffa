// The first code on a learner's worker thread. It runs their file in a sandbox there too.
import nodeThreads, { parentPort } from 'node:worker_threads';
import { lockDown } from './lock-down';
import { createRealm } from './realm';
import { Sandbox } from './sandbox';
import { plainThreadApi, type WorkerReport, type WorkerSetup } from './threads';

const { program, budgetMs, control, workerData } = nodeThreads.workerData as WorkerSetup;
const tell = (report: WorkerReport): void => control.postMessage(report);

function Worker(): never {
  return sandbox.refuse('A worker started another worker. Check isMainThread first.');
}
// Node's own class is of no use on this thread, so it is put out of all reach.
Object.assign(nodeThreads, { Worker });

const sandbox: Sandbox = new Sandbox({
  program,
  budgetMs,
  threads: Object.assign({ parentPort, workerData, Worker }, plainThreadApi),
  // A function that a spec sends here as text can import nothing. This tells it where it is.
  realm: Object.assign(createRealm(), { __isWorker: true }),
  globals: globalThis,
  exit: (exitCode) => process.exit(exitCode),
  onFault: ({ message, kind }) => tell({ fault: message, kind }),
  onLine: (line) => tell({ line }),
});

function report(): void {
  const { guard, timers } = sandbox;
  tell({ activity: guard.steps + timers.fired.count, hasTimers: timers.pending.size > 0 });
}

// One report per turn at most, and reporting must not keep alive a thread that would end.
control.on('message', () => setImmediate(report).unref()).unref();
report();
lockDown();
sandbox.load();
