import { afterThisTurn } from './time';
import type { Timeline } from './timeline';

/** Counts the work that is running under a limit, and notices a slot that is left idle. */
export class Slots {
  running = 0;
  /** The most that ran at once. */
  peak = 0;
  /** The first turn that ended with a slot free, and what was waiting then. */
  idle?: { at: number; waiting: string };
  /** For work that was kept waiting, when it could have started. */
  readonly readyAt = new Map<string, number>();

  /** `waiting` names the work that should start if there is room, first in line first. */
  constructor(
    private readonly timeline: Timeline,
    private readonly limit: number = Infinity,
    private readonly waiting: () => readonly string[] = () => [],
  ) {
    this.lookAfterThisTurn();
  }

  take(): void {
    this.peak = Math.max(this.peak, ++this.running);
  }

  free(): void {
    this.running--;
    this.lookAfterThisTurn();
  }

  /** Call this too when more work arrives. */
  lookAfterThisTurn(): void {
    afterThisTurn(() => {
      if (!(this.running < this.limit)) return;
      for (const waiting of this.waiting().slice(0, this.limit - this.running)) {
        const at = this.timeline.now();
        this.idle ??= { at, waiting };
        if (!this.readyAt.has(waiting)) this.readyAt.set(waiting, at);
      }
    });
  }
}
