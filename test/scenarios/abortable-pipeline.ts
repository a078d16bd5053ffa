import type { Job } from 'katas/06-abortable-pipeline/abortable-pipeline';
import {
  afterMicrotasks,
  afterThisTurn,
  atMoment,
  callingLine,
  here,
  hereAfter,
  isProbed,
  isSameList,
  lastAwait,
  type Moment as Instant,
  newCaller,
  play,
  type Played,
  plural,
  promiseForAnswer,
  show,
  type Where,
} from '../support';
import { perform } from './fake-work';
import { PlanTimeline } from './plan-timeline';

type Kata = typeof import('katas/06-abortable-pipeline/abortable-pipeline');

export const stages = ['open', 'prepare', 'execute'] as const;
export const guardedSteps = [...stages, 'commit'] as const;
export const steps = [...guardedSteps, 'close'] as const;
export const cancellations = ['abort', 'dispose'] as const;

export type Step = (typeof steps)[number];
type Cancellation = (typeof cancellations)[number];

/** Moments are events, never times, since an answer may let turns pass between its steps. */
export type Moment =
  | 'before the call'
  | 'after the call'
  | `as ${Step} starts`
  | `during ${Step}`
  | `as ${Step} ends`
  | `after your check no. ${number}`;

/** What happens in one run. By default every step succeeds, and the stages ignore the signal. */
export interface Plan {
  abort?: Moment;
  dispose?: Moment;
  /** Puts the cancellation off by this many microtasks, by a `nextTick`, or to an instant. */
  lag?: number | 'nextTick' | Instant;
  /** This step ends at that instant, counted from its start. The others take `ms`. */
  timed?: { step: Step; end: Instant };
  reason?: unknown;
  resource?: unknown;
  result?: unknown;
  /** The steps that fail, each with its error. */
  fails?: Partial<Record<Step, unknown>>;
  /** They throw before they return a promise. */
  failsAtOnce?: boolean;
  /** How long each step but commit takes. With 0 ms it needs no timer. */
  ms?: number;
}

export interface StepCall {
  step: Step;
  args: unknown[];
  isOnJob: boolean;
  /** The step that was still running when this one was called. */
  overlaps?: Step;
  /** The cancellation that had already landed. */
  follows?: Cancellation;
  /** How often the signal and `job.disposed` had been read. */
  checks: Record<Cancellation, number>;
  /** The line that made this call, and those of the last await and the last checks before it. */
  lines: Partial<Record<'call' | 'await' | Cancellation, Where>>;
  endedAt?: number;
  failure?: { error: unknown };
}

export interface PipelineRun {
  call: Played<unknown>;
  calls: StepCall[];
  signal: AbortSignal;
  resource: unknown;
  result: unknown;
  landed: Cancellation[];
  /** A running stage whose signal did not match the caller's. */
  misinformed?: Step;
  /** The answer's last check for a cancellation, or the line that asked for that check. */
  lastCheck?: Where;
  areInputsIntact: boolean;
  isDisposedError(error: unknown): boolean;
}

const userLeft = new Error('the user left');

function describeLag(lag: NonNullable<Plan['lag']>): string {
  if (lag === 'nextTick') return 'a nextTick';
  if (typeof lag === 'number') return plural(lag, 'microtask');
  return `${lag.ms} ms and ${plural(lag.microtasks, 'microtask')}`;
}

function titleOf(plan: Plan): string {
  const { lag = 0, fails = {}, failsAtOnce } = plan;
  const delay = describeLag(lag);
  const events = [
    ...Object.entries(fails).map(
      ([step, error]) => `${step} ${failsAtOnce ? 'throws at once' : 'fails'} with ${show(error)}`,
    ),
    ...cancellations
      .filter((how) => plan[how])
      .map((how) => `${how} ${plan[how]?.replace(/ no\. \d+/, '')}${lag ? `, plus ${delay}` : ''}`),
    ...('resource' in plan ? [`open resolves with ${show(plan.resource)}`] : []),
    ...('result' in plan ? [`execute resolves with ${show(plan.result)}`] : []),
  ];
  return events.join('; ') || 'no failure and no cancellation';
}

const onRead = Symbol('onRead');

/** All watched signals share their getters: a new one for each would make every access slow. */
interface Watched {
  [onRead]: () => void;
}

const signalGetters = ['aborted', 'reason', 'throwIfAborted'].map((name) => ({
  name,
  get(this: Watched): unknown {
    this[onRead]();
    return Reflect.get(AbortSignal.prototype, name, this);
  },
}));

/** Reports each reading of a signal, so that an abort can land just after one. */
function watchReadings(signal: AbortSignal, report: () => void): void {
  if (onRead in signal) return;
  Object.assign(signal, { [onRead]: report });
  for (const getter of signalGetters) Object.defineProperty(signal, getter.name, getter);
}

