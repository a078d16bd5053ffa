// Runs a spec once more, with probes in the answer, to find the lines and steps behind its result.
import { types } from 'node:util';
import type { Circus } from '@jest/types';
import { traceLimits } from '../limits';
import type { Spot } from '../trace/pointer';
import { addProbes, type Probed } from '../trace/probes';
import { Tracing, type TracingOptions, type Where } from '../trace/tracing';
import type { Attempt, AttemptOptions } from './attempt';
import { createRealm } from './realm';
import type { Failure, SpecResult } from './results';
import { Sitting } from './sitting';
import type { SpecFunction } from './spec-watch';
import type { Globals } from './timers';

/** A spec that has been run, and how it went. */
export interface FirstRun {
  test: Circus.TestEntry;
  spec: SpecFunction;
  attempt: Attempt;
  result: SpecResult;
}

interface Rerun {
  attempt: Attempt;
  tracing: Tracing;
  failure: Failure | undefined;
  spot: Spot;
}

type Cases = Pick<TracingOptions, 'fromCase' | 'toCase' | 'faultStep'>;

function hooksIn(block: Circus.DescribeBlock, type: string): SpecFunction[] {
  return block.hooks.filter((hook) => hook.type === type).map(({ fn }) => fn as SpecFunction);
}

function beforeHooksOf(block: Circus.DescribeBlock | undefined): SpecFunction[] {
  return block ? [...beforeHooksOf(block.parent), ...hooksIn(block, 'beforeEach')] : [];
}

/** The `afterEach` hooks, but for the very last: that is the referee's, which is running now. */
function afterHooksOf(block: Circus.DescribeBlock): SpecFunction[] {
  const own = hooksIn(block, 'afterEach');
  return block.parent ? [...own, ...afterHooksOf(block.parent)] : own.slice(0, -1);
}

export class Reruns {
  /** The probed answer, without variables and with them, each in a realm of its own. */
  readonly #versions = new Map<boolean, { probed: Probed; realm: Globals }>();

  constructor(private readonly options: Omit<AttemptOptions, 'realm' | 'isSuspect'>) {}

  /** Gives a failure its lines. `isWhole` records every case, and compares their order too. */
  async illustrate(first: FirstRun, isWhole: boolean): Promise<SpecResult> {
    const { result, attempt } = first;
    const only = { fromCase: attempt.cases, toCase: attempt.cases || Infinity };
    const isAll = isWhole && !result.failure;
    const rerun = await this.#run(first, false, isAll ? { fromCase: 0, toCase: Infinity } : only);
    if (!rerun || !isSame(first, rerun)) return { ...result, isChangedByProbes: true };
    const stray = rerun.attempt.strayRejection?.promise;
    // A rejection's own line is where its error was made, and not where its promise was dropped.
    const failure =
      attempt.isStrayTheFault && result.failure ? { ...result.failure, lines: [] } : result.failure;
    return {
      ...result,
      failure:
        failure && rerun.tracing.illustrate(failure, this.options.program, rerun.spot, stray),
    };
  }

  /** Adds the steps of the failing case, with their variables, or those of the first case. */
  async trace(first: FirstRun): Promise<SpecResult> {
    const { result, attempt } = first;
    const number = result.failure ? attempt.cases : Math.min(attempt.cases, 1);
    const cases = { fromCase: number, toCase: number || Infinity };
    // The steps of an endless loop are all alike, so its first ones will do.
    const isEndless = result.fault === 'runaway' || !result.failure;
    const faultStep = isEndless
      ? traceLimits.steps - traceLimits.stepsAfterFault - 1
      : (await this.#run(first, false, cases))?.spot.step;
    const rerun = await this.#run(first, true, { ...cases, faultStep });
    const trace = rerun?.tracing.trace(this.options.program, result.name);
    const { failure } = result;
    return {
      ...result,
      trace: trace && { ...trace, failure, faultStep: failure && trace.faultStep },
    };
  }

  async #run(first: FirstRun, hasVariables: boolean, cases: Cases): Promise<Rerun | undefined> {
    const { globals } = this.options;
    const version = this.#version(hasVariables);
    if (!version) return undefined;
    const { probed, realm } = version;
    const tracing = new Tracing({
      ...cases,
      probed,
      isClockFake: () => 'clock' in globals.setTimeout,
    });
    const isSuspect = first.result.fault === 'runaway';
    const sitting = new Sitting({ ...this.options, realm, isSuspect, tracing, onLine: undefined });
    const { attempt, watch } = sitting;
    const errors: unknown[] = [];
    const noteError = (error: unknown): number => errors.push(error);

    const begin = async (): Promise<void> => {
      forgetAssertions(globals);
      for (const hook of beforeHooksOf(first.test.parent)) await watch.run(hook);
      await attempt.loadAhead();
      tracing.beginCase(0);
      await watch.run(first.spec);
    };
    await begin().catch(noteError);
    for (const hook of afterHooksOf(first.test.parent)) await watch.run(hook).catch(noteError);
    forgetAssertions(globals);
    const failure = await sitting.end(errors);
    return { attempt, tracing, failure, spot: tracing.spotOf(whereOf(attempt, errors[0])) };
  }

  #version(hasVariables: boolean): { probed: Probed; realm: Globals } | undefined {
    const { plainCode, map } = this.options.program;
    try {
      if (!this.#versions.has(hasVariables)) {
        this.#versions.set(hasVariables, {
          probed: addProbes(plainCode, map, { hasVariables }),
          realm: createRealm(),
        });
      }
    } catch {
      // Code that is nested too deeply to probe still has its verdict.
    }
    return this.#versions.get(hasVariables);
  }
}

function whereOf(attempt: Attempt, error: unknown): Where | undefined {
  const { isStrayTheFault, strayRejection, where } = attempt;
  if (isStrayTheFault) return strayRejection?.promise;
  return (!types.isProxy(error) && (error as { where?: Where } | undefined)?.where) || where;
}

function isSame({ result, attempt }: FirstRun, rerun: Rerun): boolean {
  // Only the opening words: further on, a message of Node's may quote the probed code.
  const gist = (failure: Failure | undefined): string | undefined => failure?.cause.slice(0, 20);
  // Events on real threads come in a different order on each run.
  const isSameOrder =
    rerun.attempt.threads.started > 0 || String(attempt.order) === String(rerun.attempt.order);
  return gist(result.failure) === gist(rerun.failure) && isSameOrder;
}

/** Jest counts a spec's assertions. A second run starts from none, and must leave none. */
function forgetAssertions(globals: Globals): void {
  const matchers = Reflect.get(globals, Symbol.for('$$jest-matchers-object')) as
    { state: object } | undefined;
  Object.assign(matchers?.state ?? {}, {
    assertionCalls: 0,
    expectedAssertionsNumber: null,
    isExpectingAssertions: false,
  });
}
