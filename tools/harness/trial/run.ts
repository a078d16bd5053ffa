import perfHooks from 'node:perf_hooks';
import type { Circus } from '@jest/types';
import { trialLimits } from '../limits';
import { originOf } from '../referee/program';
import { cpuMs, realImmediate } from '../referee/real';
import { createBareRealm } from '../referee/realm';
import { nameOf } from '../referee/referee';
import { type Failure, Fault, type Line } from '../referee/results';
import { Sandbox } from '../referee/sandbox';
import { takeOver } from '../referee/sitting';
import { isError, shorten, show } from '../text';
import { hideSources, loadDisguised, removeChance } from './disguise';
import { HiddenClock } from './hidden-clock';
import { type JestInRealm, jestInRealm } from './jest-in-realm';
import { Slips, type Suspicions } from './slips';
import type { Subject, TestProgram } from './test-program';

export interface TestResult {
  name: string;
  /** Where it is declared. */
  lines(): Line[];
  /** As stock Jest would have it. */
  isFailed: boolean;
  /** What the test threw. One that only hung, or only left a rejection unhandled, has none. */
  thrown?: Failure;
  hasAssertion: boolean;
  slip?: Failure;
  suspicions: Suspicions;
}

export interface RunResult {
  /** Those that ran. */
  tests: TestResult[];
  skipped: number;
  /** What ended the run, or failed the file as a whole. */
  fault?: Fault;
  /** Whether the tests ran any of the implementation. */
  usesCode: boolean;
  readsRealClock?: boolean;
  logs: string[];
}

export interface RunOptions {
  program: TestProgram;
  subject: Subject;
  /** The share that the tests get of the time for one turn. */
  share: number;
  /** The CPU time of this process at which to give up. */
  untilCpuMs: number;
  /** Asked after each test, and ends the run early. */
  isEnough?: (test: TestResult) => boolean;
  /** Runs only the test of this name. */
  only?: string;
  /** Makes real clocks leap between readings, as they do on a busy machine. */
  isBusy?: boolean;
  onPulse?: () => void;
}

const endless =
  'Timers go on firing without end, so the test was stopped. jest.runAllTimers() and its async ' +
  'form never finish while each timer sets another. Advance by a fixed time instead.';
const keptBusy = 'Your tests kept busy for seconds on end, so they were stopped.';
const runIsOver = new Fault('The run is over.');
const declarers = [
  'describe',
  'test',
  'it',
  'beforeAll',
  'beforeEach',
  'afterEach',
  'afterAll',
] as const;

/** Runs a learner's test file on one implementation, in a new realm. */
export function runTests(options: RunOptions): Promise<RunResult> {
  return new Run(options).finish();
}

class Run {
  readonly #result: RunResult;
  readonly #realm = createBareRealm();
  readonly #clock: HiddenClock;
  readonly #slips: Slips;
  readonly #sandbox: Sandbox;
  /** Rejections that nothing has handled so far, by promise. */
  readonly #unheard = new Map<unknown, unknown>();
  #current: Partial<TestResult> = {};
  #isTimedOut = false;
  #turns = 0;
  #isOver = false;

