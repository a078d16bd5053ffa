// Streams the rows of the team assistant's exports. README.md, beside this file, has the bug report
// and the contract.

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
    const reading = cursor.read().then((page) => {
      if (!page.isLast) prefetch();
      return page;
    });
    upcoming.push(reading);
  }

  try {
    prefetch();
    for (let next = upcoming.shift(); next; next = upcoming.shift()) {
      const page = await next;
      yield* page.rows;
    }
  } catch (error) {
    await cursor.close();
    throw error;
  }
  await cursor.close();
}
