import { types } from 'node:util';
import { traceLimits } from '../limits';
import { lineOf, type Program } from '../referee/program';
import type { Failure } from '../referee/results';
import type { TimelineData } from '../views/timeline-drawing';
import { raceText } from '../views/trace-text';
import type { History, Link } from './history';
import { Pointer, type Spot } from './pointer';
import type { Probed } from './probes';
import { type Listener, Recorder } from './recorder';
import { type Slip, Slips } from './slips';
import type { Trace } from './trace';

/**
 * What a failure is about: a `Spot`, a timeline's row, a call's outcome, a promise, or one of these
 * places. The last is the declaration of a top-level variable.
 */
export type Where = object | 'the beginning' | 'the hold-up' | 'shared state' | `const ${string}`;

interface Timed {
  unit: string;
  now(): number;
  depict(): TimelineData;
}

export interface TracingOptions {
  probed: Probed;
  /** The case to record, counted in timelines from 1. With 0 it is the whole spec. */
  fromCase: number;
  /** The case after which to stop. */
  toCase: number;
  /** The step to keep the run up to. */
  faultStep?: number;
  isClockFake: () => boolean;
}

/** One run of a spec with probes in the answer. */
export class Tracing {
  readonly recorder: Recorder;
  readonly #pointer: Pointer;
  readonly #slips = new Slips();
  readonly #spots = new WeakMap<object, Spot>();
  #lastSettling: Spot | undefined;
  /** Stands in for `#lastSettling` in a plain Jest spec, which does not report that a call settled. */
  #firstReturn: Spot | undefined;
  #watchedCalls = 0;
  #endlessWait: Slip | undefined;
  #timeline: Timed | undefined;
  #hasRace = false;

  constructor(private readonly options: TracingOptions) {
    const { probed, faultStep, isClockFake } = options;
    const until = faultStep === undefined ? undefined : faultStep + traceLimits.stepsAfterFault;
    this.#pointer = new Pointer(
      probed,
      () => this.recorder,
      () => this.#timeline?.unit,
    );
    this.recorder = new Recorder({
      ...probed,
      until,
      isClockFake,
      listeners: [this.#pointer.history, this.#pointer, this.#slips, { onProbe: this.#noteReturn }],
    });
  }

  get code(): string {
    return this.options.probed.code;
  }

  beginCase(number: number, timeline?: Timed): void {
    const { fromCase, toCase } = this.options;
    this.recorder.isOn = number >= fromCase && number <= toCase;
    if (!this.recorder.isOn || !timeline) return;
    this.recorder.clock = () => timeline.now();
    this.#timeline = timeline;
  }

  /** Records an event of the scenario's. A rule can then point at it by its `subject`. */
  event(text: string, subject?: object): void {
    this.recorder.note('event', text);
    if (subject && this.recorder.isOn) this.#spots.set(subject, this.#pointer.here());
  }

  /** The scenario is placing an event between two microtasks. */
  noteRace(): void {
    this.#hasRace ||= this.recorder.isOn;
  }

  /** The await at which a call paused last, of those that are still paused. */
  pausedLine(): number | undefined {
    return [...this.recorder.paused].findLast(({ site }) => site.role !== 'yield')?.site.line;
  }

  /** The code will never get past this line, which explains a failure that no slip does. */
  noteEndlessWait(wait: Slip): void {
    this.#endlessWait = wait;
  }

  here(): Spot | undefined {
    return this.recorder.isOn ? this.#pointer.here() : undefined;
  }

  hereAfter(links: readonly Link[]): Spot | undefined {
    return this.recorder.isOn ? this.#pointer.hereAfter(links) : undefined;
  }

  /** The lines that name this variable or method, or hold this string. */
  mentionsOf(name: string): number[] {
    return this.options.probed.mentions.get(name) ?? [];
  }

  /** Whether a `catch` block opens on this line. */
  isCatch(line: number): boolean {
    return this.options.probed.sites.some((site) => site.line === line && site.role === 'catch');
  }

