// A list of callbacks that wait for the refresh, as in an HTTP interceptor, with no await.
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

interface Waiter {
  resolve(token: string): void;
  reject(error: unknown): void;
}

export function createClient(server: Server, firstToken: string): Client {
  let token = firstToken;
  const waiters: Waiter[] = [];

  function tokenAfter(refused: string | undefined): Promise<string> {
    return new Promise((resolve, reject) => {
      if (waiters.length === 0 && token !== refused) return resolve(token);
      if (waiters.push({ resolve, reject }) > 1) return;
      new Promise<string>((settle) => settle(server.refresh())).then(
        (fresh) => {
          token = fresh;
          for (const waiter of waiters.splice(0)) waiter.resolve(fresh);
        },
        (error) => {
          for (const waiter of waiters.splice(0)) waiter.reject(error);
        },
      );
    });
  }

  function attempt(path: string, refused?: string): Promise<Reply> {
    return tokenAfter(refused).then((current) =>
      server.send(path, current).then((reply) => {
        if (reply.status !== 401) return reply;
        if (refused !== undefined) throw new SignedOutError();
        return attempt(path, current);
      }),
    );
  }

  return { get: (path) => attempt(path) };
}
