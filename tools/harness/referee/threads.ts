import { EventEmitter, getEventListeners } from 'node:events';
import { pathToFileURL } from 'node:url';
import nodeThreads, { type MessagePort, type WorkerOptions } from 'node:worker_threads';
import { answerLimits } from '../limits';
import { show } from '../text';
import { originOf, type Program } from './program';
import { realImmediate } from './real';
import { Fault, type FaultKind, type Line } from './results';

/** What a worker is started with. See worker-entry.ts. */
export interface WorkerSetup {
  program: Program;
  workerData: unknown;
  share: number;
  control: MessagePort;
}

/** What a worker says on its control port. */
export type WorkerReport =
  | { activity: number; hasTimers: boolean }
  | { line: string }
  | { fault: string; kind: FaultKind; lines: Line[] };

interface ThreadsOptions {
  program: Program;
  share: number;
  /** The bundled source of worker-entry.ts. */
  workerScript: () => string;
  /** Why the answer may start no thread just now, if there is a reason. */
  objection: () => string | false;
  /** Whether a call is pending, with no timer to keep Node running. */
  isAwaited: () => boolean;
  /** Hears of a message that came to an unref'd port. */
  onUnheld: (origin: Error) => void;
  refuse: (message: string, kind?: FaultKind) => never;
  onFault: (fault: Fault) => void;
  onLine: (line: string) => void;
}

interface Thread {
  worker: nodeThreads.Worker;
  control: MessagePort;
  activity?: number;
  /** How many reports in a row have shown no activity. */
  idleReports: number;
  isAsked: boolean;
  isEnding: boolean;
  busyReports: number;
  /** While it is unref'd, an error whose stack tells where that was done. */
  unrefOrigin?: Error;
}

/** The parts of `node:worker_threads` that are harmless on any thread. */
export const plainThreadApi = {
  isMainThread: nodeThreads.isMainThread,
  threadId: nodeThreads.threadId,
  MessageChannel: nodeThreads.MessageChannel,
  MessagePort: nodeThreads.MessagePort,
  receiveMessageOnPort: nodeThreads.receiveMessageOnPort,
  markAsUntransferable: nodeThreads.markAsUntransferable,
};

/** Idle reports before a worker counts as at rest. One that is about to exit sends fewer. */
const reportsAtRest = 10;

function watchUnref(port: MessagePort, onUnheld: ThreadsOptions['onUnheld']): void {
  const unref = port.unref.bind(port);
  port.unref = () => {
    const origin = new Error();
    // A first listener would ref the port, and Node itself unrefs one that has lost its last.
    if (getEventListeners(port, 'message').length > 0) port.once('message', () => onUnheld(origin));
    unref();
  };
}

/** Starts the learner's worker threads, under the same rules as the rest of their file. */
export class Threads {
  /** What the learner gets for `node:worker_threads`. */
  readonly api: typeof plainThreadApi;
  started = 0;
  readonly #alive = new Set<Thread>();
  /** Each port, with an error whose stack tells where its channel was made. */
  readonly #ports = new Map<MessagePort, Error>();

  constructor(private readonly options: ThreadsOptions) {
    const start = this.#start.bind(this);
    const ports = this.#ports;

    // Not a subclass: Node's own Worker would let its caller choose the thread's permissions.
    class Worker extends EventEmitter {
      constructor(file: string | URL, workerOptions: WorkerOptions = {}) {
        super();
        Object.assign(this, start(this, String(file), workerOptions));
      }
    }
    class MessageChannel extends nodeThreads.MessageChannel {
      constructor() {
        super();
        const origin = new Error();
        for (const port of [this.port1, this.port2]) {
          ports.set(port, origin);
          watchUnref(port, options.onUnheld);
        }
      }
    }
    const mainThread = { parentPort: null, workerData: null, Worker, MessageChannel };
    this.api = { ...plainThreadApi, ...mainThread };
  }

