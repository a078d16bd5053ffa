import { types } from 'node:util';
import { jest } from '@jest/globals';
import type { Counts, Limits, Services, summarize } from 'katas/14-team-assistant/team-assistant';
import {
  afterMicrotasks,
  afterThisTurn,
  atMoment,
  Changes,
  FakeClock,
  here,
  introduced,
  isProbed,
  lastResumed,
  lend,
  newCaller,
  observe,
  play,
  type Played,
  promiseForAnswer,
  type Readings,
  readingsOf,
  show,
  Slots,
  type Timeline,
  type Where,
} from '../support';
import { toWork } from './fake-work';
import { PlanTimeline } from './plan-timeline';
import { afterLastCheck, overLimit } from './team-assistant-lines';
import {
  atOnce,
  documentsOf,
  limitsOf,
  type Line,
  namesOf,
  type Plan,
  type ServicePlan,
  titleOf,
} from './team-assistant-plan';
import { type Slice, SliceRecorder } from './team-assistant-slices';
import { expectNoMissingCallback } from './turns';

/** Something that must end the job, since it came before the save. */
interface Stop {
  cause: 'abort' | 'deadline' | 'failure';
  reason?: unknown;
  at: number;
  /** The line that called the service that failed. */
  where?: Where;
}

export type Run = Job & { call: Played<string> };

export const cancelled = new Error('the user cancelled', { cause: new Error('Ctrl-C') });

export const readAborted = Object.assign(new Error('the read was aborted'), { name: 'AbortError' });

/** The fake services for one call, and the record of what the answer did with them. */
export class Job {
  readonly names: string[];
  /** The answer's own copy of the names. */
  readonly given: string[];
  readonly isInputIntact: () => boolean;
  readonly limits: Limits;
  readonly changes = new Changes();
  readonly clock = new FakeClock();
  /** The timeline's own readings are not among the answer's. */
  readonly #now = this.clock.now.bind(this.clock);
  readonly readings: Readings = readingsOf(this.clock);
  readonly timeline: Timeline;
  /** What the documents hold, unless the plan has `texts`. */
  readonly keywords: Counts = new Map();

  readonly started: string[] = [];
  readonly slots: Slots;
  /** The lines behind the first read that was one too many. */
  overflow: Where | undefined;
  hasCountedEarly = false;
  readonly slices: Slice[];
  readonly saves: unknown[] = [];
  readonly notices: { id: string; isEarly: boolean }[] = [];
  readonly stops: Stop[] = [];
  /** The failure of the save or of the notice. */
  readonly lateFailures: unknown[] = [];
  /** What began though the job had been stopped, such as "read C". */
  readonly lateStarts: { what: string; where?: Where }[] = [];
  /** The line that called each service, by its label on the timeline. */
  readonly lines = new Map<string, Where | undefined>();
  /** The reads that ran on after the stop, with a signal that had not aborted. */
  readonly untold: string[] = [];
  endOfWork = 0;

  readonly #texts: string[];
  readonly #lines = new Map<string, Line>();
  readonly #recorder: SliceRecorder;
  readonly #running = new Map<string, AbortSignal | undefined>();
  /** For each document, how many of its lines are still to be counted, in whatever order. */
  readonly #linesLeft: number[];
  #isSaved = false;
  #isStopTurnOver = false;

  readonly services: Services = {
    clock: this.clock,
    read: (name, signal) => this.#read(name, signal),
    isKeyword: (word) => this.#count(word),
    save: (counts) => this.#save(counts),
    notify: (id) => this.#notify(id),
  };

