import type { Query } from 'katas/08-latest-wins/latest-wins';
import {
  callingLine,
  expectNothingLeft,
  here,
  hereAfter,
  introduced,
  isLate,
  isSameList,
  type Outcome,
  resultOf,
  rule,
  show,
  type Where,
} from '../support';
import type { Request, Run } from './latest-wins';

/** The contract's clauses, in the order that they are reported. */
const clauses = [
  'search',
  'stale',
  'outcome',
  'loading',
  'text',
  'tags',
  'input',
  'promise',
] as const;
type Clause = (typeof clauses)[number];

/** The caller's own query object, its own array, and what the caller last put in them. */
export interface Form {
  query: Query;
  tags: string[];
  contents: Query;
}

/** A query that `search` or the view was given. */
interface Kept {
  request: Request;
  query: Query | undefined;
  by: string;
  /** That call, and the line that had set its argument. */
  where?: Where;
}

export function expectKept({ judge }: Run, ...chosen: Clause[]): void {
  const { breaches, crashed } = judge;
  const breach = chosen.map((clause) => breaches.get(clause)).find(Boolean);
  // Such an error is the likelier cause, so it is shown first.
  if (breach && crashed) resultOf(crashed, breach.message);
  rule(breach === undefined, breach?.message ?? '', breach?.where);
}

export function expectContractKept(run: Run): void {
  expectKept(run, ...clauses);
  expectNothingLeft(run.played);
}

/** Watches one search box, and notes each breach of the contract. */
export class Judge {
  /** The first breach of each clause. */
  readonly breaches = new Map<Clause, { message: string; where?: Where }>();
  /** The queries that the search and the view were given. They are read again at the end. */
  readonly #kept: Kept[] = [];
  readonly #forms = new Set<Form>();

  constructor(
    /** The requests that have been asked so far. The last is the latest. */
    private readonly asked: readonly Request[],
    private readonly doesCallerEdit: boolean,
  ) {}

  /** A call to `ask` that failed with an error of the answer's own making. */
  get crashed(): Outcome<void> | undefined {
    return this.asked.find(
      ({ call, value }) => call?.status === 'rejected' && !Object.is(call.reason, value),
    )?.call;
  }

  /** The checks that can be made only when all is over. */
  lookBack(): void {
    for (const kept of this.#kept) this.#checkQuery(kept);
    for (const form of this.#forms) this.checkForm(form);
    for (const { name, call, endedAt = 0, staleAt = Infinity } of this.asked) {
      if (call?.status === 'rejected') {
        this.#breach(
          'promise',
          `For ${name}, ask failed with ${show(call.reason)}\nIt should always resolve: a failure goes to the view, or nowhere if it is stale.`,
          call,
        );
      } else if (isLate(call?.at, endedAt)) {
        this.#breach(
          'promise',
          `${name} ended at ${endedAt} ms, but its promise from ask was still pending. It must resolve by then, stale or not.`,
          call,
        );
      } else if ((call?.at ?? 0) < Math.min(endedAt, staleAt)) {
        this.#breach(
          'promise',
          `For ${name}, ask resolved at ${call?.at} ms, while its search was under way and still wanted. Is the search awaited, or its promise returned?`,
          call,
        );
      }
    }
  }

  checkReturned(promise: Promise<void> | undefined): void {
    if (typeof promise?.then !== 'function') {
      this.#breach('promise', 'ask did not return a promise. Is "async" or "return" missing?');
    }
  }

  noteNeedlessSearch(query: Query): void {
    this.#breach(
      'search',
      `search was called with ${show(query)} when no request needed it. Each request searches once, and one with empty text not at all.`,
    );
  }

  noteUnknownOutcome(method: 'showError' | 'showResults', value: unknown): void {
    this.#breach(
      'outcome',
      `${method} was given ${show(value)}, which is not what a search ${method === 'showError' ? 'failed' : 'resolved'} with. Show the search's own outcome, unchanged, once it has come, and nothing else.`,
      callingLine(),
    );
  }

  checkShown(request: Request, what: string, query: Query | undefined): void {
    const latest = this.asked[this.asked.length - 1];
    if (request !== latest) {
      const [cause, where] = staleCause(request, this.asked, query);
      this.#breach(
        'stale',
        `The view was shown the ${what}, though ${latest.name} had been asked by then. ${cause}`,
        where ?? request.lines.shown,
      );
    }
    if (request.timesShown > 1) this.#breach('outcome', `The view was shown the ${what} twice.`);
  }

  /** What must hold whenever a turn of the event loop ends. */
  checkEndOfTurn(now: number, isLoading: boolean, setAt: Where | undefined): void {
    const latest = this.asked.at(-1);
    if (latest && isLoading) latest.wasLoading = true;
    const waiting = this.asked.find(({ isSearched, hasEnded }) => !isSearched && !hasEnded);
    if (waiting) {
      this.#breach(
        'search',
        `${waiting.name} was asked, but search was not called for it in that turn. Only the exact text '' skips it. Any other request searches at once, even if another is under way or had the same query.`,
      );
    }
    if (latest?.hasEnded && latest.timesShown === 0) {
      this.#breach(
        'outcome',
        `${latest.name} was the latest request when it ended at ${now} ms, but ${latest.hasFailed ? 'showError' : 'showResults'} was not given its outcome in that turn. Is it taken for stale, or is the call missing or delayed on this path?`,
      );
    }
    if (latest && !latest.hasEnded && !isLoading) {
      this.#breach(
        'loading',
        `Loading was off at ${now} ms, while ${latest.name} was under way. ${loadingOffCause(this.asked, now)}`,
        introduced('Loading was last set here:', setAt),
      );
    }
    if ((!latest || latest.hasEnded) && isLoading) {
      this.#breach(
        'loading',
        `Loading was on at ${now} ms, though the latest request was not under way. Switch it off however that request ends, without waiting for stale ones.`,
        introduced('Loading was last set here:', setAt),
      );
    }
  }

  keep(request: Request, query: Query, by: string): void {
    const kept = { request, query, by, where: hereAfter('argument 1') };
    this.#checkQuery(kept);
    this.#kept.push(kept);
  }

  #checkQuery({ request: { name, asked, lines }, query, by, where }: Kept): void {
    const clause =
      query?.text !== asked.text ? 'text' : !isSameList(query.tags, asked.tags) && 'tags';
    if (!clause) return;
    const isCallers = [...this.#forms].some((form) =>
      clause === 'text' ? query?.text === form.query.text : isSameList(query?.tags, form.tags),
    );
    const cause = !(this.doesCallerEdit && isCallers)
      ? 'Give it the whole query, unchanged, in a copy that no other request uses.'
      : clause === 'text'
        ? 'The caller edited its object after ask returned. Copy it before any await, and use only the copy.'
        : 'The caller edited its tags after ask returned. { ...query } is a shallow copy: it shares the array.';
    this.#breach(
      clause,
      `The query given to ${by} is not the one that ${name} asked.\nAsked: ${show(asked)}\nReads: ${show(query)}\n\n${cause}`,
      (clause === 'tags' &&
        isCallers &&
        introduced("Your code took the caller's tags here:", lines.tags)) ||
        where,
    );
  }

  /** Checks it now, and again when all is over. */
  checkForm(form: Form, touchedAt?: Where): void {
    this.#forms.add(form);
    const { query, tags, contents } = form;
    const isIntact =
      query.text === contents.text &&
      query.tags === tags &&
      isSameList(tags, contents.tags) &&
      Object.keys(query).length === 2;
    if (!isIntact || Object.isFrozen(query) || Object.isFrozen(tags)) {
      this.#breach(
        'input',
        "The caller's query was changed or frozen. It is theirs: work on a copy.",
        introduced('Your code last touched its tags here:', touchedAt),
      );
    }
  }

  #breach(clause: Clause, message: string, where: Where | undefined = here()): void {
    if (!this.breaches.has(clause)) this.breaches.set(clause, { message, where });
  }
}

