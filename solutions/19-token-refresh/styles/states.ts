// A class with three states. Any 401 marks its token as expired, a second one too.
export interface Reply {
  status: number;
  body: unknown;
}

export interface Server {
  send(path: string, token: string): Promise<Reply>;
  /** Issues a new token, and revokes the earlier ones. */
  refresh(): Promise<string>;
}

export interface Client {
  get(path: string): Promise<Reply>;
}

export class SignedOutError extends Error {
  override name = 'SignedOutError';
}

type State =
  | { kind: 'good'; token: string }
  | { kind: 'expired' }
  | { kind: 'refreshing'; fresh: Promise<string> };

class Session implements Client {
  #state: State;

  constructor(
    private readonly server: Server,
    token: string,
  ) {
    this.#state = { kind: 'good', token };
  }

  async get(path: string): Promise<Reply> {
    for (let tries = 0; tries < 2; tries++) {
      const token = await this.#token();
      const reply = await this.server.send(path, token);
      if (reply.status !== 401) return reply;
      if (this.#state.kind === 'good' && this.#state.token === token) {
        this.#state = { kind: 'expired' };
      }
    }
    throw new SignedOutError();
  }

  async #token(): Promise<string> {
    if (this.#state.kind === 'good') return this.#state.token;
    if (this.#state.kind === 'refreshing') return this.#state.fresh;
    const fresh = this.server.refresh();
    this.#state = { kind: 'refreshing', fresh };
    try {
      const token = await fresh;
      this.#state = { kind: 'good', token };
      return token;
    } catch (error) {
      this.#state = { kind: 'expired' };
      throw error;
    }
  }
}

export function createClient(server: Server, firstToken: string): Client {
  return new Session(server, firstToken);
}