  constructor(
    readonly plan: Plan,
    readonly id: string = plan.id ?? 'summary-7',
    readonly controller: AbortController = newCaller(),
  ) {
    this.limits = limitsOf(plan);
    this.names = namesOf(plan);
    const documents = documentsOf(plan, this.names);
    ({ given: this.given, isIntact: this.isInputIntact } = lend(this.names));
    this.#linesLeft = documents.map((lines) => lines.length);
    this.#texts = plan.texts ?? documents.map((lines) => lines.map(({ word }) => word).join('\n'));
    for (const lines of documents) {
      for (const line of lines) {
        this.#lines.set(line.word, line);
        this.keywords.set(line.word, 1);
      }
    }
    this.timeline = new PlanTimeline(() => titleOf(plan), this.#now);
    this.slots = new Slots(this.timeline, this.limits.maxReads, () => this.#waiting());
    this.#recorder = new SliceRecorder(this.timeline, this.readings, {
      onBegin: () => {
        if (this.#isStopTurnOver) this.#noteLateStart('a slice of counting', lastResumed());
      },
      onEnd: (number) => this.#afterSlice(number),
    });
    this.slices = this.#recorder.slices;
  }

  /** Sets the plan's events going, and makes the call. */
  start(answer: typeof summarize): Promise<string> {
    const { abort, deadlineMs } = this.plan;
    if (abort === 'beforehand') this.#abort();
    else if (abort && 'at' in abort) setTimeout(() => this.#abort(), abort.at);
    else if (abort && 'inTurn' in abort) {
      atMoment(abort.inTurn, () => this.#abort(`in microtask ${abort.inTurn.microtasks}`));
    }
    if (deadlineMs !== undefined) {
      setTimeout(() => this.#noteDeadline(), deadlineMs);
      // The answer's own timer fires just after the one above.
      setTimeout(() => this.#endTurnOfStop(), deadlineMs + 1);
    }
    this.#announce('the call');
    return answer(
      this.changes.watch(this.given),
      this.services,
      this.limits,
      this.controller.signal,
    );
  }

  #waiting(): string[] {
    return this.stops.length > 0 ? [] : this.names.slice(this.started.length);
  }

  #read(name: string, given: unknown): Promise<string> {
    const signal = given instanceof AbortSignal ? given : undefined;
    const index = this.names.indexOf(name);
    const label = `read ${index < 0 ? show(name) : name}`;
    this.#begin(label, signal);
    this.started.push(name);
    this.#running.set(label, signal);
    this.slots.take();
    if (this.slots.running > this.limits.maxReads) this.overflow ??= overLimit();

    const work = this.plan.reads?.[index] ?? 10;
    return this.#perform(label, work, this.plan.isDeaf ? undefined : signal, (failures) => {
      this.#running.delete(label);
      for (const reason of failures) this.#noteFailure(reason, this.lines.get(label));
      // With no read waiting, no slot can stand idle, so there is no need to look after this turn.
      if (this.#waiting().length > 0) this.slots.free();
      else this.slots.running--;
      return this.#texts[index];
    });
  }

  #count(word: string): boolean {
    const { ms = 0, document } = this.#lines.get(word) ?? {};
    const endsDocument = document === undefined || --this.#linesLeft[document] <= 0;
    this.hasCountedEarly ||= this.#running.size > 0 || this.started.length < this.names.length;
    this.#recorder.addLine(ms, endsDocument, () => {
      if (this.plan.movesTimers) jest.advanceTimersByTime(ms);
      else this.clock.advance(ms);
    });
    this.endOfWork = this.timeline.now();
    if (this.plan.abort) {
      this.#announce(`the line "${word}"`);
      if (this.#linesLeft.every((count) => count === 0)) this.#announce('the last line');
    }
    try {
      return this.plan.isKeyword?.(word) ?? true;
    } catch (reason) {
      this.timeline.mark('isKeyword', 'threw');
      this.#noteFailure(reason);
      throw reason;
    }
  }

