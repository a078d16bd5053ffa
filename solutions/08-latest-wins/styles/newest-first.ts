// Of the requests of one turn, the newest searches first.

export interface Query {
  text: string;
  tags: string[];
}

export type Search = (query: Query) => Promise<string[]>;

export interface View {
  setLoading: (isLoading: boolean) => void;
  showResults: (query: Query, results: string[]) => void;
  showError: (query: Query, error: unknown) => void;
}

export type Ask = (query: Query) => Promise<void>;

export function createSearchBox(search: Search, view: View): Ask {
  let latest: Query | undefined;
  const waiting: (() => void)[] = [];

  return async (liveQuery) => {
    const query = (latest = structuredClone(liveQuery));
    view.setLoading(true);
    await new Promise<void>((resolve) => {
      waiting.push(resolve);
      process.nextTick(() => waiting.pop()?.());
    });
    try {
      const results = query.text === '' ? [] : await search(query);
      if (query === latest) view.showResults(query, results);
    } catch (error) {
      if (query === latest) view.showError(query, error);
    }
    if (query === latest) view.setLoading(false);
  };
}
