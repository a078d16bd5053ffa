import path from 'node:path';
import { answerLimits } from '../limits';
import { show } from '../text';
import type { Recorder } from '../trace/recorder';
import { abortSignalOn, type SignalOptions } from './abort-signal';
import { Guard, type GuardOptions } from './guard';
import { allowedImports, webStreamNames } from './imports';
import { Output } from './output';
import { originOf, type Program } from './program';
import { promiseTimers } from './promise-timers';
import { realMicrotask } from './real';
import { topLevelOf } from './realm';
import { Fault, type FaultKind } from './results';
import { callbackTimers, type Globals, Timers } from './timers';

const sharedGlobals = [
  ...['AbortController', 'DOMException', 'Event', 'EventTarget', 'CustomEvent', 'MessagePort'],
  ...['TextEncoder', 'TextDecoder', 'URL', 'URLSearchParams', 'Buffer', 'structuredClone'],
  ...['crypto', 'atob', 'btoa', ...webStreamNames],
];

interface SandboxOptions extends GuardOptions {
  realm: Globals;
  /** Where timers and clocks come from: the spec's globals, which may be fake. */
  globals: Globals;
  /** What the code gets for `node:worker_threads`. */
  threads: { MessageChannel: unknown };
  /** Only a worker thread may exit. */
  exit?: (code?: number) => never;
  signals?: SignalOptions;
  /** For a program with probes. */
  recorder?: Recorder;
  onLine?: (line: string) => void;
}

/** One evaluation of a learner's file, with everything that it can reach. */
export class Sandbox {
  readonly guard: Guard;
  readonly timers: Timers;
  readonly output: Output;
  readonly #program: Program;
  readonly #listModules: () => Map<string, unknown>;
  #modules: Map<string, unknown> | undefined;
  #waitBudgetMs: number;

  constructor(private readonly options: SandboxOptions) {
    const { program, realm, globals, threads, recorder } = options;
    this.#program = program;
    this.#waitBudgetMs = answerLimits.blockedMs * options.share;
    this.guard = new Guard(options);
    this.output = new Output(options.onLine ?? ((line) => recorder?.note('output', line)));
    this.timers = new Timers(globals, options.exit ? rethrow : (error) => this.uncaught(error));

    this.timers.onImmediate = () => recorder?.loop.noteFakeImmediate();

    const promises = promiseTimers(this.timers, realm.Promise);
    const timers = callbackTimers(this.timers, promises);
    const process = this.#process();
    const performance = forwardTo(() => globals.performance);
    this.#listModules = () => allowedImports({ timers, promises, performance, process, threads });

    if (!Object.hasOwn(realm, 'AbortController')) shareGlobals(realm, globals);
    Object.assign(realm, timers, {
      global: realm,
      process,
      console: this.output.console,
      performance,
      AbortSignal: abortSignalOn(this.timers, options.signals),
      MessageChannel: threads.MessageChannel,
      queueMicrotask: (callback: () => void) => realMicrotask(this.timers.contain(callback)),
      fetch: () => this.refuse('Kata code cannot use fetch. What it needs is passed in to it.'),
      __guard: this.guard.step,
      __probe: recorder?.probes,
    });
    realm.Atomics.wait = this.#wait as typeof Atomics.wait;
  }

  /** Grows whenever the code does anything. */
  get activity(): number {
    return this.guard.steps + this.timers.fired.count;
  }

  /** All that the code may import, by name. */
  get modules(): Map<string, unknown> {
    return (this.#modules ??= this.#listModules());
  }

  /** Runs the top level of the file, and returns its exports. */
  load(): Record<string, unknown> {
    const { path: file } = this.#program;
    const module = { exports: {} };
    const scope = {
      module,
      exports: module.exports,
      require: this.require,
      __filename: file,
      __dirname: path.dirname(file),
      __guard: this.guard.step,
    };
    const run = topLevelOf(this.#program, Object.keys(scope), this.options.realm);
    Reflect.apply(run, undefined, Object.values(scope));
    return module.exports;
  }

  /** Reports the fault before throwing it, so catching it does not help. */
  refuse(message: string, kind?: FaultKind): never {
    const fault = new Fault(message, kind, originOf(this.#program, new Error()));
    this.options.onFault(fault);
    throw fault;
  }

  uncaught(error: unknown): void {
    const message = `A callback threw ${show(error)}\nNothing can catch it there, so Node would crash.`;
    this.options.onFault(new Fault(message, 'broken', originOf(this.#program, error)));
  }

  /** A blocked thread uses no CPU time, so the guard alone would never stop it. */
  readonly #wait = (array: Int32Array, index: number, value: number, ms = Infinity): string => {
    if (ms > this.#waitBudgetMs) {
      this.refuse('Atomics.wait kept the whole thread blocked, so it was stopped.', 'runaway');
    }
    const result = Atomics.wait(array, index, value, ms);
    if (result === 'timed-out') this.#waitBudgetMs -= ms;
    return result;
  };

  readonly require = (name: string): unknown =>
    this.modules.get(String(name).replace(/^node:/, '')) ??
    this.refuse(
      `Kata code cannot import ${show(name)}. An answer is one file, and files and the network ` +
        `are passed in to it. It may import these modules: ${[...this.modules.keys()].join(', ')}.`,
      'unusable',
    );

  #process(): object {
    const { globals, exit } = this.options;
    const refuseToExit = (): never =>
      this.refuse('Your code called process.exit(). Return or throw, and let the caller decide.');
    return {
      nextTick: (callback: () => void, ...args: unknown[]) =>
        process.nextTick(this.timers.contain(callback, args)),
      hrtime: forwardTo(() => globals.process.hrtime),
      uptime: () => globals.performance.now() / 1000,
      exit: exit ?? refuseToExit,
      stdout: this.output.stream,
      stderr: this.output.stream,
      emitWarning: this.output.print,
      on: () =>
        this.refuse('Kata code cannot listen to the process. Handle errors where they arise.'),
      env: {},
      argv: [],
      execArgv: [],
      platform: process.platform,
      version: process.version,
      versions: { ...process.versions },
    };
  }
}

/** Each is fetched when asked for: Node loads several on first use, and a spec may yet fake Date. */
function shareGlobals(realm: Globals, globals: Globals): void {
  for (const name of [...sharedGlobals, 'Date']) {
    const get = (): unknown => Reflect.get(name === 'Date' ? globals : globalThis, name);
    const set = (value: unknown): unknown =>
      Object.defineProperty(realm, name, { value, writable: true });
    Object.defineProperty(realm, name, { get, set, configurable: true });
  }
}

/** Stands for whatever is current when it is used, so that a spec can fake a clock at any time. */
function forwardTo<T extends object>(current: () => T): T {
  return new Proxy(current(), {
    apply: (_, self, args): unknown => Reflect.apply(current() as () => unknown, self, args),
    get(_, key): unknown {
      const value: unknown = Reflect.get(current(), key);
      return typeof value === 'function' ? value.bind(current()) : value;
    },
  });
}

function rethrow(error: unknown): never {
  throw error;
}
