// The token is a string, and the refresh is kept apart. A new request never waits.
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

export function createClient(server: Server, firstToken: string): Client {
  let token = firstToken;
  let refreshing: Promise<void> | undefined;

  async function refresh(): Promise<void> {
    token = await server.refresh();
  }

  return {
    async get(path) {
      const sentWith = token;
      const reply = await server.send(path, sentWith);
      if (reply.status !== 401) return reply;

      if (token === sentWith) refreshing ??= refresh().finally(() => (refreshing = undefined));
      await refreshing;
      const secondReply = await server.send(path, token);
      if (secondReply.status === 401) throw new SignedOutError();
      return secondReply;
    },
  };
}