  /** How many workers have neither ended nor been told to. */
  get running(): number {
    return [...this.#alive].filter(({ isEnding }) => !isEnding).length;
  }

  get hasPorts(): boolean {
    return this.#ports.size > 0;
  }

  /** Node refs a port while it is open and has a listener, and cannot exit meanwhile. */
  get openPortOrigin(): Error | undefined {
    return [...this.#ports].find(([port]) =>
      (port as unknown as { hasRef(): boolean }).hasRef(),
    )?.[1];
  }

  /**
   * Whether any worker may still do something by itself. Each is asked what it has been doing,
   * so the answer does not depend on how fast the machine is. Call it once per rest.
   */
  isWorking(): boolean {
    this.#faultUnheldWait();
    for (const thread of this.#alive) {
      if (thread.isEnding) continue;
      if (!thread.isAsked) thread.control.postMessage('report');
      thread.isAsked = true;
    }
    return [...this.#alive].some((thread) => thread.isEnding || thread.idleReports < reportsAtRest);
  }

  /** Forgets which workers were at rest, since a message may have woken them. */
  askAfresh(): void {
    for (const thread of this.#alive) thread.idleReports = 0;
  }

  async close(): Promise<void> {
    for (const port of this.#ports.keys()) port.close();
    await Promise.all([...this.#alive].map(({ worker }) => worker.terminate()));
  }

  /** The real workers stay ref'd, so this stands in for the exit that Node would make. */
  #faultUnheldWait(): void {
    const { isAwaited, onFault, program } = this.options;
    const origins = [...this.#alive].map(({ unrefOrigin }) => unrefOrigin);
    if (origins.length === 0 || !origins.every(Boolean)) return;
    if (!isAwaited() || this.openPortOrigin) return;
    const message =
      "Your call was waiting for nothing but an unref'd worker. With nothing else to do, Node " +
      "may exit before the worker's events come, and the call would never end. Remove unref().";
    onFault(new Fault(message, 'broken', originOf(program, origins[0])));
  }

  /** Returns the members of the learner's Worker. */
  #start(facade: EventEmitter, file: string, options: WorkerOptions): object {
    const thread = this.#spawn(this.#programFor(file, options), options);
    const { worker, control } = thread;
    this.started++;
    this.#alive.add(thread);
    control.on('message', (report: WorkerReport) => this.#hear(thread, report)).unref();
    worker.on('exit', () => this.#alive.delete(thread));
    for (const event of ['online', 'message', 'messageerror', 'error', 'exit']) {
      worker.on(event, (value: unknown) => {
        // A fault or a line of output that was sent before this event may still be on its way.
        for (let next; (next = nodeThreads.receiveMessageOnPort(control));) {
          this.#hear(thread, next.message as WorkerReport);
        }
        this.#passOn(facade, event, value);
      });
    }

    const terminate = (): Promise<number> => {
      // Node refs a worker as it terminates it.
      Object.assign(thread, { isEnding: true, unrefOrigin: undefined });
      return worker.terminate();
    };
    return {
      threadId: worker.threadId,
      postMessage: (...args: Parameters<MessagePort['postMessage']>) => {
        this.askAfresh();
        worker.postMessage(...args);
      },
      terminate,
      [Symbol.asyncDispose]: terminate,
      ref: () => void (thread.unrefOrigin = undefined),
      unref: () => {
        thread.unrefOrigin = new Error();
        realImmediate(() => this.#faultUnheldWait());
      },
    };
  }

  #programFor(file: string, options: WorkerOptions): Program {
    const { program, refuse } = this.options;
    if (options.eval) {
      // The lines of a string are not the lines of the learner's file, so none may be quoted.
      const map = JSON.stringify({ version: 3, sources: [], names: [], mappings: '' });
      return { ...program, path: '[worker eval]', code: file, map };
    }
    return [program.path, pathToFileURL(program.path).href].includes(file)
      ? program
      : refuse('A worker can only run this same file: new Worker(__filename).');
  }

  #spawn(program: Program, { workerData, transferList = [] }: WorkerOptions): Thread {
    const { share, objection, refuse, workerScript } = this.options;
    const reason = objection();
    if (reason) refuse(reason);
    if (this.started >= answerLimits.threadsPerSpec * share) {
      refuse(
        'Your code keeps starting new worker threads, so it was stopped. Does it start another ' +
          'each time that one fails or exits?',
        'runaway',
      );
    }
    const { port1: control, port2 } = new nodeThreads.MessageChannel();
    const worker = new nodeThreads.Worker(workerScript(), {
      eval: true,
      workerData: { program, workerData, share, control: port2 } satisfies WorkerSetup,
      transferList: [port2, ...transferList],
      env: {},
      resourceLimits: { maxOldGenerationSizeMb: answerLimits.heapMb },
    });
    return { worker, control, idleReports: 0, busyReports: 0, isAsked: false, isEnding: false };
  }

  #passOn(facade: EventEmitter, event: string, value: unknown): void {
    const { onFault, program } = this.options;
    if (event === 'error' && facade.listenerCount('error') === 0) {
      const message =
        `The worker threw ${show(value)}\nNothing is listening for its 'error' event, ` +
        'so Node would crash.';
      return onFault(new Fault(message, 'broken', originOf(program, value)));
    }
    try {
      facade.emit(event, value);
    } catch (error) {
      // Thrown from here, it would skip Node's own listeners, and terminate() would never settle.
      process.nextTick(() => {
        throw error;
      });
    }
  }

  #hear(thread: Thread, report: WorkerReport): void {
    const { onLine, onFault, share } = this.options;
    if ('line' in report) return onLine(report.line);
    if ('fault' in report) return onFault(new Fault(report.fault, report.kind, report.lines));
    const isIdle = report.activity === thread.activity && !report.hasTimers;
    thread.idleReports = isIdle ? thread.idleReports + 1 : 0;
    thread.activity = report.activity;
    thread.isAsked = false;
    if (isIdle || ++thread.busyReports < answerLimits.workerReports * share) return;
    const message =
      'A worker thread ran on and on, so it was stopped. Does it have a timer or an interval ' +
      'that never ends? Is it terminated once its answer is no longer wanted?';
    onFault(new Fault(message, 'runaway'));
  }
}
