import { type ChildProcess, fork, spawn } from 'node:child_process';
import os from 'node:os';
import { answerLimits, judgeLimits } from '../limits';
import { notRun, type SpecResult } from '../referee/results';
import { UserError } from '../user-error';
import { cpuMsOf } from './cpu-time';
import type { Report, Request } from './protocol';

const looksPerSecond = 4;

/** The machine, and not the answer, cut a judgement short. It says nothing about the answer. */
export class NotJudged extends UserError {}

export interface FileResults {
  names: string[];
  /** In the order of the specs' names. A spec that was skipped has no result. */
  results: (SpecResult | undefined)[];
  isTampered: boolean;
}

/** The flags under which a process can read this one file, and write, spawn and load nothing. */
function confinement(readable: string, mayStartThreads: boolean): string[] {
  const isStable = process.allowedNodeEnvironmentFlags.has('--permission');
  return [
    isStable ? '--permission' : '--experimental-permission',
    `--allow-fs-read=${readable}`,
    // A worker can shed these permissions, so only a kata that needs one gets this.
    ...(mayStartThreads ? ['--allow-worker'] : []),
    // Otherwise any function that a spec passes in would lead to this process's own `Function`.
    '--disallow-code-generation-from-strings',
    `--max-old-space-size=${answerLimits.heapMb}`,
    '--no-warnings',
  ];
}

const tuning = {
  // One answer's specs are over before the optimising compiler has paid for itself.
  once: ['--no-opt'],
  // Each save brings new code and much short-lived garbage.
  reused: ['--always-sparkplug', '--min-semi-space-size=16'],
};

const stops = {
  runaway:
    'Your code ran on and on, so it was stopped. Look for a single call that never returns, such ' +
    'as a regular expression that backtracks without end, or filling an array of a huge size.',
  unusable:
    `Your code crashed the process that ran it, by asking for more than ${answerLimits.heapMb} MB ` +
    'of memory. Is something huge, or growing without end?',
};

/** A confined Node process that runs the bundle. */
export class JudgeProcess {
  readonly #child: ChildProcess;
  readonly #closed: Promise<unknown>;
  #hasRunOutOfMemory = false;
  #runs = 0;
  isAlive = true;

  constructor(
    bundle: string,
    readonly mayStartThreads: boolean,
    isReused: boolean,
  ) {
    // A worker thread starts cold each time, however often its process is reused.
    const use = isReused && !mayStartThreads ? 'reused' : 'once';
    this.#child = fork(bundle, {
      // Not the bundle's folder: Windows cannot remove one that a process is standing in.
      cwd: os.tmpdir(),
      env: {},
      execArgv: [...confinement(bundle, mayStartThreads), ...tuning[use]],
      stdio: ['ignore', 'ignore', 'pipe', 'ipc'],
    });
    this.#child.on('error', () => {});
    this.#child.stderr?.on('data', (text) => {
      this.#hasRunOutOfMemory ||= /out of memory|invalid (size|array length)/i.test(String(text));
    });
    const warden = wardenOf(this.#child);
    this.#closed = new Promise((resolve) => this.#child.once('close', resolve)).then(() => {
      this.isAlive = false;
      warden?.kill('SIGKILL');
    });
  }

  kill(): void {
    this.isAlive = false;
    this.#child.kill('SIGKILL');
  }

  /** Resolves with a result for every spec, even if the answer has to be stopped midway. */
  async run(request: Request): Promise<FileResults> {
    const file: FileResults = { names: [], results: [], isTampered: false };
    let logs: string[] = [];
    let last: Report | undefined;
    let isStuck = false;

    const silence = this.#watchSilence(() => (isStuck = file.names.length > 0));
    const ended = new Promise<void>((resolve) => {
      this.#child.on('message', (report: Report) => {
        silence.reset();
        last = report;
        if (report.type === 'planned') file.names = report.names;
        else if (report.type === 'line') logs.push(report.line);
        else if (report.type === 'result') {
          [file.results[file.results.length], logs] = [report.result, []];
        } else if (report.type !== 'pulse') resolve();
      });
    });
    this.#child.send(request);
    await Promise.race([ended, this.#closed]);
    silence.end();
    this.#child.removeAllListeners('message');

    if (last?.type === 'done') {
      file.isTampered = last.isTampered;
      const isStrained = file.results.some((result) => result?.fault === 'runaway');
      if (file.isTampered || isStrained || ++this.#runs >= judgeLimits.runsPerProcess) this.kill();
      return file;
    }
    this.kill();
    if (last?.type === 'broken') {
      throw new UserError(`The specs of ${request.kataId} could not be run. ${last.message}`);
    }
    const fault = isStuck ? 'runaway' : 'unusable';
    const [name, ...others] = file.names.slice(file.results.length);
    if (name === undefined || !(isStuck || this.#hasRunOutOfMemory)) {
      throw new NotJudged(
        `${request.kataId} could not be judged: its process was ended from outside, or got no ` +
          'time to run. That is no verdict on the code. Try again.',
      );
    }
    const stopped = {
      name,
      failure: { cause: stops[fault], lines: [] },
      fault,
      logs,
    } as SpecResult;
    file.results.push(stopped, ...others.map((other) => notRun(other, fault)));
    return file;
  }

  /** Ends a silent process once it has used too much CPU time, or has long been given none. */
  #watchSilence(onStuck: () => void): { reset(): void; end(): void } {
    let readings: number[] | undefined;
    // The checks are counted, not timed, so that time in which the machine slept does not count.
    const looking = setInterval(() => {
      if (!readings) return void (readings = []);
      const now = cpuMsOf(this.#child.pid as number);
      readings.push(now);
      const isStuck = now - readings[0] > answerLimits.stuckCpuMs;
      const earlier = readings.at(-judgeLimits.starvedSeconds * looksPerSecond);
      if (isStuck) onStuck();
      if (isStuck || (earlier !== undefined && !(now > earlier))) this.kill();
    }, 1000 / looksPerSecond);
    return { reset: () => (readings = undefined), end: () => clearInterval(looking) };
  }
}

/**
 * A judge that is stuck in one call cannot notice that this process was killed. The warden can,
 * since its input then closes. Windows ends a process's children by itself.
 */
function wardenOf({ pid }: ChildProcess): ChildProcess | undefined {
  if (process.platform === 'win32' || pid === undefined) return undefined;
  const script = 'read line; kill -9 "$0"';
  const warden = spawn('/bin/sh', ['-c', script, String(pid)], {
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  return warden.on('error', () => {});
}
