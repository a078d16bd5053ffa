import type { Where } from '../../tools/harness/trace/tracing';
import { here } from './pointing';
import { afterThisTurn } from './time';
import type { Timeline } from './timeline';

/** Counts the work that is running under a limit, and notices a slot that is left idle. */
export class Slots {
  running = 0;
  /** The most that ran at once. */
  peak = 0;
  /** The line that started one more than the limit allows. */
  overflow?: Where;
  /** The first turn that ended with a slot free, and what was waiting then. */
  idle?: { at: number; waiting: string; where?: Where };
  /** For work that was kept waiting, when it could have started. */
  readonly readyAt = new Map<string, number>();
  #willLook = false;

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
    if (this.running > this.limit) this.overflow ??= here();
  }

  free(): void {
    this.running--;
    this.lookAfterThisTurn();
  }

  /** Call this too when more work arrives. */
  lookAfterThisTurn(): void {
    if (this.#willLook) return;
    this.#willLook = true;
    afterThisTurn(() => {
      this.#willLook = false;
      if (!(this.running < this.limit)) return;
      for (const waiting of this.waiting().slice(0, this.limit - this.running)) {
        const at = this.timeline.now();
        this.idle ??= { at, waiting, where: here() };
        if (!this.readyAt.has(waiting)) this.readyAt.set(waiting, at);
      }
    });
  }
}
