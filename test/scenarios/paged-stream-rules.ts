// The contract of kata 20, as rules over what the cursor and the loop saw.
import {
  endingOf,
  expectFailure,
  expectNothingLeft,
  isLate,
  isOnTime,
  isSameList,
  mentionOf,
  resultOf,
  rule,
  show,
  type Where,
} from '../support';
import { failureOf, isFailing, nameOf } from './fake-work';
import { type Export, query, type Run } from './paged-stream';

/** Every rule but those on reading too much. */
export function expectWellStreamed({ jobs, queries, played }: Run): void {
  resultOf(played);
  rule(
    isSameList(queries, Array<string>(jobs.length).fill(query)),
    () => `Each export opens one cursor, with its query. open was called with ${show(queries)}.`,
    'the beginning',
  );
  for (const each of jobs) {
    const { open } = each.plan;
    if (open && isFailing(open)) {
      expectFailure(each.loop, failureOf(open), 'The cursor could not be opened.');
      continue;
    }
    expectOrderlyReads(each, jobs.length === 1);
    expectOutcome(each);
    expectNoDelay(each);
    expectClosed(each);
  }
  expectNothingLeft(played);
}

export function expectContractKept(run: Run): void {
  expectWellStreamed(run);
  run.jobs.forEach(expectNoNeedlessRead);
}

function expectOrderlyReads({ reads, readsInAll, closes }: Export, isAlone: boolean): void {
  const overlapping = reads.find(({ isOverlapping }) => isOverlapping);
  rule(!overlapping, 'A read began while another was under way.', overlapping?.why);
  rule(
    reads.length <= readsInAll,
    'A read began after the last page had come, or after a read had failed.',
    reads[readsInAll]?.why,
  );
  rule(
    !closes[0]?.isEarly,
    'The cursor was closed while it was still needed.',
    isAlone ? closes[0]?.why : 'shared state',
  );
}

function expectOutcome(each: Export): void {
  const { pages, readsInAll, plan, rows, reads, closes, loop, leftAt, failedAfter } = each;
  const { leaves, close } = plan;
  const readable = pages.slice(0, readsInAll).filter((page) => !isFailing(page));
  const wanted = readable.flatMap((page) => page.rows).slice(0, leaves?.after);
  const got = rows.map(({ value }) => value);
  rule(
    isSameList(got, wanted),
    () => `The loop should get ${show(wanted)}.\nIt got ${show(got)}, and ${endingOf(loop)}`,
    'shared state',
  );

  const mustFail = (reason: unknown, because: string, where?: Where): void =>
    rule(
      loop.status === 'rejected' && Object.is(loop.reason, reason),
      () => `The loop should fail with ${show(reason)}, since ${because}.\nIt ${endingOf(loop)}`,
      where,
    );
  const failed = leftAt === undefined ? pages.find(isFailing) : undefined;
  const closing = close && isFailing(close) ? close : undefined;
  if (leftAt !== undefined && leaves?.throws) {
    mustFail(leaves.throws, 'it threw that');
  } else if (failed && closing) {
    rule(loop.status === 'rejected', 'A read and close both failed, yet the loop did not.', loop);
  } else if (failed) {
    mustFail(failureOf(failed), 'a read did, and rows are missing', reads.at(-1)?.where);
  } else if (closing && closes.length > 0) {
    mustFail(failureOf(closing), 'close did', closes[0].where);
  } else {
    rule(
      loop.status === 'resolved',
      () =>
        `The loop had every row that it asked for, yet it ${endingOf(loop)}\nA page that it never reached does not matter.`,
      failedAfter,
    );
  }
}

/** No row waits for anything but its page, and no page for anything but the loop. */
function expectNoDelay({ plan, pages, readsInAll, reads, rows, opening, leftAt }: Export): void {
  rule(
    opening !== undefined && isOnTime(opening.start, plan.at ?? 0),
    'The cursor was not opened as the loop began.',
    opening?.where,
  );
  // When the next read is due, and when the loop was last ready for a row.
  let [dueAt, readyAt] = [opening.end, opening.end];
  const waiting = [...rows];
  for (const [index, page] of pages.slice(0, readsInAll).entries()) {
    if (leftAt !== undefined && !isLate(leftAt, dueAt)) return;
    const read = reads.at(index);
    rule(
      read !== undefined && !isLate(read.start, dueAt),
      `The read of page ${nameOf(index)} was due at ${dueAt} ms, but ${read ? `began at ${read.start} ms` : 'never began'}. ` +
        'The database should work on the next page while the loop works on this one.',
      read?.why ?? rows.at(-1)?.where,
    );
    dueAt = readyAt = Math.max(readyAt, read.end);
    for (const row of waiting.splice(0, page.rows.length)) {
      rule(
        !isLate(row.start, readyAt),
        `A row of page ${nameOf(index)} was ready for the loop at ${readyAt} ms, and came at ${row.start} ms.`,
        row.where,
      );
      readyAt = row.end;
    }
  }
}

function expectClosed({ closes, reads, rows, loop, leftAt }: Export): void {
  const [close] = closes;
  const after = leftAt === undefined ? 'The export ended' : `The loop left at ${leftAt} ms`;
  rule(
    close !== undefined,
    `${after}, and its cursor was never closed. Which of your lines run after that?`,
    mentionOf('close', 'Your code names close here, but did not call it:') ?? loop,
  );
  rule(
    closes.length === 1,
    `The cursor was closed at ${close.start} ms, and then again.`,
    close.where,
  );

  const dueAt = Math.max(rows.at(-1)?.end ?? 0, reads.at(-1)?.end ?? 0);
  rule(
    !isLate(close.start, dueAt),
    `The cursor could be closed at ${dueAt} ms, and was kept until ${close.start} ms.`,
    close.where,
  );
  rule(
    (loop.at ?? 0) >= close.end,
    `The loop ended at ${loop.at} ms, but its cursor was open until ${close.end} ms. Is close awaited?`,
    close.where,
  );
  rule(!isLate(loop.at, Math.max(dueAt, close.end)), 'The loop ended long after close had.', loop);
}

function expectNoNeedlessRead({ pages, reads, leftAt = Infinity }: Export): void {
  // For each row, the page that it is on.
  const homes = pages.flatMap(({ rows }, index) => rows.map(() => index));
  for (const [index, { start, finished, isClosed, why }] of reads.entries()) {
    const began = `The read of page ${nameOf(index)} began at ${start} ms`;
    rule(!isClosed && start <= leftAt, `${began}, after the loop had left.`, why);
    const held = [...new Set(homes.slice(finished))].filter((home) => home < index);
    rule(
      held.length <= 1,
      `${began}, while the loop had yet to finish pages ${held.map(nameOf).join(' and ')}. ` +
        'At that pace the whole export ends up in memory. What sets off each read?',
      why,
    );
  }
}