  constructor(private readonly options: RunOptions) {
    const realm = this.#realm;
    this.#clock = new HiddenClock(realm, {
      onDeadline: () => this.#onTimeout(),
      onReading: () => this.#slips.onRealReading(),
      stallMs: options.isBusy ? trialLimits.stallMs : 0,
    });
    const { globals } = this.#clock;
    this.#slips = new Slips(options.program, this.#clock, realm);
    const refuse = this.#refuse;
    this.#sandbox = new Sandbox({
      ...options,
      realm,
      globals,
      threads: {
        MessageChannel: function () {
          refuse('MessageChannel');
        },
      },
      onFault: this.#fail,
    });
    const { performance } = globals;
    Object.assign(realm, {
      performance,
      __awaits: this.#slips.awaits,
      __throws: this.#slips.throws,
    });
    this.#sandbox.modules.set('perf_hooks', { ...perfHooks, performance });
    removeChance(realm);
    hideSources(realm);
    this.#result = { tests: [], skipped: 0, usesCode: false, logs: this.#sandbox.output.lines };
  }

  async finish(): Promise<RunResult> {
    const undoings = [
      hideSources(globalThis),
      takeOver('uncaughtException', (error) => this.#sandbox.uncaught(error)),
      takeOver('rejectionHandled', (promise) => this.#unheard.delete(promise)),
      takeOver('unhandledRejection', (reason, promise) => {
        if (this.#isOver) return;
        this.#unheard.set(promise, reason);
        this.#slips.onUnheard(reason);
      }),
    ];
    this.#start();
    do {
      await new Promise(realImmediate);
    } while (this.#turn());
    this.#sandbox.guard.stop(runIsOver);
    this.#sandbox.timers.clearAll();
    await new Promise(realImmediate);
    for (const undo of undoings) undo();
    return { ...this.#result, readsRealClock: this.#slips.hasReadRealClock };
  }

  readonly #fail = (fault: Fault): void => {
    if (!this.#isOver) this.#result.fault = fault;
    this.#isOver = true;
    this.#sandbox.guard.stop(fault);
  };

  #start(): void {
    const { program, subject } = this.options;
    const { guard, modules, require } = this.#sandbox;
    const kit = jestInRealm({
      source: program.jestParts,
      realm: this.#realm,
      deadlines: this.#clock.deadlines,
      refuse: this.#refuse,
      requireActual: require,
    });
    const { circus, expect, jest } = kit;
    this.#slips.watchJest(jest);
    const jestGlobals = {
      ...Object.fromEntries(declarers.map((name) => [name, circus[name]])),
      ...{ xtest: circus.test.skip, xit: circus.test.skip, xdescribe: circus.describe.skip },
      ...{ fit: circus.test.only, fdescribe: circus.describe.only },
      ...{ jest, expect: this.#slips.watchExpect(expect) },
    };
    Object.assign(this.#realm, jestGlobals);
    modules.set('@jest/globals', jestGlobals);
    const __guard: typeof guard.step = (...place) => {
      this.#result.usesCode ||= circus.getState().hasStarted;
      this.#slips.onCodeStep();
      guard.step(...place);
    };
    modules.set(program.importName, loadDisguised(subject.code, this.#realm, { require, __guard }));
    circus.addEventHandler((event, state) => {
      if (!this.#isOver) this.#onEvent(event, state, kit);
      // jest-circus awaits this, and so goes no further.
      return this.#isOver ? new Promise<void>(() => {}) : undefined;
    });
    try {
      this.#sandbox.load();
      circus.run().catch((error: unknown) => this.#failFile('Jest could not go on:', error));
    } catch (error) {
      this.#failFile('Loading your file threw', error, 'unusable');
    }
  }

  readonly #refuse = (name: string): never =>
    this.#sandbox.refuse(
      `${name} is not available in a kata, or is misspelt. Jest's fake timers and mock functions are available.`,
      'unusable',
    );

  #failFile(lead: string, error: unknown, kind?: Fault['kind']): void {
    this.#fail(new Fault(`${lead} ${show(error)}`, kind, originOf(this.options.program, error)));
  }

  /** One turn of the event loop, as the tests know it. Says whether there will be another. */
  #turn(): boolean {
    if (this.#isOver) return false;
    const { onPulse, untilCpuMs } = this.options;
    const stop = (message: string): void =>
      this.#fail(new Fault(message, 'runaway', this.#slips.pausedLines));
    onPulse?.();
    const timer = this.#clock.takeNext();
    if (++this.#turns > trialLimits.turnsPerTest) stop(endless);
    else if (!timer || cpuMs() > untilCpuMs) stop(keptBusy);
    else {
      this.#slips.onRealTimer(timer);
      this.#sandbox.timers.contain(timer.fire)();
    }
    return true;
  }

  #onTimeout(): void {
    this.#isTimedOut = true;
    this.#slips.onTimeout();
  }

  #onEvent(event: Circus.Event, state: Circus.State, { expect }: JestInRealm): void {
    const { only, isEnough, program } = this.options;
    switch (event.name) {
      case 'add_test':
        if (event.concurrent) this.#refuse('test.concurrent');
        return;
      case 'test_start':
        if (only !== undefined && nameOf(event.test) !== only) event.test.mode = 'skip';
        return;
      case 'test_skip':
        this.#result.skipped++;
        return;
      case 'hook_failure':
      case 'test_fn_failure':
        this.#onError(event.error);
        return this.#endCall();
      case 'hook_success':
      case 'test_fn_success':
        return this.#endCall();
      case 'test_done': {
        const { assertionCalls } = expect.getState();
        const unmet = expect.extractExpectedAssertionsErrors().at(0)?.error;
        const { errors, asyncError } = event.test as { errors: unknown[]; asyncError: unknown };
        if (unmet && errors.length === 0) this.#current.thrown = this.#account(unmet);
        const { slip, suspicions } = this.#slips.endTest();
        // Jest adds some errors itself, as for a test inside a test.
        if (errors.length > 0 && !slip) this.#current.thrown ??= this.#account(errors.flat()[0]);
        const test: TestResult = {
          name: shorten(String(nameOf(event.test)), 200),
          lines: () => originOf(program, asyncError),
          isFailed: errors.length > 0 || unmet !== undefined,
          hasAssertion: assertionCalls > 0 || /require\("(node:)?assert/.test(program.code),
          ...{ slip, suspicions, ...this.#current },
        };
        [this.#current, this.#turns] = [{}, 0];
        this.#result.tests.push(test);
        if (isEnough?.(test)) this.#isOver = true;
        return;
      }
      case 'run_finish':
        if (state.unhandledErrors.length > 0) {
          this.#failFile('Outside any test, Jest reports', [state.unhandledErrors[0]].flat()[0]);
        }
        this.#isOver = true;
    }
  }

  /** As Jest does, fails a test or hook that ends while a rejection is unhandled. */
  #endCall(): void {
    if (this.#unheard.size > 0) this.#current.isFailed = true;
    this.#unheard.clear();
    this.#isTimedOut = false;
  }

  #onError(error: unknown): void {
    if (this.#isTimedOut) return;
    this.#slips.onThrow();
    const failure = this.#account(error);
    // That error comes from the fake timers' own guard.
    if (/Aborting after running \d+ timers/.test(failure.cause)) {
      this.#current.slip ??= { ...failure, cause: endless };
    } else this.#current.thrown ??= failure;
  }

  #account(error: unknown): Failure {
    const isAssertion = isError(error) && ('matcherResult' in error || /Assert/.test(error.name));
    const cause = isAssertion
      ? shorten(String(error.message), 800)
      : `It threw ${show(error).replace(/\(0 , import_\w+\.(\w+)\)|import_\w+\./g, '$1')}`;
    const lines = originOf(this.options.program, error);
    return { cause, lines: lines.length > 0 ? lines : this.#slips.pausedLines };
  }
}
