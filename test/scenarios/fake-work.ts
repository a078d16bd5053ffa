// The fake tasks that scenarios hand to an answer: their names, their plans and their arrival.
import {
  afterMicrotasks,
  afterThisTurn,
  atMoment,
  callingLine,
  endOfNextRun,
  introduced,
  type Moment,
  play,
  type Played,
  promiseForAnswer,
  type Row,
  tell,
  type Thing,
  type Timeline,
  type Where,
} from '../support';

/** How a fake task ends. A key counts if it is present, since `undefined` can be thrown too. */
export interface Ending {
  gives?: unknown;
  /** It rejects with this. */
  fails?: unknown;
  /** It throws this at once, before it returns a promise. */
  throws?: unknown;
}

export interface Work extends Ending {
  /** With 0 ms it needs no timer. */
  ms: number;
  /** With this, it ends so many microtasks into a turn that it shares with all others due then. */
  microtasks?: number;
}

export interface QueuedWork extends Work {
  /** When it is handed to the queue: at a time or moment, or relative to a task. By default, at 0. */
  at?: number | Moment | `inside ${string}` | { microtasksAfterA: number };
  /** All work with this is handed over as one function, which must be called in arrival order. */
  isSameFunction?: boolean;
  /** All work with this returns one promise, which takes the `ms` of the first to start: not 0. */
  isSamePromise?: boolean;
}

/** A, B, C and so on, then numbers. */
export function nameOf(index: number): string {
  return index < 26 ? String.fromCharCode(65 + index) : `${index + 1}`;
}

/** A bare number is a duration. */
export function toWork<W extends Work>(plan: number | W): W | Work {
  return typeof plan === 'number' ? { ms: plan } : plan;
}

/** The work for one of a schedule's things. Each failure is an error of its own. */
export function workFor({ ms, microtasks, isFailing }: Thing, index: number): Work {
  return isFailing
    ? { ms, microtasks, fails: new Error(`${nameOf(index)} failed`) }
    : { ms, microtasks };
}

export function isFailing(ending: Ending): boolean {
  return 'fails' in ending || 'throws' in ending;
}

export function failureOf(ending: Ending): unknown {
  return 'fails' in ending ? ending.fails : ending.throws;
}

export function valueOf(ending: Ending, byDefault: unknown): unknown {
  return 'gives' in ending ? ending.gives : byDefault;
}

/** Does the work. `finish` runs however it ends, and returns the value for a success. */
export function perform<T>(work: Work, finish: () => T): Promise<T> {
  if ('throws' in work) {
    finish();
    throw work.throws;
  }
  return promiseForAnswer((resolve, reject) => {
    const settle = (): void => {
      const value = finish();
      if ('fails' in work) reject(work.fails);
      else resolve(value);
    };
    const { ms, microtasks } = work;
    if (microtasks !== undefined) atMoment({ ms, microtasks }, settle);
    else if (ms === 0) settle();
    else setTimeout(settle, ms);
  });
}

/** Does the work, and draws it as a bar or, if it takes no time, as a mark with a note. */
export function performOn<T>(
  timeline: Timeline,
  label: string,
  work: Work,
  finish: () => T,
  { done = 'done', threw = 'failed' }: { done?: string; threw?: string } = {},
): Promise<T> {
  if (work.ms === 0 && work.microtasks === undefined) {
    if ('throws' in work) timeline.mark(label, threw);
    else timeline.mark(label, 'fails' in work ? 'failed' : done);
    return perform(work, finish);
  }
  const row = timeline.begin(label);
  return perform(work, () => {
    timeline.end(row, isFailing(work));
    if (work.microtasks !== undefined) row.note = `in microtask ${work.microtasks}`;
    return finish();
  });
}

/** Calls back at a time in ms or at a moment, counted from now. At 0 it does so at once. */
export function arriveAt(at: number | Moment, callback: () => void): void {
  if (typeof at === 'object') atMoment(at, callback);
  else if (at === 0) callback();
  else setTimeout(callback, at);
}

/** Words for the arrivals that are too fine for the timeline to show. */
export function describeArrivals(works: readonly QueuedWork[], handsOver: string): string {
  const phrases = [...new Set(works.map(({ at }) => at))].map((at = 0) => {
    if (typeof at === 'number') return '';
    const group = works.flatMap((work, index) => (work.at === at ? nameOf(index) : []));
    const names = group.join(', ');
    if (typeof at === 'string') {
      return `; ${at.replace('inside ', '')} itself ${handsOver} ${names}`;
    }
    const come = `; ${names} ${group.length === 1 ? 'comes' : 'come'}`;
    return 'ms' in at
      ? `${come} at ${at.ms} ms, in microtask ${at.microtasks}`
      : `${come} in microtask ${at.microtasksAfterA} after A ends`;
  });
  const alike = (['isSameFunction', 'isSamePromise'] as const).map((flag) => {
    const names = works.flatMap((work, index) => (work[flag] ? nameOf(index) : [])).join(', ');
    return (
      names && `; ${names} ${flag === 'isSameFunction' ? 'are one function' : 'return one promise'}`
    );
  });
  return [...phrases, ...alike].join('');
}

/** Words for an ending that is too fine for the timeline to show. */
function describeEnding(work: Work): string {
  if ('throws' in work) return 'by throwing at once';
  if (work.microtasks === undefined) return '';
  return `in microtask ${work.microtasks}${work.ms === 0 ? ' after its start' : ''}`;
}

interface SharedPromise {
  promise: Promise<unknown>;
  /** Until it settles, the work that is to end with it. */
  endings?: (() => unknown)[];
}

