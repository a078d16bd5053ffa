import type { Test } from '@jest/reporters';
import Sequencer, { type TestSequencerOptions } from '@jest/test-sequencer';
import { course } from '../course/course';

/** Runs the katas in course order, and makes `npm test -- 4` mean kata 04 and not also 14. */
export class KataSequencer extends Sequencer {
  readonly #patterns: string[];

  constructor(options: TestSequencerOptions) {
    super(options);
    this.#patterns = options.globalConfig.testPathPatterns.patterns;
  }

  override sort(tests: Test[]): Test[] {
    const named = this.#patterns.map((name) => course().find(name));
    // Anything else is a pattern of Jest's, such as the path that an editor passes.
    const unknown = this.#patterns.find(
      (name, index) => !named[index] && (tests.length === 0 || /^[\w-]+$/.test(name)),
    );
    if (unknown !== undefined) course().require(unknown);
    const isAllNames = named.length > 0 && named.every(Boolean);
    return tests
      .filter((test) => !isAllNames || named.includes(course().ofSpec(test.path)))
      .sort((a, b) => a.path.localeCompare(b.path));
  }
}
