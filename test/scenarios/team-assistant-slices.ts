import { afterThisTurn, type Row, type Timeline, timersFired } from '../support';

export interface Slice {
  ms: number;
  /** How long it had lasted when its last line began. */
  msBeforeLastLine: number;
  endsDocument: boolean;
  /** The answer's timers that had fired when it began. */
  timers: ReturnType<typeof timersFired>;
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

  constructor(
    private readonly timeline: Timeline,
    private readonly events: SliceEvents,
  ) {}

  /** Adds a line to this turn's slice. `passTime` moves the clock by the line's `ms`. */
  addLine(ms: number, endsDocument: boolean, passTime: () => void): void {
    // Jest can run the answer's next immediate before `afterThisTurn` calls back.
    if (timersFired().count !== this.#timersFired) this.#current = undefined;
    const { slice, row } = (this.#current ??= this.#begin());
    Object.assign(slice, { msBeforeLastLine: slice.ms, ms: slice.ms + ms });
    slice.endsDocument ||= endsDocument;
    passTime();
    this.#timersFired = timersFired().count;
    this.timeline.end(row);
  }

  #begin(): { slice: Slice; row: Row } {
    this.events.onBegin();
    const slice = { ms: 0, msBeforeLastLine: 0, endsDocument: false, timers: timersFired() };
    const number = this.slices.push(slice);
    const row = this.timeline.begin(`slice ${number}`);
    afterThisTurn(() => {
      if (this.#current?.slice === slice) this.#current = undefined;
      this.events.onEnd(number);
    });
    return { slice, row };
  }
}