/** Calls `arrive` for each piece of work when its `at` says. */
export class Arrivals<W extends QueuedWork> {
  /** What the answer ran when work last ended. That is where a slot or key is passed on. */
  lastEnding: Where | undefined;
  readonly #triggers: (() => void)[] = [];
  readonly #calls: Promise<unknown>[];
  /** The names of those that have come, and whose callers have heard nothing yet. */
  readonly #unanswered = new Set<string>();
  /** In the order that they ended. */
  readonly #ended: { name: string; work: W; calling?: Where }[] = [];
  /** What the one function stands for, in order of arrival. */
  readonly #starts = new Map<string, () => Promise<unknown>>();
  #shared: SharedPromise | undefined;

  /** `noun` is the kata's word for a piece of work. */
  constructor(
    private readonly timeline: Timeline,
    private readonly works: readonly W[],
    arrive: (work: W, name: string) => Promise<unknown>,
    private readonly noun: string = 'task',
  ) {
    this.#calls = works.map((work, index) => {
      const name = nameOf(index);
      const forget = (): boolean => this.#unanswered.delete(name);
      return new Promise((resolve) => {
        this.#triggers.push(() => {
          this.#unanswered.add(name);
          resolve(arrive(work, name));
        });
      }).then(forget, forget);
    });
  }

  /** Plays until every call has settled, and that turn is over. */
  async play(ifStuck: string): Promise<Played<unknown>> {
    const begin = (): Promise<unknown> => {
      for (const [index, { at = 0 }] of this.works.entries()) {
        if (at === 0) this.#triggers[index]();
        else if (typeof at === 'number') setTimeout(this.#triggers[index], at);
        else if (typeof at === 'object' && 'ms' in at) atMoment(at, this.#triggers[index]);
      }
      return Promise.all(this.#calls);
    };
    const played = await play(begin, {
      label: '',
      ifStuck: () => ({ message: this.#describeStuck(ifStuck), where: this.#whereStuck() }),
    });
    await new Promise<void>(afterThisTurn);
    return played;
  }

  /** Marks that work has come. Unless it starts, that mark is all that the timeline shows of it. */
  mark(label: string): Row {
    return Object.assign(this.timeline.mark(label, 'comes'), { note: 'never started; came' });
  }

  /** The function to hand to the queue for this work. */
  functionFor(name: string, work: W, start: () => Promise<unknown>): () => Promise<unknown> {
    if (!work.isSameFunction) return start;
    this.#starts.set(name, start);
    return this.#sameFunction;
  }

  readonly #sameFunction = (): Promise<unknown> => {
    const next = [...this.#starts].find(([name]) => this.#unanswered.has(name));
    if (!next) throw new Error('the function was called more often than it was handed over');
    this.#starts.delete(next[0]);
    return next[1]();
  };

  /** Does work that the queue has started. The mark of its arrival becomes its bar. */
  perform(name: string, work: W, row: Row, onEnd: () => void): Promise<unknown> {
    Object.assign(row, { readyAt: row.start, start: this.timeline.now(), isMark: false, note: '' });
    tell(() => `${row.label} starts`);
    const calling = callingLine();
    this.#arriveInside(name);
    const finish = (): unknown => {
      this.timeline.end(row, isFailing(work));
      row.note = describeEnding(work);
      this.#ended.push({ name, work, calling });
      this.lastEnding = endOfNextRun(
        `When ${this.noun} ${name} had ended, your code ran up to here:`,
      );
      onEnd();
      if (name === 'A') this.#arriveAfterA();
      return valueOf(work, name);
    };
    return work.isSamePromise ? this.#performShared(work, finish) : perform(work, finish);
  }

  #performShared(work: W, finish: () => unknown): Promise<unknown> {
    const shared: SharedPromise = (this.#shared ??= {
      endings: [],
      promise: perform(work, () => {
        const { endings = [] } = shared;
        shared.endings = undefined;
        return endings.map((end) => end())[0];
      }),
    });
    if (shared.endings) shared.endings.push(finish);
    else finish();
    return shared.promise;
  }

  #arriveInside(name: string): void {
    const here = `inside ${name}`;
    this.works.forEach(({ at }, index) => at === here && this.#triggers[index]());
  }

  #arriveAfterA(): void {
    for (const [index, { at }] of this.works.entries()) {
      if (typeof at === 'object' && 'microtasksAfterA' in at) {
        afterMicrotasks(at.microtasksAfterA, this.#triggers[index]);
      }
    }
  }

  #whereStuck(): Where | undefined {
    const last = this.#ended.at(-1);
    const lead = `Your code had dealt with ${this.noun} ${last?.name} here:`;
    return last && introduced(lead, last.calling, this.lastEnding);
  }

  #describeStuck(ifNeverStarted: string): string {
    const { noun } = this;
    const unheard = this.#ended.find(({ name }) => this.#unanswered.has(name));
    const [first] = this.#unanswered;
    if (first === undefined) {
      return `A call settled, though its ${noun} was never called or never ended.`;
    }
    const opening = `The call for ${noun} ${unheard?.name ?? first} never settles`;
    const last = unheard ?? this.#ended.at(-1);
    if (!last) return `${opening}: no ${noun} was ever started.`;

    const threw = 'throws' in last.work;
    const rejected = isFailing(last.work) ? 'rejected' : 'resolved';
    const ending = threw ? 'threw before it returned a promise' : rejected;
    const seen = unheard
      ? `${opening}, though ${noun} ${last.name} ${ending}.`
      : `${opening}: it was never started. The last to end was ${noun} ${last.name}, which ${ending}.`;
    if (threw) {
      return `${seen} A handler in ${noun}().then(...) or ${noun}().finally(...) never sees such a throw. Is the ${noun} called inside a try, or an async function?`;
    }
    return `${seen} ${unheard ? "Is that outcome passed on to its own caller's promise?" : ifNeverStarted}`;
  }
}
