import type { Config, Test } from '@jest/reporters';
import Sequencer, { type TestSequencerOptions } from '@jest/test-sequencer';
import { course } from '../course/course';
import { planRun, publicKataOf } from './run-plan';

/** Runs the katas in course order, and makes `npm test -- 4` mean kata 04 and not also 14. */
export class KataSequencer extends Sequencer {
  readonly #config: Config.GlobalConfig;

  constructor(options: TestSequencerOptions) {
    super(options);
    this.#config = options.globalConfig;
  }

  override sort(tests: Test[]): Test[] {
    const chosen = this.#choose(tests).sort((a, b) => a.path.localeCompare(b.path));
    planRun(chosen, this.#config);
    return chosen;
  }

  #choose(tests: Test[]): Test[] {
    const { patterns } = this.#config.testPathPatterns;
    const others = patterns.filter((name) => !course().find(name));
    if (others.length === 0) {
      const katas = course().choose(patterns);
      return tests.filter((test) => katas.some((kata) => kata === publicKataOf(test)));
    }
    // A path, such as an editor passes, is a pattern of Jest's. A mere word is a misspelt kata.
    const misspelt = others.find((name) => tests.length === 0 || /^(?!private$)[\w-]+$/.test(name));
    if (misspelt !== undefined) course().require(misspelt);
    return tests;
  }
}
