// `await using` closes the cursor, and an inner generator deals in pages.
export interface Page<Row> {
  rows: readonly Row[];
  isLast: boolean;
}

export interface Cursor<Row> {
  /** Reads the next page. A cursor serves one read at a time. */
  read(): Promise<Page<Row>>;
  close(): Promise<void>;
}

export interface Database<Row> {
  open(query: string): Promise<Cursor<Row>>;
}

async function* pagesOf<Row>(cursor: Cursor<Row>): AsyncIterable<Page<Row>> {
  let page = await cursor.read();
  while (!page.isLast) {
    const next = cursor.read();
    next.catch(() => {});
    yield page;
    page = await next;
  }
  yield page;
}

export async function* streamRows<Row>(database: Database<Row>, query: string): AsyncIterable<Row> {
  const cursor = await database.open(query);
  await using lease = { cursor, [Symbol.asyncDispose]: () => cursor.close() };
  for await (const page of pagesOf(lease.cursor)) yield* page.rows;
}
