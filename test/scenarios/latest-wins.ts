import type { Ask, Query, Search, View } from 'katas/08-latest-wins/latest-wins';
import {
  afterThisTurn,
  atMoment,
  callingLine,
  here,
  isProbed,
  isSameList,
  type Moment,
  observe,
  type Outcome,
  play,
  type Played,
  promiseForAnswer,
  rule,
  show,
  sleep,
  type Timeline,
  type Where,
} from '../support';
import { type Ending, failureOf, isFailing, nameOf, performOn } from './fake-work';
import { type Form, Judge } from './latest-wins-rules';
import { PlanTimeline } from './plan-timeline';

type CreateSearchBox = (search: Search, view: View) => Ask;

/** One call to `ask`, and what its search does. */
export interface Plan extends Ending {
  text: string;
  tags?: string[];
  /** When it is asked: at a time, or some microtasks into the turn in which searches end. */
  at?: number | Moment;
  /** How long its search takes. With 0 ms it needs no timer. */
  ms?: number;
  /** With this, its search ends so many microtasks into a turn that it shares with all else due then. */
  microtasks?: number;
  /** It is asked by the search of the request before it, before that search returns. */
  isNested?: boolean;
  gives?: string[];
}

/** What the caller does to its one query object, each time that `ask` has returned. */
export type Edit = 'text' | 'tags' | 'both' | 'clear';

export interface Request {
  /** A, B, C and so on, in the order asked. */
  name: string;
  plan: Plan;
  asked: Query;
  hasFailed: boolean;
  /** Its results, or its failure. */
  value: unknown;
  isSearched: boolean;
  hasEnded: boolean;
  askedAt?: number;
  endedAt?: number;
  staleAt?: number;
  timesShown: number;
  call?: Outcome<void>;
  /** Whether a turn has ended with loading on for it. */
  wasLoading?: boolean;
  /** The lines that showed its outcome, and last touched the caller's tags. */
  lines: Partial<Record<'shown' | 'tags', Where>>;
}

export interface Run {
  played: Played<void>;
  /** What the view was shown, such as "results of A" or "error of B". */
  shown: string[];
  /** The line that last called `search`. */
  lastSearch?: Where;
  judge: Judge;
}

/** Asks one search box as planned, and records how it kept the contract. */
export async function runAsks(
  createSearchBox: CreateSearchBox,
  plans: readonly Plan[],
  edit?: Edit,
): Promise<Run> {
  const user = new User(plans, edit);
  const played = await play(() => user.use(createSearchBox), { label: '' });
  if (played.status === 'rejected') throw played.reason;
  user.judge.lookBack();
  return { played, shown: user.shown, lastSearch: user.lastSearch, judge: user.judge };
}

function requestFor(plan: Plan, index: number): Request {
  const name = nameOf(index);
  const isEmpty = plan.text === '';
  const hasFailed = !isEmpty && isFailing(plan);
  const value = hasFailed ? failureOf(plan) : isEmpty ? [] : (plan.gives ?? [`found by ${name}`]);
  const asked = { text: plan.text, tags: plan.tags ?? ['wiki', 'docs'] };
  return {
    name,
    plan,
    asked,
    hasFailed,
    value,
    isSearched: false,
    hasEnded: isEmpty,
    timesShown: 0,
    lines: {},
  };
}

/** A query's keys may come in either order. */
function newForm(isTextFirst: boolean = true): Form {
  const tags: string[] = [];
  const query = isTextFirst ? { text: '', tags } : { tags, text: '' };
  return { query, tags, contents: { text: '', tags: [] } };
}

/** Edits in place, as a form does. An object that the answer froze is left as it is. */
function write(form: Form, contents: Query): void {
  Reflect.set(form.query, 'text', contents.text);
  if (!Object.isFrozen(form.tags)) form.tags.splice(0, Infinity, ...contents.tags);
  form.contents = contents;
}

/** Notes the line that reads or replaces the caller's tags, until the function returned is called. */
function watchTags({ query }: Form, { lines }: Request): () => void {
  let { tags } = query;
  const note = (value: string[]): string[] => {
    lines.tags = here();
    return (tags = value);
  };
  Reflect.defineProperty(query, 'tags', { get: () => note(tags), set: note });
  return () => Reflect.defineProperty(query, 'tags', { value: tags, writable: true });
}

function describeAsk({ name, plan: { text, at, isNested } }: Request): string {
  if (isNested) return `that search asks for ${show(text)}, as ${name}`;
  const when = typeof at === 'object' ? ` in microtask ${at.microtasks} at ${at.ms} ms` : '';
  return `${name} asks for ${show(text)}${when}`;
}

const timeOf = ({ at = 0 }: Plan): number => (typeof at === 'object' ? at.ms : at);

/** Plays the caller, the search and the view, and tells the judge what happens. */
class User {
  readonly shown: string[] = [];
  lastSearch: Where | undefined;
  readonly judge: Judge;
  readonly #timeline: Timeline;
  readonly #requests: Request[];
  /** The requests that have been asked so far. The last is the latest. */
  readonly #asked: Request[] = [];
  readonly #form = newForm();
  #isLoading = false;
  #isInspectionDue = false;
  #loadingSetAt: Where | undefined;
  #askNested: ((request: Request) => void) | undefined;