/** Runs the pipeline on a fake job, and records what it did with it. */
export async function runJob(kata: Kata, plan: Plan): Promise<PipelineRun> {
  const timeline = new PlanTimeline(() => titleOf(plan));
  const { ms = 10, lag = 0, fails = {} } = plan;
  const { resource, result, reason } = {
    resource: { file: 'notes.md' },
    result: { summary: 'all is well' },
    reason: userLeft,
    ...plan,
  };
  const controller = newCaller();
  const { signal } = controller;
  const calls: StepCall[] = [];
  const landed: Cancellation[] = [];
  const checks = { abort: 0, dispose: 0 };
  const lastChecks: StepCall['lines'] = {};
  let misinformed: Step | undefined;
  let lastCheck: Where | undefined;

  const running = (): StepCall | undefined => calls.find(({ endedAt }) => endedAt === undefined);

  function inspectSignal(): void {
    const call = running();
    // An answer may abort a disposed job's stage as well, for any reason.
    if (!call || call.step === 'close' || landed.includes('dispose')) return;
    const given = call.args[call.step === 'open' ? 0 : 1] as Partial<AbortSignal> | undefined;
    const answersChecks = [lastChecks.abort, lastCheck];
    const isRight =
      given instanceof AbortSignal &&
      Object.is(given.reason, landed.includes('abort') ? signal.reason : undefined);
    // The readings above are the scenario's, and no line of the answer's.
    [lastChecks.abort, lastCheck] = answersChecks;
    // An answer that derives a signal of its own may check that one.
    if (isRight) watchReadings(given, () => noteCheck('abort'));
    else misinformed ??= call.step;
  }

  function cancel(how: Cancellation): void {
    landed.push(how);
    timeline.mark(how);
    if (how === 'dispose') return;
    controller.abort(reason);
    afterThisTurn(inspectSignal);
  }

  function reach(moment: Moment, kinds: readonly Cancellation[] = cancellations): void {
    if (moment !== plan.abort && moment !== plan.dispose) return;
    for (const how of kinds.filter((kind) => plan[kind] === moment)) {
      if (lag === 'nextTick') process.nextTick(cancel, how);
      else if (typeof lag === 'object') atMoment(lag, () => cancel(how));
      else if (lag === 0) cancel(how);
      else afterMicrotasks(lag, () => cancel(how));
    }
  }

  function noteCheck(how: Cancellation): void {
    lastChecks[how] = here();
    lastCheck = hereAfter('caller');
    reach(`after your check no. ${++checks[how]}`, [how]);
  }

  function fake(step: Step, value?: unknown): (...args: unknown[]) => unknown {
    return function (this: unknown, ...args): unknown {
      const call: StepCall = {
        step,
        args,
        isOnJob: this === job,
        overlaps: running()?.step,
        follows: landed.at(0),
        checks: { ...checks },
        lines: isProbed() ? { ...lastChecks, call: callingLine(), await: lastAwait() } : {},
      };
      calls.push(call);
      if (step !== 'commit' && landed.length === 0) inspectSignal();

      const noteEnd = (): unknown => {
        // A time limit of the answer's own would have aborted the stage's signal by now.
        if (ms > 1000 && step !== 'commit' && landed.length === 0) inspectSignal();
        call.endedAt = timeline.now();
        if (step in fails) call.failure = { error: fails[step] };
        reach(`as ${step} ends`);
        return value;
      };
      const finish = (): unknown => {
        const given = noteEnd();
        if (step in fails) throw fails[step];
        return given;
      };
      if (plan.timed?.step === step) {
        const { end } = plan.timed;
        const row = Object.assign(timeline.begin(step), { note: `in microtask ${end.microtasks}` });
        const work = perform({ ...end, ...(step in fails && { fails: fails[step] }) }, () => {
          timeline.end(row, step in fails);
          return noteEnd();
        });
        reach(`as ${step} starts`);
        return work;
      }
      const isSynchronous = step === 'commit' || (plan.failsAtOnce && step in fails);
      if (isSynchronous || ms === 0) {
        timeline.mark(step, step in fails ? 'failed' : 'done');
        reach(`as ${step} starts`);
        return isSynchronous ? finish() : promiseForAnswer((resolve) => resolve(finish()));
      }
      if ([plan.abort, plan.dispose].includes(`during ${step}`)) {
        setTimeout(() => reach(`during ${step}`), ms / 2);
      }
      const work = timeline.work(step, ms, finish);
      reach(`as ${step} starts`);
      return work;
    };
  }

  const job = {
    get disposed() {
      noteCheck('dispose');
      return landed.includes('dispose');
    },
    open: fake('open', resource),
    prepare: fake('prepare'),
    execute: fake('execute', result),
    commit: fake('commit'),
    close: fake('close'),
  } as Job<unknown, unknown>;
  watchReadings(signal, () => noteCheck('abort'));
  const contents = (): unknown[] =>
    Reflect.ownKeys(job)
      .map((key): unknown => key === 'disposed' || Reflect.get(job, key))
      .concat(Object.getOwnPropertyNames(signal), Object.isExtensible(job));
  const before = contents();

  reach('before the call');
  const call = await play(
    () => {
      const promise = kata.runPipeline(job, signal);
      reach('after the call');
      return promise;
    },
    { ifStuck: 'Does it settle after a failure, and after a cancellation?' },
  );
  return {
    call,
    calls,
    signal,
    resource,
    result,
    landed,
    misinformed,
    lastCheck,
    areInputsIntact: isSameList(contents(), before),
    isDisposedError: (error) =>
      Object.prototype.isPrototypeOf.call(kata.DisposedError.prototype, error as object) &&
      (error as Error).name === 'DisposedError',
  };
}
