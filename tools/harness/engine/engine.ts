import { mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import type { Answer } from '../course/answers';
import { course } from '../course/course';
import type { Kata } from '../course/kata';
import { judgingDigest } from '../course/progress';
import { type Verdict, verdictOn } from '../course/verdict';
import { judgeLimits, trialLimits } from '../limits';
import { inProject } from '../project';
import type { Probing } from '../referee/referee';
import { readState, writeState } from '../state';
import { programOf } from '../trial/prepare';
import { bundleJudge, type SpecFiles } from './bundle';
import { type FileResults, JudgeProcess, NotJudged } from './judge-process';
import type { Request } from './protocol';

export const endingSignals = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

interface EngineOptions {
  /** Reusing a process that is still clean is quicker. It suits answers that share one author. */
  reusesProcesses?: boolean;
  /** How many times the everyday number of schedules to try. */
  depth?: number;
  /** By default every failure gets its lines. */
  probing?: Probing;
  /** How many times a learner's tests are tried on each implementation. */
  rounds?: number;
  /** As Jest's `-t`. */
  namePattern?: string;
}

export function specsOf(katas: readonly Kata[]): SpecFiles {
  return Object.fromEntries(katas.map((kata) => [kata.id, [inProject(kata.specPath)]]));
}

/** Judges answers as Jest does, but faster and in isolation. */
export class Engine {
  readonly #folder = realpathSync(mkdtempSync(path.join(os.tmpdir(), 'async-katas-')));
  readonly #bundle = path.join(this.#folder, 'judge.cjs');
  #processes: JudgeProcess[] = [];
  readonly #idle: JudgeProcess[] = [];

  private constructor(
    private readonly specFiles: SpecFiles,
    code: string,
    private readonly options: EngineOptions,
  ) {
    process.on('exit', this.close);
    for (const signal of endingSignals) process.on(signal, exitUnlessHandled);
    writeFileSync(this.#bundle, code);
  }

  static async start(specFiles: SpecFiles, options: EngineOptions = {}): Promise<Engine> {
    return new Engine(specFiles, await bundleJudge(specFiles), options);
  }

  /** For the learner's own answers, on the public specs. Their bundle is kept in `.katas/`. */
  static async forLearner(namePattern?: string): Promise<Engine> {
    const specFiles = specsOf(course().katas);
    const [digest, kept] = [judgingDigest(), readState('judge.json')];
    const code = kept.digest === digest ? String(kept.code) : await bundleJudge(specFiles);
    if (kept.digest !== digest) writeState('judge.json', { digest, code });
    return new Engine(specFiles, code, {
      reusesProcesses: true,
      rounds: 1,
      probing: 'first failure',
      namePattern,
    });
  }

  /** Starts processes now, so that the next `count` answers to this kata need not wait for one. */
  keepReady(count: number, { usesThreads }: Pick<Kata, 'usesThreads'>): void {
    const ready = this.#idle.filter((judge) => suits(judge, usesThreads)).length;
    for (let more = count - ready; more > 0; more--) this.#idle.unshift(this.#spawn(usesThreads));
  }

  /** The names of a kata's public specs. None is run. */
  async specNames(kata: Kata): Promise<string[]> {
    const { names } = await this.#run(kata, { file: 0 }, this.#idle);
    return names;
  }

  /** Judges one person's answers, one after another. It throws `NotJudged` if the machine fails. */
  async judge(
    answers: readonly Answer[],
    signal?: AbortSignal,
    asked: Partial<Request> = {},
  ): Promise<Verdict[]> {
    const own: JudgeProcess[] = [];
    const stop = (): void => own.forEach((judge) => judge.kill());
    const { rounds = trialLimits.gradedRounds } = this.options;
    const programs = answers.map((answer) =>
      programOf(answer, path.join(this.#folder, path.basename(answer.kata.answerPath())), rounds),
    );
    const files = answers.map((): FileResults[] => []);
    // Every public file comes first. An answer can then carry nothing from a private one to them.
    const runs = answers
      .flatMap(({ kata }, at) => this.specFiles[kata.id].map((_, file) => ({ kata, at, file })))
      .sort((a, b) => a.file - b.file);
    signal?.addEventListener('abort', stop);
    try {
      for (const { kata, at, file } of runs) {
        files[at].push(
          await this.#run(kata, { ...asked, file, program: programs[at] }, own, signal),
        );
      }
      return answers.map((answer, at) => verdictFrom(answer, files[at]));
    } finally {
      signal?.removeEventListener('abort', stop);
      const isReusable = this.options.reusesProcesses && runs.every(({ file }) => file === 0);
      if (isReusable) this.#idle.push(...own.filter(({ isAlive }) => isAlive));
      else stop();
    }
  }

  /** Runs one spec file in one of this person's processes, `own`. It adds one if none fits. */
  async #run(
    { id: kataId, usesThreads }: Kata,
    asked: Partial<Request> & Pick<Request, 'file'>,
    own: JudgeProcess[],
    signal?: AbortSignal,
  ): Promise<FileResults> {
    const { depth = 1, probing = 'failures', namePattern } = this.options;
    for (let tries = 1; ; tries++) {
      signal?.throwIfAborted();
      let judge = own.find((each) => suits(each, usesThreads));
      if (!judge) own.push((judge = this.#take(usesThreads)));
      try {
        return await judge.run({ kataId, depth, probing, namePattern, ...asked });
      } catch (error) {
        signal?.throwIfAborted();
        if (!(error instanceof NotJudged) || tries === judgeLimits.tries) throw error;
      }
    }
  }

  #take(usesThreads: boolean): JudgeProcess {
    const index = this.#idle.findLastIndex((judge) => suits(judge, usesThreads));
    return index < 0 ? this.#spawn(usesThreads) : this.#idle.splice(index, 1)[0];
  }

  readonly close = (): void => {
    process.off('exit', this.close);
    for (const signal of endingSignals) process.off(signal, exitUnlessHandled);
    for (const judge of this.#processes) judge.kill();
    try {
      rmSync(this.#folder, { recursive: true, force: true, maxRetries: 5 });
    } catch {
      // A temporary file that stays behind must not cost anyone their results.
    }
  };

  #spawn(usesThreads: boolean): JudgeProcess {
    const judge = new JudgeProcess(
      this.#bundle,
      usesThreads,
      this.options.reusesProcesses ?? false,
    );
    this.#processes = [...this.#processes.filter(({ isAlive }) => isAlive), judge];
    return judge;
  }
}

function suits(judge: JudgeProcess, usesThreads: boolean): boolean {
  return judge.isAlive && judge.mayStartThreads === usesThreads;
}

function verdictFrom(answer: Answer, files: readonly FileResults[]): Verdict {
  const results = files.flatMap((file, index) =>
    file.results.map((result) => result && { ...result, isPrivate: index > 0 }),
  );
  return { ...verdictOn(answer, results), isTampered: files.some((file) => file.isTampered) };
}

/** For a command that needs one verdict on the learner's file, and no engine after it. */
export async function judgeOnce(answer: Answer, signal?: AbortSignal): Promise<Verdict> {
  const engine = await Engine.forLearner();
  const [verdict] = await engine.judge([answer], signal).finally(engine.close);
  return verdict;
}

/** By default a signal would end Node without its `exit` event, and leave the judges running. */
function exitUnlessHandled(signal: NodeJS.Signals): void {
  // Each engine that is open has added this listener.
  const isUnhandled = process.listeners(signal).every((each) => each === exitUnlessHandled);
  if (isUnhandled) process.exit(128 + os.constants.signals[signal]);
}
