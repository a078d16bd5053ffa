// Finds the sources by name, and takes the one turn that the contract allows before it settles.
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

export async function loadBriefing(sources: Sources): Promise<Briefing> {
  const { fetchWeather, fetchUnread, fetchMeeting } = sources;
  const [weather, unread, meeting] = await loadAll<unknown>([
    fetchWeather,
    fetchUnread,
    fetchMeeting,
  ]);
  return { weather, unread, meeting } as Briefing;
}

export async function loadAll<T>(requests: readonly (() => Promise<T>)[]): Promise<T[]> {
  try {
    return await Promise.all(requests.map((request) => Promise.resolve().then(request)));
  } finally {
    await new Promise((resolve) => setTimeout(resolve, 0));
  }
}
