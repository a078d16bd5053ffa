import type { Store } from 'katas/11-lost-update/lost-update';
import {
  callingLine,
  expectFailure,
  expectNothingLeft,
  hereAfter,
  introduced,
  isOnTime,
  type Outcome,
  type Played,
  resultOf,
  rule,
  show,
  Timeline,
  type Where,
} from '../support';
import { failureOf, isFailing, performOn, type Work } from './fake-work';

interface StorePlan<T> {
  /** The one key that it holds. By default, 'ada'. */
  key?: string;
  /** What another server does to the value just after each read, for the first `rivals` reads. */
  rival?: (value: T) => T;
  rivals?: number;
  /** The step that rejects, or throws at once, counted from 0 over reads and writes together. */
  failure?: { step: number; reason: unknown; isThrown?: boolean };
  /** How long each step takes, and the first read if that differs. With 0 ms a case is quicker. */
  ms?: number;
  firstReadMs?: number;
  /** How many writes it refuses at first, though neither value nor version has changed. */
  refusals?: number;
  /** How the first writes end. With these, the other steps that end together share a turn. */
  writes?: readonly Work[];
}

interface Write<T> {
  value: T;
  work: Work;
  isAccepted?: boolean;
}

/** Holds one key. By default a read or write takes 10 ms. It has its effect as it ends. */
export class FakeStore<T> implements Store<T> {
  readonly steps: ('read' | 'write')[] = [];
  readonly writes: Write<T>[] = [];
  readonly key: string;
  readonly #timeline = new Timeline('a store whose reads and writes have their effect as they end');
  /** When the last read or write ended. */
  endedAt = 0;
  /** The loop, or the call, that led to the last read. */
  repetition: Where | undefined;
  #version = 0;
  #reads = 0;
  readonly #lines: { read?: Where; write?: Where; change?: Where } = {};
  #changes = 0;

  constructor(
    public value: T,
    private readonly plan: StorePlan<T> = {},
  ) {
    this.key = plan.key ?? 'ada';
  }

  /** The same `change`, with its calls noted for `where`. */
  watch(change: (value: T) => T): (value: T) => T {
    return (value) => {
      this.#changes++;
      this.#lines.change = callingLine();
      return change(value);
    };
  }

  /** The lines that last used the store, or called `change` too seldom. */
  get where(): Where | undefined {
    const { read, write, change } = this.#lines;
    if (change && this.#changes < this.#reads) {
      return introduced('Your code had last called change here:', change);
    }
    const verbs = [read && 'read', write && 'written'].filter(Boolean).join(', and last ');
    return introduced(`Your code had last ${verbs}${read && write ? ',' : ''} here:`, read, write);
  }

  read(key: string): Promise<{ value: T; version: number }> {
    const work = this.#nextStep('read', key);
    this.repetition = hereAfter('loop', 'caller');
    return performOn(this.#timeline, 'read', work, () => {
      this.endedAt = this.#timeline.now();
      const seen = { value: this.value, version: this.#version };
      const { rival = (value: T) => value, rivals = 0 } = this.plan;
      if (!isFailing(work) && this.#reads++ < rivals) {
        this.#timeline.mark('another server', 'writes');
        this.#save(rival(this.value));
      }
      return seen;
    });
  }

  writeIfVersion(key: string, value: T, version: number): Promise<boolean> {
    const write: Write<T> = { value, work: this.#nextStep('write', key) };
    this.writes.push(write);
    const label = this.plan.writes ? `write ${show(value)}` : 'write';
    return performOn(this.#timeline, label, write.work, () => {
      this.endedAt = this.#timeline.now();
      if (isFailing(write.work)) return false;
      write.isAccepted =
        version === this.#version && this.writes.length > (this.plan.refusals ?? 0);
      this.#timeline.mark(write.isAccepted ? 'write accepted' : 'write refused', show(value));
      if (write.isAccepted) this.#save(value);
      return write.isAccepted;
    });
  }

