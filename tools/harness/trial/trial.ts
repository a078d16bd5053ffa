import { answerLimits, trialLimits } from '../limits';
import { lineOf } from '../referee/program';
import { cpuMs } from '../referee/real';
import type { Failure, FaultKind, Line } from '../referee/results';
import { paragraphs, plural } from '../text';
import { type RunOptions, type RunResult, runTests, type TestResult } from './run';
import type { Subject, TestProgram } from './test-program';

/** What came of running a learner's tests on every implementation. */
export interface Findings {
  /** Why the tests cannot be trusted. While there is one, no bug counts as caught. */
  objection?: Failure;
  fault?: FaultKind;
  /** For each bug, what to say if it was missed. */
  misses: (Failure | undefined)[];
  /** What the tests printed on the given code. */
  logs: string[];
}

type Objection = Pick<Findings, 'objection' | 'fault'>;

const words = {
  noTests: 'No test has run yet. Write one with test(name, () => { ... }).',
  noAssertion:
    'No test has checked anything yet. Call the code, and then use expect on what it did.',
  dependsOnEarlier:
    'This test passes when it runs alone, so an earlier test leaves something behind: a pending ' +
    'timer, the calls of a shared mock, or a shared object. Make each afresh in beforeEach.',
  unsteady:
    'Your tests gave two results on the same code, so they depend on chance or on an earlier ' +
    'run. A test counts only if it gives the same result every time.',
  realMilliseconds:
    `depends on real milliseconds. It passes now, but fails when the machine is busy and ${trialLimits.stallMs} ms go ` +
    'by between two readings of a real clock. Give the code a clock that your test controls.',
  moreMicrotasks: 'It takes more microtasks than the given code does.',
  overFitted: 'Assert only what the contract says, so that the code is free to change.',
  waiting: 'Not tried yet. First your tests must pass on right code.',
  alsoMissed: 'Your tests miss this bug too. It is described once they catch the earlier ones.',
  noOwnAssertion: (how: string) =>
    `does fail on it, but not by an assertion of its own. ${how}. Assert on what should have ` +
    'happened by then, before you await it.',
};

const unsteady: Objection = { objection: { cause: words.unsteady, lines: [] } };

const isUnsound = ({ isFailed, slip }: TestResult): boolean => isFailed || slip !== undefined;

function linesOf(test: TestResult): Line[] {
  const { lines = [] } = test.slip ?? test.thrown ?? {};
  return lines.length > 0 ? lines : test.lines();
}

/** A wrong clock would have failed the test on the given code already. */
function likelyCause({ suspicions }: TestResult, isGiven: boolean): Failure | undefined {
  const { realClock, dateJumped, syncAdvance, stillRunning } = suspicions;
  const wrongClock = isGiven ? (realClock ?? dateJumped) : undefined;
  const likely = (wrongClock ?? syncAdvance ?? stillRunning)?.();
  return likely && { ...likely, cause: `This may be why. ${likely.cause}` };
}

function shuffled<T>(items: readonly T[]): T[] {
  const ranked = items.map((item) => ({ item, rank: Math.random() }));
  return ranked.sort((a, b) => a.rank - b.rank).map(({ item }) => item);
}

/** Runs a learner's tests on right code, where they must pass, and on each bug. */
export class Trial {
  readonly #untilCpuMs = cpuMs() + trialLimits.cpuMs;
  #share = 1;

  constructor(
    private readonly program: TestProgram,
    private readonly onPulse?: () => void,
  ) {}

