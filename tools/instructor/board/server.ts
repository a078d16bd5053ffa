import { createHash, timingSafeEqual } from 'node:crypto';
import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http';
import { json } from 'node:stream/consumers';
import { course } from '../../harness/course/course';
import type { Kata } from '../../harness/course/kata';
import { boardLimits } from '../../harness/limits';
import type { Room } from './room';
import { boardPage, partsOf, type View, views } from './views';

interface Board {
  room: Room;
  secrets: Record<View, string>;
  joinCommand(): string;
  mistakePage(kata: Kata, spec: string): Promise<string>;
}

/** The open pages of one view, each with what it was last sent. */
type Pages = Map<ServerResponse, string>;

// An address is a secret, so it must stay out of caches and of other sites' logs.
const privacy = { 'cache-control': 'no-store', 'referrer-policy': 'no-referrer' };

function isSecret(given: string, secret: string): boolean {
  const digest = (text: string): Buffer => createHash('sha256').update(text).digest();
  return timingSafeEqual(digest(given), digest(secret));
}

async function takeReport(room: Room, request: IncomingMessage): Promise<number> {
  // Node reads no more of a body than its stated length.
  if (!(Number(request.headers['content-length']) <= boardLimits.reportBytes)) return 413;
  const report = await json(request).catch(() => undefined);
  return { taken: 204, malformed: 400, 'too many': 429 }[room.hear(report)];
}

export function boardServer(board: Board): Server {
  const { room, secrets } = board;
  const open: Record<View, Pages> = {
    learner: new Map(),
    projector: new Map(),
    teacher: new Map(),
  };

  const redraw = (view: View): void => {
    if (open[view].size === 0) return;
    const event = `data: ${JSON.stringify(partsOf(room, view, secrets[view]))}\n\n`;
    for (const [page, last] of open[view]) {
      // A page that has fallen behind is skipped, so that nothing piles up for it.
      if (event === last || page.writableNeedDrain) continue;
      page.write(event);
      open[view].set(page, event);
    }
  };

  const answer = async (request: IncomingMessage, response: ServerResponse): Promise<unknown> => {
    const end = (status: number): unknown =>
      response.writeHead(status, { connection: 'close' }).end();
    const send = (page: string): unknown =>
      response.writeHead(200, { ...privacy, 'content-type': 'text/html; charset=utf-8' }).end(page);
    const [path, query] = (request.url ?? '').split('?');
    const [, secret = '', ...rest] = path.split('/');
    const view = views.find((each) => isSecret(secret, secrets[each]));
    const route = `${request.method} /${rest.join('/')}`;
    if (!view) return end(404);

    if (route === 'POST /' && view === 'learner') return end(await takeReport(room, request));
    if (route === 'GET /') return send(boardPage(view, secret, board.joinCommand()));
    if (route === 'GET /events') {
      if (open[view].size >= boardLimits.pagesPerView) return end(429);
      response.writeHead(200, { ...privacy, 'content-type': 'text/event-stream' });
      open[view].set(response, '');
      return response.on('close', () => open[view].delete(response));
    }
    if (route === 'GET /mistake' && view !== 'learner') {
      const asked = new URLSearchParams(query);
      const kata = course().find(asked.get('kata') ?? '');
      const spec = kata && room.specNames.get(kata)?.find((name) => name === asked.get('spec'));
      if (spec) return send(await board.mistakePage(kata, spec));
    }
    return end(404);
  };

  const requestTimeout = boardLimits.requestSeconds * 1000;
  const options = { requestTimeout, connectionsCheckingInterval: requestTimeout, keepAlive: true };
  const server = createServer(options, (request, response) => {
    answer(request, response).catch((error: unknown) => {
      console.error(error);
      response.writeHead(500).end('That failed. The terminal of the board says why.');
    });
  });
  server.maxConnections = boardLimits.connections;
  const timer = setInterval(() => views.forEach(redraw), boardLimits.redrawMs).unref();
  return server.on('close', () => clearInterval(timer));
}
