import type { Failure } from '../../tools/harness/referee/results';
import type { Findings } from '../../tools/harness/trial/trial';

/** What the referee found when it ran the learner's tests on every implementation. */
function findings(): Findings {
  const { __findings } = globalThis as { __findings?: Findings };
  if (!__findings) throw new Error('Only the specs of a test kata have findings to read.');
  return __findings;
}

function failWith(failure: Failure | undefined): void {
  if (failure) throw Object.assign(new Error(failure.cause), { failure });
}

/** The learner's tests pass on every right implementation, with no slip and no real wait. */
export function expectSoundTests(): void {
  failWith(findings().objection);
}

/** One of the learner's own assertions fails on this bug of bugs.md. The first is 1. */
export function expectCaught(bug: number): void {
  const { misses } = findings();
  if (!(bug - 1 in misses)) throw new Error(`bugs.md has no bug ${bug}.`);
  failWith(misses[bug - 1]);
}