  async hold(): Promise<Findings> {
    const { problem, given, bugs } = this.program;
    const stopped = (objection: Objection, logs: string[]): Findings => ({
      ...objection,
      misses: bugs.map(() => ({ cause: words.waiting, lines: [] })),
      logs,
    });
    if (problem) return stopped({ objection: problem, fault: 'unusable' }, []);

    const first = await this.#run(given, { isEnough: isUnsound });
    const early =
      (await this.#objectionTo(given, first)) ?? emptiness(first) ?? (await this.#flakiness(first));
    if (early) return stopped(early, first.logs);

    const asserting = first.tests.filter((test) => test.hasAssertion).map(({ name }) => name);
    const catches = ({ name, thrown, isFailed }: TestResult): boolean =>
      isFailed && thrown !== undefined && asserting.includes(name);
    const { otherRight } = this.program;
    const right = [given, ...otherRight];
    const runs = await this.#runInSecretOrder([...otherRight, ...bugs], catches);
    const runOf = (subject: Subject): RunResult => runs.get(subject) as RunResult;
    for (const subject of otherRight) {
      const found = await this.#objectionTo(subject, runOf(subject));
      if (found) return stopped(found, first.logs);
    }

    const caught = bugs.filter((bug) => runOf(bug).tests.some(catches));
    for (let round = 1; round < this.program.rounds && caught.length > 0; round++) {
      const again = [...(await this.#runInSecretOrder([...right, ...caught], catches))];
      const isSame = again.every(([subject, { tests, fault }]) =>
        right.includes(subject) ? !fault && !tests.some(isUnsound) : tests.some(catches),
      );
      if (!isSame) return stopped(unsteady, first.logs);
    }

    const missed = bugs.filter((bug) => !caught.includes(bug));
    const misses = bugs.map((bug, index): Failure | undefined => {
      if (!missed.includes(bug)) return undefined;
      if (bug !== missed[0]) return { cause: words.alsoMissed, lines: [] };
      return { ...missOf(this.program, bug, runOf(bug), first.skipped), bug: index + 1 };
    });
    return { misses, logs: first.logs };
  }

  /** Tests that read a real clock are run again, as on a busy machine. */
  async #flakiness({ readsRealClock }: RunResult): Promise<Objection | undefined> {
    if (!readsRealClock) return undefined;
    const busy = await this.#run(this.program.given, { isBusy: true, isEnough: isUnsound });
    const test = busy.tests.find(isUnsound);
    if (!test) return undefined;
    const cause = paragraphs(
      `Your test "${test.name}" ${words.realMilliseconds}`,
      test.thrown?.cause.trim(),
    );
    return { objection: { cause, lines: linesOf(test) } };
  }

  /** An honest test cannot notice the order. One that counts its runs cannot know it. */
  async #runInSecretOrder(
    subjects: readonly Subject[],
    catches: RunOptions['isEnough'],
  ): Promise<Map<Subject, RunResult>> {
    const runs = new Map<Subject, RunResult>();
    for (const subject of shuffled(subjects)) {
      const isEnough = this.program.bugs.includes(subject) ? catches : isUnsound;
      runs.set(subject, await this.#run(subject, { isEnough }));
    }
    return runs;
  }

  async #run(subject: Subject, options: Partial<RunOptions>): Promise<RunResult> {
    const { program, onPulse } = this;
    // The order is random, so a runaway on a bug must not cut short a run on right code.
    const share = program.bugs.includes(subject) ? this.#share : 1;
    const limits = { share, untilCpuMs: this.#untilCpuMs };
    const result = await runTests({ program, subject, onPulse, ...limits, ...options });
    if (result.fault?.kind === 'runaway') this.#share = answerLimits.suspectShare;
    return result;
  }

  /** What is wrong with a run on right code, if anything. */
  async #objectionTo(
    subject: Subject,
    { tests, fault }: RunResult,
  ): Promise<Objection | undefined> {
    const isGiven = subject === this.program.given;
    const where = isGiven ? 'the given code' : 'another right implementation';
    const test = tests.find(isUnsound);
    // However else this one differs, a test that did not wait for it failed for that reason.
    const difference = test?.suspicions.stillRunning ? words.moreMicrotasks : subject.description;
    const defence =
      !isGiven && `That one keeps the contract too. ${difference} ${words.overFitted}`;
    if (!test) {
      const cause = paragraphs(!isGiven && `On ${where}:`, fault?.message, defence);
      return fault && { objection: { cause, lines: fault.lines }, fault: fault.kind };
    }
    const { name, slip, thrown } = test;
    const { cause = 'An assertion failed while nothing was awaiting it.' } = slip ?? thrown ?? {};
    const alone = test !== tests[0] && (await this.#run(subject, { only: name }));
    const isVictim = alone && alone.tests.length > 0 && !alone.tests.some(isUnsound);
    const lead =
      slip && isGiven
        ? `Your test "${name}" has a slip.`
        : `Your test "${name}" fails on ${where}${isGiven ? ', which is right' : ''}.`;
    const likely = slip || isVictim ? undefined : likelyCause(test, isGiven);
    const advice = isVictim ? words.dependsOnEarlier : paragraphs(defence, likely?.cause);
    const own = linesOf(test);
    const others = likely?.lines.filter(({ number }) => number !== own.at(0)?.number) ?? [];
    const lines = [...others, ...own];
    return { objection: { cause: paragraphs(lead, advice, cause.trim()), lines } };
  }
}

function emptiness({ tests, usesCode }: RunResult): Objection | undefined {
  if (usesCode && tests.some(({ hasAssertion }) => hasAssertion)) return undefined;
  return { objection: { cause: tests.length > 0 ? words.noAssertion : words.noTests, lines: [] } };
}

/** The first line of the tests that shows the habit which hides this bug. */
function habitLines(program: TestProgram, { habit }: Subject): Line[] {
  const index = program.source
    .split('\n')
    .findIndex((text) => habit?.signs.some((sign) => text.split('//')[0].includes(sign)));
  return index < 0 ? [] : [lineOf(program, index + 1)];
}

/** Only the first sentence of a slip: its cure is meant for tests that fail on right code. */
function howItFailed({ slip }: TestResult): string {
  return slip?.cause.split(/\.\s/)[0] ?? 'It throws, and has no expect';
}

function missOf(
  program: TestProgram,
  bug: Subject,
  { tests, fault }: RunResult,
  skipped: number,
): Failure {
  const near = tests.find(({ isFailed }) => isFailed);
  const habitual = near || fault ? [] : habitLines(program, bug);
  const cause = paragraphs(
    `No assertion of yours fails on code with this bug:\n${bug.description}`,
    habitual.length > 0 && bug.habit?.advice,
    near && `Your test "${near.name}" ${words.noOwnAssertion(howItFailed(near))}`,
    !near && fault && `Your tests had to be stopped on it, which is no catch. ${fault.message}`,
    skipped > 0 && `${plural(skipped, 'test')} did not run. Is there a .skip or an .only?`,
  );
  return { cause, lines: near ? linesOf(near) : (fault?.lines ?? habitual) };
}
