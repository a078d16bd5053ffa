import { types } from 'node:util';
import { traceLimits } from '../limits';
import { LoopWatch } from './loop-watch';
import type { Site } from './probes';
import type { Call, Step } from './trace';
import { brief } from './values';

/** A call that is under way, as its probes know it. */
export interface Frame {
  index: number;
  start: Site;
  /** Where it is now. */
  site: Site;
  /** Where it last was outside a finally block. That is the line by which it is left. */
  exit: Site;
  ending?: { kind: 'return' | 'throw'; value: unknown };
}

/** One for each variable of a site, or 0 in code that was probed without them. */
type Readers = (() => unknown)[] | 0;

/** Follows a run more closely than its steps do. */
export interface Listener {
  onProbe?(kind: Step['kind'], frame: Frame, value?: unknown): void;
  onPromise?(promise: object, frame: Frame): void;
}

interface RecorderOptions {
  sites: readonly Site[];
  isClockFake?: () => boolean;
  /** The number of the last step that is wanted. By default it is the last of all. */
  until?: number;
  listeners?: readonly Listener[];
}

const noArguments: readonly never[] = [];

/** Hears the probes, and keeps the steps of one run. */
export class Recorder {
  readonly calls: Call[] = [];
  /** The steps that are kept. The first is number `dropped`. */
  steps: Step[] = [];
  dropped = 0;
  /** How many steps there have been, kept or not. */
  count = 0;
  /** The calls that are running, innermost last. */
  readonly stack: Frame[] = [];
  /** The calls that are paused, in the order that they did so. */
  readonly paused = new Set<Frame>();
  readonly loop: LoopWatch;
  clock: () => number = () => 0;
  /** For each call that was paused when the kept steps began, the step at which it did so. */
  readonly #droppedPauses = new Map<number | undefined, Step>();
  readonly #callCounts = new Map<string, number>();
  #isOn = false;

  constructor(private readonly options: RecorderOptions) {
    this.loop = new LoopWatch(options.isClockFake ?? (() => false), (promise) => {
      const frame = this.stack.at(-1);
      if (frame) for (const each of options.listeners ?? []) each.onPromise?.(promise, frame);
    });
  }

  get isOn(): boolean {
    return this.#isOn;
  }

  set isOn(isOn: boolean) {
    if (isOn && !this.#isOn) this.loop.start();
    if (!isOn) this.loop.stop();
    this.#isOn = isOn;
  }

  /** What probed code calls. A call that began while the recorder was off has no frame. */
  readonly probes = {
    enters: (site: number, readers: Readers): Frame | undefined => {
      const start = this.options.sites[site];
      if (!this.#isOn) return undefined;
      const name = start.name ?? '';
      const nth = (this.#callCounts.get(name) ?? 0) + 1;
      this.#callCounts.set(name, nth);
      const index = this.calls.push({ name, nth, parent: this.stack.at(-1)?.index }) - 1;
      const frame = { index, start, site: start, exit: start };
      this.stack.push(frame);
      this.#record('call', frame, readers);
      return frame;
    },
    statement: (frame: Frame | undefined, site: number, readers: Readers): void => {
      if (this.#reach(frame, site)) this.#record('statement', frame, readers);
    },
    calls: (frame: Frame | undefined, site: number): readonly never[] => {
      // The initial value of a field is worked out in a frame that has ended.
      if (frame && frame === this.stack.at(-1)) this.#reach(frame, site);
      return noArguments;
    },
    pauses: <T>(
      frame: Frame | undefined,
      site: number,
      readers: Readers,
      value?: T,
    ): T | undefined => {
      if (!this.#reach(frame, site)) return value;
      this.#record('pause', frame, readers, value);
      this.#leave(frame);
      this.paused.add(frame);
      return value;
    },
    resumes: <T>(frame: Frame | undefined, value?: T): T | undefined => (this.#reach(frame), value),
    returns: <T>(frame: Frame | undefined, site: number, value: T): T => {
      if (this.#reach(frame, site)) frame.ending = { kind: 'return', value };
      return value;
    },
    throws: (frame: Frame | undefined, value: unknown): void => {
      if (this.#reach(frame)) frame.ending = { kind: 'throw', value };
    },
    ends: (frame: Frame | undefined): void => {
      if (!this.#reach(frame)) return;
      frame.site = frame.exit;
      this.#record(frame.ending?.kind ?? 'return', frame, 0, frame.ending?.value);
      this.#leave(frame);
    },
  };

  /** Something that the scenario did, or a line of output. */
  note(kind: 'event' | 'output', text: string): void {
    const frame = this.stack.at(-1);
    if (this.#isOn) this.#keep({ kind, text, call: frame?.index, line: frame?.site.line });
  }

  /** The kept steps, after the pauses of the calls that were paused before them. */
  keptSteps(): Step[] {
    this.#dropAllBut(traceLimits.steps);
    return [...this.#droppedPauses.values(), ...this.steps];
  }

  /** Moves a call to a site. An await that rejects skips its probe, so any other resumes it too. */
  #reach(frame: Frame | undefined, site?: number): frame is Frame {
    if (!frame || !this.#isOn) return false;
    if (this.paused.delete(frame)) {
      this.stack.push(frame);
      this.#record('resume', frame, 0);
    }
    if (site !== undefined) frame.site = this.options.sites[site];
    if (frame.site.within !== 'finally') frame.exit = frame.site;
    return true;
  }

  #leave(frame: Frame): void {
    const depth = this.stack.lastIndexOf(frame);
    if (depth >= 0) this.stack.length = depth;
  }

  #record(kind: Step['kind'], frame: Frame, readers: Readers, value?: unknown): void {
    for (const each of this.options.listeners ?? []) each.onProbe?.(kind, frame, value);
    const { until = Infinity } = this.options;
    // Putting values into words is slow, so it is done only for steps that can be kept.
    const isKept =
      this.count <= until && (until === Infinity || this.count > until - traceLimits.steps);
    const isWordy = isKept && frame.start.variables !== undefined;
    const hasValue = kind === 'throw' || (kind === 'return' && value !== undefined);
    this.#keep({
      kind,
      call: frame.index,
      line: frame.site.line,
      text: hasValue && isWordy ? brief(value) : undefined,
      variables: readers && isKept ? variablesOf(frame.site, readers) : undefined,
    });
  }

  #keep(step: Omit<Step, 'at' | 'turn' | 'wokenBy'>): void {
    if (this.count++ > (this.options.until ?? Infinity)) return;
    this.steps.push({ ...step, at: this.clock(), ...this.loop.now() });
    if (this.steps.length > 2 * traceLimits.steps) this.#dropAllBut(traceLimits.steps);
  }

  #dropAllBut(count: number): void {
    for (const step of this.steps.splice(0, this.steps.length - count)) {
      this.dropped++;
      if (step.kind === 'pause') this.#droppedPauses.set(step.call, step);
      if (step.kind === 'resume') this.#droppedPauses.delete(step.call);
    }
  }
}

function variablesOf({ variables = [] }: Site, readers: (() => unknown)[]): Step['variables'] {
  return readers.flatMap((read, index): [string, string][] => {
    try {
      const value = read();
      const isCode = !types.isProxy(value) && typeof value === 'function';
      return isCode ? [] : [[variables[index], brief(value)]];
    } catch {
      // Its declaration has not been reached yet.
      return [];
    }
  });
}
