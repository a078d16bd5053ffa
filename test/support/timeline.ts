import { viewLimits } from '../../tools/harness/limits';
import type { Picture } from '../../tools/harness/referee/results';
import {
  drawTimeline,
  type Row,
  type TimelineData,
} from '../../tools/harness/views/timeline-drawing';
import { attempt, promiseForAnswer } from './attempt';

/** Sets the picture that a failure of the running spec will show. */
export function showOnFailure(depict: () => Picture): void {
  attempt().evidence = { depict };
}

export function currentTimeline(): Timeline | undefined {
  const { evidence } = attempt();
  return evidence instanceof Timeline ? evidence : undefined;
}

/** Records what happens when. If the spec fails, its newest timeline is drawn. */
export class Timeline {
  readonly rows: Row[] = [];
  readonly #origin: number;

  /** By default it reads the fake clock. On real timers, pass one that counts steps or items. */
  constructor(
    public title: string = '',
    private readonly clock: () => number = () => performance.now(),
    readonly unit: string = 'ms',
  ) {
    this.#origin = clock();
    attempt().evidence = this;
    attempt().cases++;
    attempt().tracing?.beginCase(attempt().cases, this);
  }

  now(): number {
    return this.clock() - this.#origin;
  }

  begin(label: string): Row {
    const row = { label, start: this.now() };
    this.rows.push(row);
    attempt().onEvent?.(`${label} starts`, row);
    return row;
  }

  end(row: Row, hasFailed: boolean = false): void {
    Object.assign(row, { end: this.now(), hasFailed });
    attempt().onEvent?.(`${row.label} ${hasFailed ? 'fails' : 'ends'}`);
  }

  mark(label: string, note?: string): Row {
    const row = { label, start: this.now(), end: this.now(), isMark: true, note };
    this.rows.push(row);
    attempt().onEvent?.(note ? `${label}: ${note}` : label, row);
    return row;
  }

  /** A bar of `ms` on the fake clock. It settles as `finish` does, which runs when it ends. */
  work<T>(label: string, ms: number, finish: () => T): Promise<T> {
    const row = this.begin(label);
    return promiseForAnswer((resolve, reject) => {
      setTimeout(() => {
        row.end = this.now();
        try {
          resolve(finish());
          this.end(row);
        } catch (reason) {
          reject(reason);
          this.end(row, true);
        }
      }, ms);
    });
  }

  /** The rows with this label, in the order that they began. */
  all(label: string): Row[] {
    return this.rows.filter((row) => row.label === label);
  }

  depict(): TimelineData {
    return {
      title: this.title,
      rows: this.rows.slice(0, viewLimits.timelineRows),
      unit: this.unit,
    };
  }

  draw(): string {
    return drawTimeline(this.depict());
  }
}
