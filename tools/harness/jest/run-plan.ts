// Decides, as a run begins, which spec files Jest itself will run. The engine tries each changed
// answer first, in a process of its own, while Jest loads: Jest could not survive one that never
// returns or runs out of memory.
import inspector from 'node:inspector';
import type { Config, Test } from '@jest/reporters';
import { folderUnderTest, isUntouched, lastSavedKata, readAnswer } from '../course/answers';
import { course } from '../course/course';
import type { Kata } from '../course/kata';
import { recallVerdict, rememberVerdict } from '../course/progress';
import { passesFromTheStart } from '../course/steps';
import { type Verdict, verdictOn } from '../course/verdict';
import { Engine } from '../engine/engine';
import { folders, inProject } from '../project';

/** A spec file's verdict, and whether it is one from an earlier run. */
export interface Outcome {
  verdict: Verdict;
  isUnchanged?: boolean;
  /** The answer is an untouched stub, so its verdict was given with no spec run. */
  isAssumed?: boolean;
}

/** By spec file: what the environment or the plan found, for the reporter. */
export const outcomes = new Map<string, Outcome>();

/** For a file that Jest is not to run, the outcome that stands in its place. */
export const standIns = new WeakMap<Test, Promise<Outcome | undefined>>();

/** The kata whose public spec file this is. */
export function publicKataOf({ path }: Pick<Test, 'path'>): Kata | undefined {
  return course().katas.find((kata) => inProject(kata.specPath) === path);
}

function couldEndJest({ status, isTampered }: Verdict): boolean {
  return status === 'timeout' || status === 'error' || isTampered === true;
}

export function planRun(tests: readonly Test[], config: Config.GlobalConfig): void {
  const hasOurRunner = tests.every(({ context }) => context.config.runner.startsWith(__dirname));
  // Under a debugger the learner wants to step into the loop, not to be spared it.
  if (!hasOurRunner || config.listTests || inspector.url()) return;
  const isLearners = folderUnderTest() === folders.learner;
  const isPlainRun = isLearners && process.argv.length === 2 && !process.env.CI;
  const current = isPlainRun ? lastSavedKata() : undefined;
  const usesMemory = isLearners && !config.testNamePattern;
  let started: Promise<Engine> | undefined;
  const engine = (): Promise<Engine> => (started ??= Engine.forLearner(config.testNamePattern));

  async function standInFor(kata: Kata): Promise<Outcome | undefined> {
    const answer = readAnswer(kata, folderUnderTest());
    const maySkip = isPlainRun && kata !== current;
    const known = usesMemory ? recallVerdict(answer) : undefined;
    if (known && maySkip) return { verdict: known, isUnchanged: true };
    if (maySkip && isUntouched(kata)) {
      const failure = { cause: 'Not started.', lines: [] };
      const names = await (await engine()).specNames(kata);
      return {
        isAssumed: true,
        verdict: verdictOn(
          answer,
          names.map((name) => ({
            name,
            failure: passesFromTheStart(kata, name) ? undefined : failure,
            logs: [],
          })),
        ),
      };
    }
    if (known && !couldEndJest(known)) return undefined;
    const [verdict] = await (await engine()).judge([answer]);
    if (usesMemory) rememberVerdict(answer, verdict);
    return couldEndJest(verdict) ? { verdict } : undefined;
  }

  let last: Promise<Outcome | undefined> = Promise.resolve(undefined);
  for (const test of tests) {
    const kata = publicKataOf(test);
    if (!kata) continue;
    // If the specs are too broken for the engine, Jest will say why.
    last = last.then(() => standInFor(kata)).catch(() => undefined);
    standIns.set(test, last);
  }
  last.then(async () => (await started)?.close()).catch(() => {});
}
