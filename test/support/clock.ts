/** The clock that specs inject. It agrees with neither `Date.now()` nor `performance.now()`. */
export class FakeClock {
  /** Whether `now` was ever called without its clock, which `performance.now` would refuse. */
  wasDetached = false;
  readonly now: () => number;

  /** `rate` is how many of its ms pass in one of the fake timers'. At 0, only `advance` moves it. */
  constructor(
    private time: number = 7300.25,
    rate: number = 1,
  ) {
    const start = performance.now();
    const read = (caller: unknown): number => {
      this.wasDetached ||= caller !== this;
      return this.time + (performance.now() - start) * rate;
    };
    this.now = function (this: unknown) {
      return read(this);
    };
  }

  /** Stands for work that keeps the thread busy. No timer fires. */
  advance(ms: number): void {
    this.time += ms;
  }
}
