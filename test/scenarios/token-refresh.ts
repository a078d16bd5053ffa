import type { Client, Reply, Server } from 'katas/19-token-refresh/token-refresh';
import {
  endOfNextRun,
  here,
  hereAfter,
  type Moment,
  nextStatement,
  observe,
  type Outcome,
  play,
  type Played,
  plural,
  type Row,
  Timeline,
  type Where,
} from '../support';
import { arriveAt, isFailing, nameOf, perform, toWork, type Work } from './fake-work';

type CreateClient = (server: Server, firstToken: string) => Client;

export interface RequestPlan {
  /** When `get` is called. By default, at 0. */
  at?: number | Moment;
  /** Its first try and its second. By default each takes 10 ms. */
  tries?: (number | Work)[];
  /** The status of its reply, if the token is good. By default, 200. */
  status?: number;
}

export interface Plan {
  /** A bare number is how long the first try takes. */
  requests: (number | RequestPlan)[];
  /** By default each refresh takes 20 ms. */
  refreshes?: (number | Work)[];
  /** At each of these times the newest token expires. By default the first has, at 0. */
  expiries?: number[];
  /** The tokens to issue, from the first. By default "token 1", "token 2" and so on. */
  tokens?: string[];
}

/** One call of `send` or `refresh`. */
export interface Exchange {
  row: Row;
  work: Work;
  start: number;
  end: number;
  where?: Where;
  /** What the answer ran when this had ended. */
  sequel?: Where;
}

export interface Try extends Exchange {
  token: string;
  reply?: Reply;
  /** The line that sent it: alone, and with the line that led there. */
  line?: Where;
  caller?: Where;
}

export interface Refresh extends Exchange {
  /** Why it should not have started. */
  objection?: string;
}

export interface Token {
  value: string;
  /** When its refresh started, and when that ended. */
  start: number;
  end: number;
}

export interface Request {
  name: string;
  plan: RequestPlan;
  madeAt: number;
  tries: Try[];
  call: Outcome<Reply>;
}

/** Accepts only its newest token, and judges a token as it replies. */
export class FakeServer implements Server {
  readonly requests = new Map<string, Request>();
  readonly refreshes: Refresh[] = [];
  readonly tokens: Token[] = [];
  readonly #refused = new Set<string>();
  #refreshing = 0;

  constructor(
    private readonly timeline: Timeline,
    private readonly plan: Plan,
  ) {
    this.#issue({ start: -1, end: -1 });
  }

  send(path: string, token: string): Promise<Reply> {
    const request = this.requests.get(path);
    if (!request) throw new Error(`Nobody asked for the path ${path}`);
    const { name, plan, tries } = request;
    const label = `${name} with ${token === '' ? "''" : token}`;
    const sent: Try = {
      ...this.#begin(label, plan.tries?.[tries.length] ?? 10),
      token,
      where: hereAfter('check'),
      line: here(),
      caller: hereAfter('caller'),
    };
    tries.push(sent);

    return perform(sent.work, () => {
      const isRefused = !isFailing(sent.work) && !this.#accepts(token);
      const reply = { status: isRefused ? 401 : (plan.status ?? 200), body: name };
      if (!isFailing(sent.work)) sent.reply = reply;
      sent.sequel = nextStatement('');
      if (isRefused) this.#refused.add(token);
      sent.row.note = sent.reply && `with ${reply.status}`;
      this.timeline.end(sent.row, isRefused || !sent.reply);
      return reply;
    });
  }

  refresh(): Promise<string> {
    const count = this.refreshes.length;
    const refresh: Refresh = this.#begin(
      `refresh ${count + 1}`,
      this.plan.refreshes?.[count] ?? 20,
    );
    refresh.where = hereAfter('change');
    this.refreshes.push(refresh);
    if (this.#refreshing++ > 0) refresh.objection = 'another was under way';
    else if (!this.#refused.has(this.#newest.value)) {
      refresh.objection = 'the newest token had never been refused';
    }

    return perform(refresh.work, () => {
      this.#refreshing--;
      refresh.sequel = endOfNextRun('');
      const hasFailed = isFailing(refresh.work);
      const token = hasFailed ? '' : this.#issue(refresh);
      refresh.row.note = token && `gives ${token}`;
      this.timeline.end(refresh.row, hasFailed);
      return token;
    });
  }

  get #newest(): Token {
    return this.tokens[this.tokens.length - 1];
  }

  #begin(label: string, plan: number | Work): Exchange {
    const [row, work] = [this.timeline.begin(label), toWork(plan)];
    return { row, work, start: row.start, end: row.start + work.ms };
  }

  #issue({ start, end }: Omit<Token, 'value'>): string {
    const count = this.tokens.length;
    const value = this.plan.tokens?.[count] ?? `token ${count + 1}`;
    this.tokens.push({ value, start, end });
    return value;
  }

  #accepts(token: string): boolean {
    const { value, end } = this.#newest;
    const { expiries = [0] } = this.plan;
    return token === value && !expiries.some((at) => end < at && at <= this.timeline.now());
  }
}

export interface Run {
  server: FakeServer;
  played: Played<unknown>;
}

/** Makes requests named A, B, C and so on through one client, and records what the server saw. */
export async function runRequests(createClient: CreateClient, plan: Plan): Promise<Run> {
  const { requests, expiries = [0] } = plan;
  const expiry = expiries.length > 0 ? `; a token expires at ${expiries.join(' and ')} ms` : '';
  const timeline = new Timeline(`${plural(requests.length, 'request')}${expiry}`);
  const server = new FakeServer(timeline, plan);
  const client = createClient(server, server.tokens[0].value);

  const make = (given: number | RequestPlan, index: number): Promise<unknown> =>
    new Promise((onSettled) => {
      const [name, own] = [nameOf(index), typeof given === 'number' ? { tries: [given] } : given];
      const { at = 0 } = own;
      arriveAt(at, () => {
        const request = { name, plan: own, madeAt: timeline.now(), tries: [] as Try[] } as Request;
        server.requests.set(`/${name}`, request);
        request.call = observe(() => {
          const reply = client.get(`/${name}`);
          Promise.resolve(reply).then(onSettled, onSettled);
          return reply;
        }, `get ${name}`);
      });
    });

  const played = await play(() => Promise.all(requests.map(make)), {
    label: '',
    ifStuck: 'Does every request that waits for a refresh hear how it ends, even if it fails?',
  });
  return { server, played };
}
