import { performance } from 'node:perf_hooks';
import {
  afterThisTurn,
  isProbed,
  lastAwait,
  lastResumed,
  outerLine,
  type Readings,
  type Row,
  type Timeline,
  timersFired,
  type Where,
} from '../support';
import { lastReadings } from './team-assistant-lines';

export interface Slice {
  ms: number;
  /** How long it had lasted when its last line began. */
  msBeforeLastLine: number;
  endsDocument: boolean;
  /** The answer's timers that had fired when it began. */
  timers: ReturnType<typeof timersFired>;
  /** The await before its first line. For its last: the await and the readings before, and the count. */
  lines: Partial<Record<'yield' | 'await' | 'clock' | 'count', Where>>;
}

interface SliceEvents {
  onBegin(): void;
  /** Slices are numbered from 1. */
  onEnd(number: number): void;
}

/** A slice is all the counting of one turn of the event loop, whatever it awaits meanwhile. */
export class SliceRecorder {
  readonly slices: Slice[] = [];
  #current: { slice: Slice; row: Row } | undefined;
  #timersFired = 0;
  #loopCount = 0;

  constructor(
    private readonly timeline: Timeline,
    private readonly readings: Readings,
    private readonly events: SliceEvents,
  ) {}

  /** Adds a line to this turn's slice. `passTime` moves the clock by the line's `ms`. */
  addLine(ms: number, endsDocument: boolean, passTime: () => void): void {
    // A fake immediate or a real message can wake the answer before `afterThisTurn` calls back.
    const { loopCount } = performance.nodeTiming.uvMetricsInfo;
    if (timersFired().count !== this.#timersFired || loopCount !== this.#loopCount) {
      this.#current = undefined;
    }
    this.#loopCount = loopCount;
    const { slice, row } = (this.#current ??= this.#begin());
    slice.msBeforeLastLine = slice.ms;
    slice.ms += ms;
    if (isProbed()) {
      slice.lines.await = lastAwait();
      slice.lines.clock = lastReadings(this.readings);
      slice.lines.count = outerLine('The lines were counted from here:');
    }
    slice.endsDocument ||= endsDocument;
    passTime();
    this.#timersFired = timersFired().count;
    row.end = this.timeline.now();
  }

  #begin(): { slice: Slice; row: Row } {
    this.events.onBegin();
    const slice = {
      ms: 0,
      msBeforeLastLine: 0,
      endsDocument: false,
      timers: timersFired(),
      lines: { yield: lastResumed() },
    };
    const number = this.slices.push(slice);
    const row = this.timeline.begin(`slice ${number}`);
    afterThisTurn(() => {
      if (this.#current?.slice === slice) this.#current = undefined;
      this.events.onEnd(number);
    });
    return { slice, row };
  }
}