  #afterSlice(number: number): void {
    const { abort, gapMs = 0 } = this.plan;
    if (gapMs > 0 && this.saves.length === 0) {
      const gap = this.timeline.begin('other work');
      this.clock.advance(gapMs);
      this.timeline.end(gap);
    }
    if (typeof abort === 'object' && 'afterSlice' in abort && abort.afterSlice === number) {
      this.#abort();
      this.#isStopTurnOver = true;
    }
  }

  #save(counts: Counts): Promise<string> {
    this.#begin('the save');
    this.saves.push(types.isMap(counts) ? new Map(Map.prototype.entries.call(counts)) : counts);
    return this.#perform('save', this.plan.save ?? atOnce, undefined, (failures) => {
      this.lateFailures.push(...failures);
      this.#isSaved = failures.length === 0;
      return this.id;
    });
  }

  #notify(id: string): Promise<void> {
    this.notices.push({ id, isEarly: !this.#isSaved });
    return this.#perform('notify', this.plan.notify ?? atOnce, undefined, (failures) => {
      this.lateFailures.push(...failures);
    });
  }

  /** One service call. `onEnd` is told of the planned failure, if any, and gives the result. */
  #perform<T>(
    label: string,
    plan: ServicePlan,
    signal: AbortSignal | undefined,
    onEnd: (failures: unknown[]) => T,
  ): Promise<T> {
    const work = toWork(plan);
    const row = this.timeline.begin(label);
    if (isProbed()) {
      this.lines.set(label, introduced(`${label.split(' ')[0]} was called here:`, here()));
    }
    this.#announce(`${label} is called`);
    const end = (failures: unknown[]): T => {
      this.timeline.end(row, failures.length > 0);
      this.endOfWork = row.end as number;
      return onEnd(failures);
    };
    if ('throws' in work) {
      end([work.throws]);
      throw work.throws;
    }
    return promiseForAnswer((resolve, reject) => {
      const { ms, microtasks } = work;
      const finish = (): void => {
        if (row.end !== undefined) return;
        if (work !== atOnce) signal?.removeEventListener('abort', giveUp);
        if (microtasks !== undefined && work !== atOnce) row.note = `in microtask ${microtasks}`;
        const result = end('fails' in work ? [work.fails] : []);
        if ('fails' in work) reject(work.fails);
        else resolve(result);
        this.#announce(`${label} ends`);
      };
      const timer = microtasks === undefined ? setTimeout(finish, ms) : undefined;
      const giveUp = (): void => {
        clearTimeout(timer);
        end([]);
        row.note = 'stopped';
        reject(readAborted);
        this.#announce(`${label} is stopped`);
      };
      if (signal?.aborted) giveUp();
      else if (work === atOnce) finish();
      else signal?.addEventListener('abort', giveUp, { once: true });
      if (work !== atOnce && microtasks !== undefined) atMoment({ ms, microtasks }, finish);
    });
  }

  #begin(what: string, signal?: AbortSignal): void {
    // A read's own signal shows that the news of a deadline or a failure has arrived.
    const isToldToStop = this.stops.length > 0 && signal?.aborted;
    if (this.controller.signal.aborted || this.#isStopTurnOver || isToldToStop) {
      this.#noteLateStart(what, introduced('It began here:', here()));
    }
  }

  #noteLateStart(what: string, start: Where | undefined): void {
    this.lateStarts.push({ what, where: afterLastCheck(start, this.stops[0]?.cause) });
  }

  #announce(event: string): void {
    const { abort } = this.plan;
    if (typeof abort === 'object' && 'after' in abort && abort.after === event) {
      afterMicrotasks(abort.microtasks, () => this.#abort());
    }
  }

  #abort(note?: string): void {
    const reason = 'reason' in this.plan ? this.plan.reason : cancelled;
    this.timeline.mark('abort', note);
    this.#noteStop('abort', reason);
    this.controller.abort(reason);
    this.#endTurnOfStop();
  }

  #noteDeadline(): void {
    this.timeline.mark('deadline');
    this.#noteStop('deadline');
  }

  #noteFailure(reason: unknown, where?: Where): void {
    this.#noteStop('failure', reason, where);
    this.#endTurnOfStop();
  }

  #noteStop(cause: Stop['cause'], reason?: unknown, where?: Where): void {
    if (this.saves.length === 0) this.stops.push({ cause, reason, where, at: this.timeline.now() });
  }

  /** News of a stop may take some microtasks to spread, but no more than the rest of its turn. */
  #endTurnOfStop(): void {
    afterThisTurn(() => {
      this.#isStopTurnOver = true;
      for (const [label, signal] of this.#running) if (!signal?.aborted) this.untold.push(label);
    });
  }
}

/** Runs the answer on the plan's documents, until the call and all its work have ended. */
export async function runJob(answer: typeof summarize, plan: Plan): Promise<Run> {
  const job = new Job(plan);
  const call = await play(() => job.start(answer), {
    ifStuck: 'Does it settle when there are no documents, when it is stopped, and on a failure?',
  });
  expectNoMissingCallback(call);
  return Object.assign(job, { call });
}

/** Runs two jobs that overlap. The second must be the later to end. */
export async function runPair(answer: typeof summarize, first: Job, second: Job): Promise<Run[]> {
  const sharing = first.controller === second.controller ? ' on the same signal' : '';
  for (const { timeline } of [first, second]) timeline.title += `, beside another job${sharing}`;
  const firstCall = observe(() => first.start(answer));
  const call = await play(() => second.start(answer));
  return [Object.assign(first, { call: firstCall }), Object.assign(second, { call })];
}
