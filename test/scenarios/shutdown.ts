import type { Saver, Store } from 'katas/21-shutdown/shutdown';
import {
  here,
  hereAfter,
  lastAwait,
  type Moment,
  observe,
  type Outcome,
  play,
  type Played,
  plural,
  promiseForAnswer,
  Timeline,
  type Where,
} from '../support';
import { arriveAt, nameOf, performOn, toWork, type Work } from './fake-work';

type CreateSaver = (store: Store, graceMs: number) => Saver;

/** A write that takes `Infinity` never ends. */
export interface SavePlan extends Work {
  /** When `save` is called. By default, at 0. */
  at?: number | Moment | 'just after the signal';
  /** By default its name: A, B, C and so on. */
  note?: string;
}

export interface Plan {
  /** A bare number is how long the write takes. */
  saves: (number | SavePlan)[];
  /** When `shutdown` is called. At a tie, the saves come first. */
  signals: (number | Moment)[];
  /** By default, 1000. */
  graceMs?: number;
  /** By default it takes 10 ms. */
  close?: Work;
}

export interface Save {
  name: string;
  note: string;
  work: Work;
  madeAt: number;
  isAfterSignal: boolean;
  call: Outcome<void>;
  write?: { start: number; end: number; isOver: boolean; where?: Where };
}

export interface Signal {
  madeAt: number;
  call: Outcome<void>;
}

export interface Close {
  start: number;
  end: number;
  /** The saves that had been accepted, and whose writes had not ended. */
  unfinished: Save[];
  where?: Where;
  /** The await that it followed. */
  after?: Where;
}

export class FakeStore implements Store {
  readonly saves: Save[] = [];
  readonly closes: Close[] = [];
  /** A write that no save accounts for. */
  extra?: { note: string; where?: Where };

  constructor(
    private readonly timeline: Timeline,
    readonly closing: Work,
  ) {}

  write(note: string): Promise<void> {
    const save = this.saves.find((each) => each.note === note && !each.write);
    if (!save) {
      this.extra ??= { note, where: here() };
      return Promise.resolve();
    }
    const [start, label] = [this.timeline.now(), `write ${save.name}`];
    const write = { start, end: start + save.work.ms, isOver: false, where: hereAfter('check') };
    save.write = write;
    if (save.work.ms === Infinity) return promiseForAnswer(() => this.timeline.begin(label));
    return performOn(this.timeline, label, save.work, () => void (write.isOver = true));
  }

  close(): Promise<void> {
    const start = this.timeline.now();
    const unfinished = this.saves.filter((save) => !save.isAfterSignal && !save.write?.isOver);
    const end = start + this.closing.ms;
    this.closes.push({ start, end, unfinished, where: hereAfter('caller'), after: lastAwait() });
    return performOn(this.timeline, 'close', this.closing, () => {});
  }
}

export interface Run {
  store: FakeStore;
  signals: Signal[];
  graceMs: number;
  /** It ends when every call of `shutdown` has. */
  played: Played<unknown>;
}

/** Makes the saves and sends the signals, and records what the store saw. */
export async function runDeploy(createSaver: CreateSaver, plan: Plan): Promise<Run> {
  const { graceMs = 1000, close = { ms: 10 } } = plan;
  const timeline = new Timeline(`${plural(plan.saves.length, 'save')}, ${graceMs} ms of grace`);
  const store = new FakeStore(timeline, close);
  const saver = createSaver(store, graceMs);
  const signals: Signal[] = [];
  const afterSignal: (() => void)[] = [];

  const save = (work: SavePlan, name: string): void => {
    const { note = name } = work;
    const record = { name, note, work, madeAt: timeline.now() } as Save;
    record.isAfterSignal = signals.length > 0;
    store.saves.push(record);
    record.call = observe(() => saver.save(note), `save ${name}`);
  };

  const signal = (onSettled: (value: unknown) => void): void => {
    const label = `shutdown ${signals.length + 1}`;
    const madeAt = timeline.mark(label, 'called').start;
    const call = observe(() => {
      const done = saver.shutdown();
      Promise.resolve(done).then(onSettled, onSettled);
      return done;
    }, label);
    signals.push({ madeAt, call });
    for (const follow of afterSignal.splice(0)) follow();
  };

  const deploy = (): Promise<unknown> => {
    for (const [index, given] of plan.saves.entries()) {
      const work: SavePlan = toWork(given);
      const { at = 0 } = work;
      if (at === 'just after the signal') afterSignal.push(() => save(work, nameOf(index)));
      else arriveAt(at, () => save(work, nameOf(index)));
    }
    return Promise.all(
      plan.signals.map((at) => new Promise((resolve) => arriveAt(at, () => signal(resolve)))),
    );
  };
  const played = await play(deploy, {
    label: '',
    ifStuck:
      'Does every call of shutdown end: with no writes, after a failed one, and with one that hangs?',
  });
  return { store, signals, graceMs, played };
}