  #save(value: T): void {
    this.value = value;
    // An answer can neither guess the next version, nor count on it being higher.
    this.#version = (this.#version + 37) % 101;
  }

  #nextStep(kind: 'read' | 'write', key: string): Work {
    const { failure, writes, ms = 10, firstReadMs = ms } = this.plan;
    const step = this.steps.push(kind) - 1;
    this.#lines[kind] = callingLine();
    if (key !== this.key) return { ms: 10, fails: new Error(`The store has no key ${show(key)}`) };
    if (step === failure?.step) {
      return failure.isThrown ? { ms: 0, throws: failure.reason } : { ms, fails: failure.reason };
    }
    if (!writes) return { ms: step === 0 ? firstReadMs : ms };
    return (kind === 'write' && writes.at(this.writes.length)) || { ms: 10, microtasks: 0 };
  }
}

/** What the store saw go wrong in an update that lost money or gave up, as far as it can tell. */
export function whyRetryFailed({ steps, writes }: FakeStore<number>): string {
  const seen = steps.join(', ');
  const [first, second] = writes;
  if (seen.includes('write, write')) {
    return `The store saw: ${seen}. A refusal means that the value and its version are stale. Is the read inside the loop?`;
  }
  if (seen.includes('read, read')) {
    return `The store saw: ${seen}. Do the value and the version come from the same read?`;
  }
  if (writes.length === 1 && !first.isAccepted) {
    return 'The write was refused, and no second one came. Do you await the write, and start again if it gives false?';
  }
  if (writes.length > 1 && Object.is(first.value, second.value)) {
    return `After a new read, ${show(first.value)} was written again. Is change called with the new value?`;
  }
  return `The store saw: ${seen || 'nothing'}. Each attempt writes what change made of its own read, with that read's version. Attempts go on until one is accepted, or maxAttempts have been made.`;
}

/** The store saw this many attempts, each a read and then a write. */
export function expectAttempts<T>(
  { steps, where }: FakeStore<T>,
  count: number,
  scene: string,
): void {
  rule(
    steps.join('') === 'readwrite'.repeat(count),
    () =>
      `An attempt reads and writes, once each.\nAttempts needed: ${count}. The store saw: ${steps.join(', ')}.\n${scene}`,
    // With a read and no write, it is where the call ended.
    steps.at(-1) === 'read' ? undefined : where,
  );
}

/** After a step that is no refusal, the call has nothing more to wait for. */
export function expectPromptEnd<T>(store: FakeStore<T>, call: Played<T>): void {
  rule(
    isOnTime(call.at, store.endedAt),
    () =>
      `The store last answered at ${store.endedAt} ms, and the call settled at ${call.at} ms. Only a refused write may be followed by a pause.`,
  );
  expectNothingLeft(call);
}

/** The update that adds `name` to the value tried until a write was not refused, and ended as that did. */
export function expectOwnWrite(
  store: FakeStore<string>,
  name: string,
  call: Outcome<string>,
): void {
  const cause = `That is update ${name}, which adds its name to the value. Do calls share any state?`;
  const own = store.writes.filter(({ value }) => typeof value === 'string' && value.endsWith(name));
  const last = own.find(({ isAccepted }) => isAccepted !== false);
  rule(
    last !== undefined,
    `It stopped early: every write so far was refused. ${cause}`,
    'shared state',
  );
  rule(
    last === own.at(-1),
    `It wrote again after a write that was not refused. ${cause}`,
    'shared state',
  );
  if (isFailing(last.work)) return expectFailure(call, failureOf(last.work), cause);
  rule(
    resultOf(call, cause) === last.value,
    () => `It wrote ${show(last.value)}, and resolved with ${show(call.value)}. ${cause}`,
    'shared state',
  );
  rule(
    typeof store.value === 'string' && store.value.startsWith(last.value),
    () =>
      `It wrote ${show(last.value)}, which is lost: the store holds ${show(store.value)}. ${cause}`,
    'shared state',
  );
}
