// Finds the lines at which an answer read the clock for a span, to show when its time is wrong.
import type { Clock } from 'katas/05-speedup/speedup';
import { here, introduced, lastWriteTo, type Where } from '../support';

/** The run, or one task. */
export class Span {
  readonly #call = here();
  readonly #readingBefore: Where | undefined;
  #end = Infinity;
  #close = Infinity;
  #failure: Where | undefined;

  constructor(
    private readonly label: string,
    private readonly readings: readonly (Where | undefined)[],
  ) {
    this.#readingBefore = readings.at(-1);
  }

  end(): void {
    this.#end = this.readings.length;
  }

  /** Its wrapper has settled, so a later reading is for something else. */
  close(failure: Where | undefined): void {
    this.#failure = failure;
    this.#close = this.readings.length;
  }

  whereCalled(remark: string = ''): Where | undefined {
    return introduced(`Your code called ${this.label} here${remark}:`, this.#call);
  }

  /** `field` is the one that holds its time. */
  whereTimed(field: string): Where | undefined {
    const [before, after] = [this.#readingBefore, this.readings.slice(this.#end, this.#close)[0]];
    if (!before) return this.whereCalled(', before any reading of the injected clock');
    if (!after) {
      const stored = lastWriteTo(field);
      const remark = stored ? `, and set ${field},` : '';
      const lead = `Your code called ${this.label}${remark} here, with no reading of the clock as it ended:`;
      return this.#failure ?? introduced(lead, this.#call, stored);
    }
    return introduced(`The readings just before and after ${this.label} were here:`, before, after);
  }
}

export class Readings {
  /** The clock to give to the answer. */
  readonly clock: Clock;
  /** Set once `now` is called without its clock, which `performance.now` would refuse. */
  detached?: { where?: Where };
  readonly #all: (Where | undefined)[] = [];

  constructor(source: Clock) {
    const read = (caller: unknown): number => {
      if (caller !== this.clock) this.detached ??= { where: here() };
      this.#all.push(here());
      return source.now();
    };
    this.clock = Object.freeze({
      now() {
        return read(this);
      },
    });
  }

  begin(label: string): Span {
    return new Span(label, this.#all);
  }
}
