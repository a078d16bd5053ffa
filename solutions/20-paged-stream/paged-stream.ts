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

export async function* streamRows<Row>(database: Database<Row>, query: string): AsyncIterable<Row> {
  const cursor = await database.open(query);
  const upcoming: Promise<Page<Row>>[] = [];

  // Lets the database work while the caller does.
  function prefetch(): void {
    const reading = cursor.read();
    // It is awaited later, or never. Until then a failure must not count as unhandled.
    reading.catch(() => {});
    upcoming.push(reading);
  }

  try {
    prefetch();
    for (let next = upcoming.shift(); next; next = upcoming.shift()) {
      const page = await next;
      if (!page.isLast) prefetch();
      yield* page.rows;
    }
  } finally {
    await cursor.close();
  }
}
