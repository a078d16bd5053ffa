import type { Config, Test } from '@jest/reporters';
import Sequencer, { type TestSequencerOptions } from '@jest/test-sequencer';
import { course } from '../course/course';
import { isOwnTest } from './own-tests';
import { planRun, publicKataOf } from './run-plan';

/** Runs the katas in course order, and makes `npm test -- 4` mean kata 04 and not also 14. */
export class KataSequencer extends Sequencer {
  readonly #config: Config.GlobalConfig;

  constructor(options: TestSequencerOptions) {
    super(options);
    this.#config = options.globalConfig;
  }

  override sort(tests: Test[]): Test[] {
    // The starting files of the test katas, in test/stubs, are no one's tests.
    const known = tests.filter((test) => isOwnTest(test) || test.path.endsWith('.spec.ts'));
    const chosen = this.#choose(known).sort((a, b) => a.path.localeCompare(b.path));
    planRun(chosen, this.#config);
    return chosen;
  }

  #choose(tests: Test[]): Test[] {
    const { patterns } = this.#config.testPathPatterns;
    const others = patterns.filter((name) => !course().find(name));
    if (others.length === 0) {
      const katas = course().choose(patterns);
      // An editor lists the tests to learn which files get its buttons.
      const isListed = (test: Test): boolean => this.#config.listTests && isOwnTest(test);
      return tests.filter(
        (test) => isListed(test) || katas.some((kata) => kata === publicKataOf(test)),
      );
    }
    // A path, such as an editor passes, is a pattern of Jest's. A mere word is a misspelt kata.
    const misspelt = others.find((name) => tests.length === 0 || /^(?!private$)[\w-]+$/.test(name));
    if (misspelt !== undefined) course().require(misspelt);
    return tests;
  }
}
