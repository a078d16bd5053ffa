// The team assistant's client for the calendar server. README.md, beside this file, has the bug
// report and the contract.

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
  let cached: Promise<string> | undefined = Promise.resolve(firstToken);

  function currentToken(): Promise<string> {
    cached ??= server.refresh();
    return cached;
  }

  async function get(path: string): Promise<Reply> {
    const token = currentToken();
    const reply = await server.send(path, await token);
    if (reply.status !== 401) return reply;

    cached = undefined;
    const secondReply = await server.send(path, await currentToken());
    if (secondReply.status === 401) throw new SignedOutError('Please sign in again.');
    return secondReply;
  }

  return { get };
}