/** Whether the latest request came in the very turn that this one's search ended. */
const isNearMiss = (earlier: Request, latest: Request): boolean =>
  typeof latest.plan.at === 'object' && earlier.endedAt === latest.askedAt;

function loadingOffCause(asked: readonly Request[], now: number): string {
  const latest = asked[asked.length - 1];
  const stale = asked.find(({ isSearched, endedAt }) => isSearched && endedAt === now);
  if (!stale) {
    return latest.wasLoading
      ? 'It had been on, and was switched off too soon.'
      : 'Does each request switch it on, and leave it on until its search ends?';
  }
  return isNearMiss(stale, latest)
    ? `${stale.name} ended in the same turn. Is there an await or a .then() between its check and switching loading off?`
    : `${stale.name}, which is stale, ended just then. Can it switch loading off, perhaps in a finally block?`;
}

/** Called while the view is being shown the stale outcome. */
function staleCause(
  stale: Request,
  asked: readonly Request[],
  query: Query | undefined,
): [string, Where?] {
  const latest = asked[asked.length - 1];
  if (query?.text === latest.asked.text && query.text !== stale.asked.text) {
    return [
      `It came with ${latest.name}'s query. Do the two requests share a variable or an object?`,
      hereAfter('argument 2', 'argument 1'),
    ];
  }
  if (isNearMiss(stale, latest)) {
    return ['Is there an await or a .then() between your check and the call to the view?'];
  }
  if (asked.length > 2) {
    return [
      'A request stays stale for good, however many follow it and however they end.',
      hereAfter('change', 'guarded value'),
    ];
  }
  if (latest.asked.text === '') {
    const lead = `${latest.name} was shown here, and then ${stale.name}:`;
    return [
      'Does an empty query make earlier requests stale too?',
      latest.lines.shown && introduced(lead, latest.lines.shown, stale.lines.shown),
    ];
  }
  if (stale.asked.text === latest.asked.text) {
    return [
      'What tells the two apart? Their texts are equal, so each needs a mark that no other request ever gets.',
      hereAfter('change', 'guarded value'),
    ];
  }
  const cause = stale.hasFailed
    ? 'A failure can be stale too. Does your catch check that its request is still the latest?'
    : 'Does each request note who it is before the await, and check after it that none has been asked since?';
  return [cause, hereAfter('guarded value')];
}