  /** The lines of the conditions under which the code throws. */
  guardsOfThrows(): number[] {
    return this.options.probed.sites.flatMap(
      ({ role, guard }) => (role === 'throw' && guard) || [],
    );
  }

  get history(): History {
    return this.#pointer.history;
  }

  lastAwait(): Spot | undefined {
    return this.recorder.isOn ? (this.#pointer.lastAwait() ?? this.here()) : undefined;
  }

  /** The spec has made a call, whose outcome it is watching. */
  watches(): void {
    if (this.recorder.isOn) this.#watchedCalls++;
  }

  /** A call that the spec is watching has settled. */
  settles(outcome: { status: string }): void {
    if (!this.recorder.isOn) return;
    // With several calls, the work that is still under way may be another's.
    const isOver = outcome.status === 'resolved' && this.#watchedCalls === 1;
    const slip = isOver ? this.#slips.abandoned() : undefined;
    const spot = { ...this.#pointer.settling(), slip };
    this.#spots.set(outcome, spot);
    this.#lastSettling = spot;
  }

  readonly #noteReturn: Listener['onProbe'] = (kind, { index, ending }) => {
    if (kind !== 'return' || index !== 0 || types.isPromise(ending?.value)) return;
    this.#firstReturn = { ...this.#pointer.settling(), slip: this.#slips.abandoned() };
  };

  /** The spot of a failure. With nothing to go by, it is where the last call ended. */
  spotOf(where: Where | undefined): Spot {
    const pointer = this.#pointer;
    let spot: Spot | undefined;
    if (where === 'the beginning') spot = pointer.beginning();
    else if (where === 'the hold-up') spot = pointer.stuck();
    else if (where === 'shared state') spot = pointer.sharedState();
    else if (typeof where === 'string') spot = pointer.declarationOf(where.slice('const '.length));
    else if (where) {
      spot = 'lead' in where ? (where as Spot) : (this.#spots.get(where) ?? pointer.makerOf(where));
    }
    return spot ?? this.#lastSettling ?? pointer.here();
  }

  /** The failure with the lines of its spot, a slip by name, and the steps of a race. */
  illustrate(failure: Failure, program: Program, spot: Spot, stray: object | undefined): Failure {
    const slip =
      this.#slips.found(stray) ??
      (this.#lastSettling ?? this.#firstReturn)?.slip ??
      this.#endlessWait;
    const lines = (numbers: number[]): Failure['lines'] =>
      numbers.map((number) => lineOf(program, number));
    const steps = this.recorder.steps.slice(0, Math.max(0, spot.step + 1 - this.recorder.dropped));
    const isAboutEnding =
      this.#watchedCalls === 1 && spot.step >= (this.#lastSettling?.step ?? Infinity);
    const race = this.#hasRace
      ? raceText({ calls: this.recorder.calls, steps, unit: this.#timeline?.unit }, isAboutEnding)
      : undefined;
    if (slip) {
      return {
        ...failure,
        race,
        cause: slip.sentence,
        lines: lines([slip.line]),
        effect: failure.cause,
      };
    }
    // The place where an error was thrown, or a timer set, is known without any trace.
    const known = failure.lines.at(0)?.number;
    const shown = !known || spot.isChosen ? spot : this.#pointer.behindError(known);
    return shown
      ? { ...failure, race, lead: shown.lead, lines: lines(shown.lines) }
      : { ...failure, race };
  }

  trace({ file, source }: Program, title: string): Trace {
    const { recorder, options } = this;
    const steps = recorder.keptSteps();
    const shift = steps.length - recorder.steps.length - recorder.dropped;
    const faultStep =
      options.faultStep === undefined
        ? undefined
        : Math.min(options.faultStep + shift, steps.length - 1);
    return {
      title,
      file,
      source,
      calls: recorder.calls,
      steps,
      dropped: recorder.dropped,
      unit: this.#timeline?.unit,
      timeline: this.#timeline?.depict(),
      faultStep,
    };
  }
}
