// The first code on a learner's worker thread. It runs their file in a sandbox there too.
import nodeThreads, { parentPort } from 'node:worker_threads';
import { Recorder } from '../trace/recorder';
import { lockDown } from './lock-down';
import { createRealm } from './realm';
import { Sandbox } from './sandbox';
import { plainThreadApi, type WorkerReport, type WorkerSetup } from './threads';

const { program, share, control, workerData } = nodeThreads.workerData as WorkerSetup;
const tell = (report: WorkerReport): void => control.postMessage(report);

function Worker(): never {
  return sandbox.refuse('A worker started another worker. Check isMainThread first.');
}
// Node's own class is of no use on this thread, so it is put out of all reach.
Object.assign(nodeThreads, { Worker });

const sandbox: Sandbox = new Sandbox({
  program,
  share,
  threads: Object.assign({ parentPort, workerData, Worker }, plainThreadApi),
  // For work that a spec sends here as text. Only the main thread ends this wait, however slowly.
  realm: Object.assign(createRealm(), {
    __waitFor: (flag: Int32Array) => Atomics.wait(flag, 0, 0),
  }),
  globals: globalThis,
  // A probed function may come here as text. This recorder is off, so its probes do nothing.
  recorder: new Recorder({ sites: [] }),
  exit: (exitCode) => process.exit(exitCode),
  onFault: ({ message, kind, lines }) => tell({ fault: message, kind, lines }),
  onLine: (line) => tell({ line }),
});

function report(): void {
  const { activity, timers } = sandbox;
  tell({ activity, hasTimers: timers.pending.size > 0 });
}

// One report per turn at most, and reporting must not keep alive a thread that would end.
control.on('message', () => setImmediate(report).unref()).unref();
report();
lockDown();
sandbox.load();
