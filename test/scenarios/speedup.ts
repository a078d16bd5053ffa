import type { Clock, Runner, Task, Timing } from 'katas/05-speedup/speedup';
import {
  Changes,
  FakeClock,
  lend,
  observe,
  type Outcome,
  play,
  type Played,
  plural,
  range,
  Timeline,
  type Where,
} from '../support';
import { nameOf, performOn, toWork, valueOf, type Work } from './fake-work';
import { asOneFunction } from './lookalikes';
import { Readings, type Span } from './speedup-readings';

export type MeasureBatch = (tasks: readonly Task[], run: Runner, clock: Clock) => Promise<Timing>;

/** Fake milliseconds in one of the injected clock's. A power of two keeps fractions exact. */
export const slowdown = 1024;

/** The injected clock: it shows fractions, and runs 1,024 times slower than Jest's fake timers. */
export function clockFrom(origin?: number): FakeClock {
  return new FakeClock(origin, 1 / slowdown);
}

/** A clock that stands still until the spec moves it. */
export function handClock(time?: number): FakeClock {
  return new FakeClock(time, 0);
}

/** What one task does. A bare number is its duration on the injected clock. */
export type Plan = number | Step;

export interface Step extends Work {
  /** It computes for so long as it is called, before its `ms` begin. */
  busyMs?: number;
}

/** What the runner does. By default it starts every task at once, and outlasts their failures. */
export interface Schedule {
  limit?: number;
  /** The indexes of the tasks, in the order that it starts them. */
  order?: number[];
  /** It computes for so long as it is called. */
  busyMs?: number;
  setUpMs?: number;
  windDownMs?: number;
  gives?: unknown;
  /** It rejects with this, as soon as a slot has no task left to start. */
  fails?: unknown;
  /** Every place in the list holds one function, which does the next task each time. */
  isOneFunction?: boolean;
}

export interface Batch {
  call: Played<Timing>;
  schedule: Schedule;
  steps: Step[];
  /** How many wrappers the runner got, each time that it was called. */
  handed: number[];
  /** The names of the tasks, in the order that they were called. */
  started: string[];
  /** A task that started before the runner had called its wrapper. */
  unasked?: number;
  /** What the runner saw of each wrapper. */
  seen: Outcome<unknown>[];
  /** How long the runner took. */
  wallMs: number;
  isInputIntact: boolean;
  whereChanged?: Where;
  readings: Readings;
  spans: { run?: Span; tasks: Span[] };
}

export const labelOf = (index: number): string => `task ${nameOf(index)}`;

/** Measures tasks named A, B, C and so on under a fake runner, and records what happened. */
export async function runBatch(
  measureBatch: MeasureBatch,
  plans: readonly Plan[],
  schedule: Schedule,
  clock: FakeClock,
): Promise<Batch> {
  const { limit = Infinity, order = range(plans.length), setUpMs, windDownMs } = schedule;
  const title = `${plural(plans.length, 'task')}, ${limit === Infinity ? 'no limit' : `limit ${limit}`}`;
  const timeline = new Timeline(`${title}, on the injected clock`, () => clock.now());
  const readings = new Readings(clock);
  const steps = plans.map((plan, index): Step => ({ gives: labelOf(index), ...toWork(plan) }));
  const batch: Omit<Batch, 'call' | 'isInputIntact'> = {
    schedule,
    steps,
    handed: [],
    started: [],
    seen: [],
    wallMs: 0,
    readings,
    spans: { tasks: [] },
  };
  const asked = new Set<number>();

  const compute = (label: string, ms: number | undefined): void => {
    if (!ms) return;
    const row = timeline.begin(`${label} computes`);
    clock.advance(ms);
    timeline.end(row);
  };

  const tasks = steps.map((step, index) => (): Promise<unknown> => {
    batch.started.push(labelOf(index));
    if (!asked.has(index)) batch.unasked ??= index;
    const span = (batch.spans.tasks[index] = readings.begin(labelOf(index)));
    compute(labelOf(index), step.busyMs);
    const slowed = { ...step, ms: step.ms * slowdown };
    return performOn(timeline, labelOf(index), slowed, () => {
      span.end();
      return step.gives;
    });
  });

  const run: Runner = async (wrappers) => {
    batch.handed.push(wrappers.length);
    const row = timeline.begin('run');
    const span = (batch.spans.run = readings.begin('run'));
    compute('run', schedule.busyMs);
    const queue = order.values();
    const worker = async (): Promise<void> => {
      for (const index of queue) {
        asked.add(index);
        const promise = new Promise((resolve) => resolve(wrappers[index]()));
        batch.seen[index] = observe(() => promise);
        await Promise.allSettled([promise]);
        batch.spans.tasks[index]?.close('fails' in steps[index] ? batch.seen[index] : undefined);
      }
    };
    if (setUpMs) await timeline.work('set-up', setUpMs * slowdown, () => {});
    const workers = order.slice(0, limit).map(worker);
    const endsEarly = 'fails' in schedule && workers.length > 0;
    await (endsEarly ? Promise.race(workers) : Promise.all(workers));
    if (windDownMs) await timeline.work('wind-down', windDownMs * slowdown, () => {});
    timeline.end(row, 'fails' in schedule);
    span.end();
    batch.wallMs = timeline.now() - row.start;
    if ('fails' in schedule) throw schedule.fails;
    return valueOf(schedule, 'all done');
  };

  const { given, isIntact } = lend(schedule.isOneFunction ? asOneFunction(tasks) : tasks);
  const changes = new Changes();
  const call = await play(() => measureBatch(changes.watch(given), run, readings.clock), {
    ifStuck: 'Do you wait for anything but run? It may reject without calling every wrapper.',
  });
  // A figure that is worked out only when it is read would go on growing.
  clock.advance(1000);
  return Object.assign(batch, { call, isInputIntact: isIntact(), whereChanged: changes.where });
}
