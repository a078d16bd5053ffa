// No generator: a class with next() and return(), which is all that a loop calls.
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

class Rows<Row> implements AsyncIterator<Row> {
  #cursor: Cursor<Row> | undefined;
  #reading: Promise<Page<Row>> | undefined;
  #rows: Row[] = [];

  constructor(private readonly open: () => Promise<Cursor<Row>>) {}

  async next(): Promise<IteratorResult<Row>> {
    if (!this.#cursor) {
      this.#cursor = await this.open();
      this.#reading = this.#cursor.read();
    }
    while (this.#rows.length === 0) {
      if (!this.#reading) return this.return();
      const page = await this.#reading.catch(async (error: unknown) => {
        // A loop does not call return() after a failed next().
        await this.return();
        throw error;
      });
      this.#rows = [...page.rows];
      this.#reading = page.isLast ? undefined : this.#cursor.read();
      this.#reading?.catch(() => {});
    }
    return { done: false, value: this.#rows.shift() as Row };
  }

  async return(): Promise<IteratorResult<Row>> {
    await this.#cursor?.close();
    return { done: true, value: undefined };
  }
}

export function streamRows<Row>(database: Database<Row>, query: string): AsyncIterable<Row> {
  return { [Symbol.asyncIterator]: () => new Rows(() => database.open(query)) };
}
