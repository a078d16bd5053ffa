import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import type { Kata } from '../course/kata';
import { inProject } from '../project';
import type { Answer } from '../course/answers';
import { type Verdict, verdictOn } from '../course/verdict';
import { compile } from '../referee/compile';
import { bundleJudge, type SpecFiles } from './bundle';
import { JudgeProcess } from './judge-process';

export const endingSignals = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

export function specsOf(katas: readonly Kata[]): SpecFiles {
  return Object.fromEntries(katas.map((kata) => [kata.id, [inProject(kata.specPath)]]));
}

/** Judges answers as `npm test` does, but faster and in isolation. Serves every other command. */
export class Engine {
  readonly #folder = realpathSync(mkdtempSync(path.join(os.tmpdir(), 'async-katas-')));
  readonly #bundle = path.join(this.#folder, 'judge.cjs');
  #processes: JudgeProcess[] = [];
  #idle: JudgeProcess[] = [];

  private constructor(
    private readonly reusesProcesses: boolean,
    private readonly depth: number,
  ) {
    process.on('exit', this.close);
    for (const signal of endingSignals) process.on(signal, exitUnlessHandled);
  }

  /** Reusing a process that is still clean is quicker. It suits answers that share one author. */
  static async start(
    specFiles: SpecFiles,
    { reusesProcesses = false, depth = 1 } = {},
  ): Promise<Engine> {
    const engine = new Engine(reusesProcesses, depth);
    await bundleJudge(specFiles, engine.#bundle);
    return engine;
  }

  /** Starts processes now, so that the next `count` calls to `judge` need not wait for one. */
  keepReady(count: number): void {
    this.#idle = this.#idle.filter(({ isAlive }) => isAlive);
    while (this.#idle.length < count) this.#idle.unshift(this.#spawn());
  }

  /** Judges one person's answers, one after another. */
  async judge(answers: readonly Answer[], signal?: AbortSignal): Promise<Verdict[]> {
    let judge: JudgeProcess | undefined;
    const stop = (): void => judge?.kill();
    signal?.addEventListener('abort', stop);
    try {
      const verdicts: Verdict[] = [];
      for (const answer of answers) {
        signal?.throwIfAborted();
        while (!judge?.isAlive) judge = this.#idle.pop() ?? this.#spawn();
        const program = compile(answer, path.join(this.#folder, `${answer.kata.slug}.ts`));
        verdicts.push(
          verdictOn(
            answer,
            await judge.run({ kataId: answer.kata.id, program, depth: this.depth }),
          ),
        );
      }
      return verdicts;
    } finally {
      signal?.removeEventListener('abort', stop);
      if (this.reusesProcesses && judge?.isAlive) this.#idle.push(judge);
      else stop();
      // What a killed process leaves is no verdict on the answer.
      signal?.throwIfAborted();
    }
  }

  readonly close = (): void => {
    process.off('exit', this.close);
    for (const signal of endingSignals) process.off(signal, exitUnlessHandled);
    for (const judge of this.#processes) judge.kill();
    rmSync(this.#folder, { recursive: true, force: true, maxRetries: 5 });
  };

  #spawn(): JudgeProcess {
    const judge = new JudgeProcess(this.#bundle);
    this.#processes = [...this.#processes.filter(({ isAlive }) => isAlive), judge];
    return judge;
  }
}

/** For a command that needs one verdict, and no engine after it. */
export async function judgeOnce(answer: Answer, signal?: AbortSignal): Promise<Verdict> {
  const engine = await Engine.start(specsOf([answer.kata]));
  const [verdict] = await engine.judge([answer], signal).finally(engine.close);
  return verdict;
}

/** By default a signal would end Node without its `exit` event, and leave the judges running. */
function exitUnlessHandled(signal: NodeJS.Signals): void {
  if (process.listenerCount(signal) === 1) process.exit(128 + os.constants.signals[signal]);
}
