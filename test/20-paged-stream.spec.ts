import { beforeEach, describe, expect, jest, test } from '@jest/globals';
import { workFor } from './scenarios/fake-work';
import { oddErrors } from './scenarios/odd-values';
import { type Plan, runExports } from './scenarios/paged-stream';
import { expectContractKept, expectWellStreamed } from './scenarios/paged-stream-rules';
import {
  allLists,
  falsyValues,
  ifItFails,
  loadAnswer,
  range,
  schedules,
  virtualClock,
} from './support';

const kata = loadAnswer<typeof import('katas/20-paged-stream/paged-stream')>();

/** Pages are given by how long they take to read, in ms. Each has two rows unless it says otherwise. */
const replay = async (...plans: Plan[]) =>
  expectWellStreamed(await runExports(kata.streamRows, plans));
/** The same, with the rules on reading too much. */
const replayStrictly = async (...plans: Plan[]) =>
  expectContractKept(await runExports(kata.streamRows, plans));

const pagesOf = (count: number) => Array<number>(count).fill(10);
const empty = { ms: 10, rows: [] };
const lost = { ms: 10, fails: new Error('connection lost') };
const stuckOpen = { ms: 10, fails: new Error('cannot close') };
const hungUp = new Error('the browser hung up');

beforeEach(() => {
  jest.useFakeTimers(virtualClock);
});

describe('step 1, everyday', () => {
  // The first two specs are plain Jest, to copy into your own projects.
  test('gives the rows of every page in order, and closes the cursor', async () => {
    const pages = [
      { rows: ['a', 'b'], isLast: false },
      { rows: ['c'], isLast: true },
    ];
    const cursor = {
      read: async () => await Promise.resolve(pages.shift()!),
      close: jest.fn(async () => {}),
    };
    const rows: string[] = [];

    const loop = (async () => {
      const database = { open: () => Promise.resolve(cursor) };
      for await (const row of kata.streamRows(database, 'all notes')) rows.push(row);
    })();
    await jest.advanceTimersByTimeAsync(100);

    expect(rows).toEqual(['a', 'b', 'c']);
    expect(cursor.close).toHaveBeenCalledTimes(1);
    await loop;
  });

  test('opens no cursor until a loop starts', async () => {
    const database = { open: jest.fn(() => new Promise<never>(() => {})) };

    kata.streamRows(database, 'all notes');
    await jest.advanceTimersByTimeAsync(100);

    expect(database.open).not.toHaveBeenCalled();
  });

  ifItFails(
    'gives the rows of every page in order, and closes the cursor',
    'Those are the rows of two pages. Is each page read, and are the rows of the last one handed over too?',
    'The loop took every row. Is the cursor closed once on that path?',
  );
  ifItFails(
    'opens no cursor until a loop starts',
    'No loop ever took a row from this stream, so nothing would close its cursor.',
  );

  test('reads the next page while the loop writes this one', async () => {
    await replay({ pages: [30, 30, 30], writing: 20 });
    await replay({ pages: [10, 50, 10, 50], writing: 20 });
    await replay({ pages: [10, 10] });
  });

  test('copes with empty pages, and with any value as a row', async () => {
    await replay({ pages: [10] });
    await replay({ pages: [empty] });
    await replay({ pages: [empty, 10, empty, empty, empty, 10, empty], writing: 10 });
    const odd = {
      ms: 10,
      rows: [...falsyValues, ['nested'], new Error('a row'), () => {}, 'twin', 'twin'],
    };
    await replay({ pages: [odd, odd] });
  });

  test('passes on a failed read, whatever its value, and closes the cursor', async () => {
    for (const fails of [...oddErrors, undefined]) {
      await replay({ pages: [{ ms: 10, fails }, 10] });
      await replay({ pages: [10, { ms: 10, fails }, 10] });
    }
    await replay({ pages: [10, lost], close: stuckOpen });
  });

  test('passes on a failure to open or to close', async () => {
    for (const failure of [stuckOpen, { ms: 10, fails: undefined }]) {
      await replay({ pages: [10], open: failure });
      await replay({ pages: [10], close: failure });
      await replay({ pages: [10, 10], close: failure, writing: 20 });
    }
    await replay({ pages: [10], close: { ms: 10, fails: null } });
  });

  test('keeps exports apart, even those of one query', () =>
    replay(
      { pages: [10, 10, 10], writing: 30 },
      { pages: [20, 10], writing: 10 },
      { pages: [10] },
      { pages: [10, 10], at: 300 },
    ));
});