  constructor(
    plans: readonly Plan[],
    private readonly edit?: Edit,
  ) {
    this.judge = new Judge(this.#asked, edit !== undefined);
    this.#requests = plans.map(requestFor);
    this.#timeline = new PlanTimeline(() => this.#requests.map(describeAsk).join('; '));
  }

  /** Resolves when every search should be over, whatever becomes of the promises from `ask`. */
  use(createSearchBox: CreateSearchBox): Promise<void> {
    const ask = createSearchBox((query) => this.#search(query), {
      setLoading: (isLoading) => {
        this.#isLoading = isLoading;
        this.#loadingSetAt = callingLine();
        this.#inspectSoon();
      },
      showResults: (query, results) => this.#show(query, results, false),
      showError: (query, error) => this.#show(query, error, true),
    });
    rule(
      typeof ask === 'function',
      'createSearchBox should return a function, ask. It is not async.',
    );

    this.#askNested = (request) => this.#ask(ask, request);
    for (const [at, requests] of this.#byTime()) {
      const askAll = (): void => requests.forEach((request) => this.#ask(ask, request));
      if (typeof at === 'object') atMoment(at, askAll);
      else if (at === 0) askAll();
      else setTimeout(askAll, at);
    }
    return sleep(Math.max(...this.#requests.map(({ plan }) => timeOf(plan) + (plan.ms ?? 0))) + 2);
  }

  /** Requests with the same time are asked one straight after the other. */
  #byTime(): Map<number | Moment, Request[]> {
    const byTime = new Map<number | Moment, Request[]>();
    for (const request of this.#requests.filter(({ plan }) => !plan.isNested)) {
      const { at = 0 } = request.plan;
      byTime.set(at, [...(byTime.get(at) ?? []), request]);
    }
    return byTime;
  }

  #ask(ask: Ask, request: Request): void {
    const form = this.edit ? this.#form : newForm(this.#asked.length % 2 === 0);
    write(form, request.asked);
    request.askedAt = this.#timeline.now();
    const previous = this.#asked.at(-1);
    if (previous) previous.staleAt = request.askedAt;
    this.#asked.push(request);
    if (request.hasEnded) {
      request.endedAt = this.#timeline.mark(`request ${request.name}`, 'empty').start;
    }

    const stopWatching = isProbed() ? watchTags(form, request) : undefined;
    request.call = observe(() => {
      const promise = ask(form.query);
      this.judge.checkReturned(promise);
      return promise;
    });
    stopWatching?.();
    this.judge.checkForm(form, request.lines.tags);
    if (this.edit) {
      write(form, {
        text:
          this.edit === 'tags' ? request.asked.text : this.edit === 'clear' ? '' : 'edited later',
        tags: this.edit === 'text' ? request.asked.tags : ['edited later'],
      });
    }
    this.#inspectSoon();
  }

  #search(query: Query): Promise<string[]> {
    const waiting = this.#asked.filter(({ isSearched, hasEnded }) => !isSearched && !hasEnded);
    // Requests of one turn may search in any order, so only the query tells whose search this is.
    const sameText = waiting.filter(({ asked }) => asked.text === query?.text);
    const request =
      sameText.find(({ asked }) => isSameList(query.tags, asked.tags)) ??
      sameText.at(0) ??
      waiting.at(0);
    if (!request) {
      this.judge.noteNeedlessSearch(query);
      return promiseForAnswer((resolve) => resolve([]));
    }
    const { name, plan } = request;
    request.isSearched = true;
    const { tags } = request.lines;
    this.lastSearch = here();
    this.judge.keep(request, query, 'search');
    // The judge's own reading of the tags is no line of the answer's.
    request.lines.tags = tags;
    const next = this.#requests.at(this.#requests.indexOf(request) + 1);
    if (next?.plan.isNested) this.#askNested?.(next);

    const finish = (): string[] => {
      Object.assign(request, { hasEnded: true, endedAt: this.#timeline.now() });
      this.#inspectSoon();
      return request.hasFailed ? [] : [...(request.value as string[])];
    };
    const notes = { done: 'answered', threw: 'search threw' };
    const work = { ...plan, ms: plan.ms ?? 0 };
    return performOn(this.#timeline, `request ${name}`, work, finish, notes);
  }

  #show(query: Query, value: unknown, isError: boolean): void {
    const method = isError ? 'showError' : 'showResults';
    const request = this.#asked.findLast(
      (each) =>
        each.hasEnded &&
        each.hasFailed === isError &&
        (isError ? Object.is(each.value, value) : isSameList(value, each.value as string[])),
    );
    if (!request) {
      this.#timeline.mark('view', method);
      this.judge.noteUnknownOutcome(method, value);
      return;
    }
    const what = `${isError ? 'error' : 'results'} of ${request.name}`;
    this.shown.push(what);
    this.#timeline.mark('view', what);
    request.lines.shown = callingLine();
    this.judge.keep(request, query, method);
    request.timesShown++;
    this.judge.checkShown(request, what, query);
  }

  /** Once for each turn in which something has happened. */
  #inspectSoon(): void {
    if (this.#isInspectionDue) return;
    this.#isInspectionDue = true;
    afterThisTurn(() => {
      this.#isInspectionDue = false;
      this.judge.checkEndOfTurn(this.#timeline.now(), this.#isLoading, this.#loadingSetAt);
    });
  }
}
