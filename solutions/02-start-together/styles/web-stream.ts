// Each outcome is put on a web stream as it arrives, and one loop reads them.
import { ReadableStream } from 'node:stream/web';

/** Three requests, each to a different server. None needs another's answer. */
export interface Sources {
  fetchMeeting: () => Promise<string>;
  fetchUnread: () => Promise<number>;
  fetchWeather: () => Promise<string>;
}

export interface Briefing {
  meeting: string;
  unread: number;
  weather: string;
}

/**
 * Starts all three requests together, and resolves with their answers. Rejects as soon as one
 * fails. README.md, beside this file, has the whole contract.
 */
export async function loadBriefing(sources: Sources): Promise<Briefing> {
  const [meeting, unread, weather] = await loadAll<string | number>([
    sources.fetchMeeting,
    sources.fetchUnread,
    sources.fetchWeather,
  ]);
  return { meeting, unread, weather } as Briefing;
}

/** The same for any number of requests. Resolves with their answers in input order. */
export async function loadAll<T>(requests: readonly (() => Promise<T>)[]): Promise<T[]> {
  if (requests.length === 0) return [];
  let isOpen = true;
  const arrivals = new ReadableStream<{ index: number; outcome: PromiseSettledResult<T> }>({
    start(controller) {
      requests.forEach((request, index) => {
        void Promise.allSettled([request()]).then(([outcome]) => {
          if (isOpen) controller.enqueue({ index, outcome });
        });
      });
    },
    cancel() {
      isOpen = false;
    },
  });
  const answers = new Map<number, T>();
  for await (const { index, outcome } of arrivals) {
    if (outcome.status === 'rejected') throw outcome.reason;
    if (answers.set(index, outcome.value).size === requests.length) break;
  }
  return requests.map((_, index) => answers.get(index) as T);
}