describe('step 2, cancelled exports', () => {
  test('★ gives the cursor back when an export is cancelled', async () => {
    for (const count of [2, 1, 4]) {
      for (const row of range(2 * count)) {
        await replay({ pages: pagesOf(count), writing: 10, leaves: { after: row + 1 } });
      }
    }
  });

  test('gives the cursor back when the loop throws', async () => {
    for (const after of [1, 2, 4]) {
      await replay({ pages: [10, 50], leaves: { after, throws: hungUp } });
    }
  });

  test('tells a cancelled export if its cursor could not be closed', async () => {
    for (const close of [stuckOpen, { ms: 10, fails: undefined }]) {
      for (const after of [1, 3]) await replay({ pages: [10, 50], leaves: { after }, close });
    }
    await replay({ pages: [10, 50], leaves: { after: 1 }, close: { ms: 0, fails: null } });
  });

  test('cancels one export, and leaves the others running', () =>
    replay(
      { pages: [10, 10], writing: 10, leaves: { after: 1 } },
      { pages: pagesOf(3), writing: 10 },
      { pages: [10, 10], writing: 10, leaves: { after: 1 } },
    ));
});

describe('step 3, the crash', () => {
  test('stays up when the database fails during a slow download', async () => {
    await replay({ pages: [10, lost], writing: 20 });
    await replay({ pages: [10, 10, 10, lost, 10], writing: 20 });
    await replay({ pages: [10, empty, lost], writing: 20 });
    await replay({ pages: [10, lost], writing: 20, close: stuckOpen });
  });

  test('stays up when the database fails just before a cancel, or just after', async () => {
    // The read fails before the loop leaves, while the cursor closes, or when all is over.
    for (const ms of [10, 25, 50]) {
      const pages = [10, { ...lost, ms }];
      await replay({ pages, writing: 20, leaves: { after: 1 } });
      await replay({ pages, writing: 10, leaves: { after: 2 } });
      await replay({ pages, writing: 20, leaves: { after: 1, throws: hungUp } });
    }
  });

  test('never takes a broken export for a whole one', async () => {
    for (const fails of [...oddErrors, ...falsyValues]) {
      await replay({ pages: [10, { ms: 10, fails }, 10], writing: 20 });
    }
    await replay({ pages: [10, { ...lost, ms: 0 }], writing: 20 });
    await replay({ pages: [10, lost], writing: 20 }, { pages: [10, 10], writing: 20 });
  });
});

describe('step 4, slow downloads', () => {
  test('holds two pages at most, however slow the download', async () => {
    await replayStrictly({ pages: pagesOf(3), writing: 30 });
    await replayStrictly({ pages: pagesOf(7), writing: 30 });
    for (const size of [1, 5]) {
      const page = { ms: 10, rows: range(size) };
      await replayStrictly({ pages: [page, page, empty, page, 10, page], writing: 30 });
    }
  });

  test('leaves the database alone after a cancel', async () => {
    for (const after of [1, 2, 3]) {
      for (const writing of [0, 30]) {
        await replayStrictly({ pages: pagesOf(5), writing, leaves: { after } });
      }
    }
    await replayStrictly({ pages: [10, empty, empty, 10], leaves: { after: 1 } });
    await replayStrictly({ pages: pagesOf(4), leaves: { after: 1, throws: hungUp } });
  });

  test('keeps the contract at every pace of reading and writing', async () => {
    for (const pages of allLists([0, 50, empty], 2)) {
      await replayStrictly({ pages: [10, ...pages, 10], writing: 20 });
      await replayStrictly({ pages: [...pages, 10, lost], writing: 20, leaves: { after: 3 } });
    }
    for (const ms of [10, 25, 50]) {
      const pages = [10, { ...lost, ms }, 10];
      await replayStrictly({ pages, writing: 20, leaves: { after: 1 }, close: stuckOpen });
    }
    // The loop leaves at 20 ms. Page B comes 10 ms into a close that starts then, or after it.
    for (const close of [{ ms: 30 }, { ...stuckOpen, ms: 30 }]) {
      for (const rest of [[10], [10, 10], [empty, 10], [lost], [50, 10]]) {
        await replayStrictly({ pages: [10, ...rest], leaves: { after: 1 }, close });
      }
    }
    await replayStrictly({
      pages: [10, lost],
      leaves: { after: 1, throws: hungUp },
      close: stuckOpen,
    });
    await replayStrictly({ pages: pagesOf(4), writing: 30 }, { pages: pagesOf(4) });
    const hour = { ms: 3_600_000 };
    await replayStrictly({ pages: [hour, hour], open: hour, writing: hour, close: hour });
  });

  test('keeps the contract when a read and a row end in one turn, a few microtasks apart', async () => {
    for (const { things, event, choose } of schedules({
      things: [1, 1],
      hasEvent: true,
      seeded: 4,
    })) {
      const pages = [{ ms: 10, rows: ['A1'] }, ...things.map(workFor), 0, 10];
      await replayStrictly({ pages, writing: event, leaves: { after: choose([1, 2, 3]) } });
      if (event.microtasks < 4) await replayStrictly({ pages, writing: event });
    }
  });
});
