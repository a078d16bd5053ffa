import { type ChildProcess, fork } from 'node:child_process';
import path from 'node:path';
import { UserError } from '../user-error';
import { type SpecResult, stuckInOneCall } from '../referee/results';
import { wrap } from '../text';
import type { Report, Request } from './protocol';

const limits = { heapMb: 256, silentSeconds: 5, kataSeconds: 40, runsPerProcess: 50 };
const ticksPerSecond = 4;

const nodeFlags = [
  process.allowedNodeEnvironmentFlags.has('--permission')
    ? '--permission'
    : '--experimental-permission',
  '--allow-worker',
  // Otherwise any function that a spec passes in would lead to this process's own `Function`.
  '--disallow-code-generation-from-strings',
  `--max-old-space-size=${limits.heapMb}`,
  '--no-warnings',
  // Specs are over before the optimising compiler has paid for itself.
  '--no-opt',
];

const stops: Record<'runaway' | 'unusable', string> = {
  runaway: stuckInOneCall,
  unusable:
    'Your code crashed the process that ran it, most likely by using more than ' +
    `${limits.heapMb} MB of memory. Is something growing without end?`,
};

/** A Node process that can read only the bundle, and can write, spawn and load nothing. */
export class JudgeProcess {
  readonly #child: ChildProcess;
  readonly #closed: Promise<unknown>;
  #errorOutput = '';
  #runs = 0;
  isAlive = true;

  constructor(bundle: string) {
    this.#child = fork(bundle, {
      cwd: path.dirname(bundle),
      env: {},
      execArgv: [...nodeFlags, `--allow-fs-read=${bundle}`],
      stdio: ['ignore', 'ignore', 'pipe', 'ipc'],
    });
    const record = (text: unknown): void => {
      this.#errorOutput = (this.#errorOutput + String(text)).slice(-2000);
    };
    this.#child.on('error', record).stderr?.on('data', record);
    this.#closed = new Promise((resolve) => this.#child.once('close', resolve)).then(
      () => (this.isAlive = false),
    );
  }

  kill(): void {
    this.isAlive = false;
    this.#child.kill('SIGKILL');
  }

  /** Resolves with a result for every spec, even if the process has to be stopped midway. */
  async run(request: Request): Promise<SpecResult[]> {
    const results: SpecResult[] = [];
    let names: string[] | undefined;
    let publicCount = 0;
    let logs: string[] = [];
    let stop: keyof typeof stops = 'unusable';
    let [ticks, silentTicks] = [0, 0];

    // Ticks are counted, not timed, so that a machine that slept does not stop anyone.
    const watchdog = setInterval(() => {
      const isSilent = names && ++silentTicks > limits.silentSeconds * ticksPerSecond;
      if (!isSilent && ++ticks < limits.kataSeconds * request.depth * ticksPerSecond) return;
      stop = 'runaway';
      this.kill();
    }, 1000 / ticksPerSecond);

    const done = new Promise<void>((resolve) => {
      this.#child.on('message', (report: Report) => {
        silentTicks = 0;
        if (report.type === 'planned') {
          ({ names, publicCount } = report);
        } else if (report.type === 'line') {
          logs.push(report.line);
        } else if (report.type === 'result') {
          results.push(report.result);
          logs = [];
        } else if (report.type === 'done') {
          const isStrained = results.some(({ fault }) => fault === 'runaway');
          if (report.isTampered || isStrained || ++this.#runs >= limits.runsPerProcess) this.kill();
          resolve();
        }
      });
    });
    this.#child.send(request);
    await Promise.race([done, this.#closed]);
    clearInterval(watchdog);
    this.#child.removeAllListeners('message');

    if (!names) {
      throw new UserError(`The specs of ${request.kataId} could not be run.\n${this.#errorOutput}`);
    }
    results.push(...unfinished(names.slice(results.length), stop, logs));
    return results.map((result, index) => ({ ...result, isPrivate: index >= publicCount }));
  }
}

function unfinished(names: string[], fault: keyof typeof stops, logs: string[]): SpecResult[] {
  return names.map((name, index) =>
    index === 0
      ? { name, failure: wrap(stops[fault]), fault, logs }
      : { name, failure: 'Not run, because an earlier spec had to be stopped.', fault, logs: [] },
  );
}
