// One variable holds the next read, as a result that cannot reject. It waits for that, then closes.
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
  let next = Promise.allSettled([cursor.read()]);
  try {
    for (;;) {
      const [result] = await next;
      if (result.status === 'rejected') throw result.reason;
      const { rows, isLast } = result.value;
      if (!isLast) next = Promise.allSettled([cursor.read()]);
      for (const row of rows) yield row;
      if (isLast) return;
    }
  } finally {
    await next;
    await cursor.close();
  }
}
