// The lines that kata 14's failures point at. Each is chosen by a name that the kata or Node fixes.
import {
  here,
  hereAfter,
  introduced,
  lastCheck,
  lastRunOf,
  mentionOf,
  type Readings,
  type Where,
} from '../support';

/** Inside a read that is one too many. */
export function overLimit(): Where | undefined {
  const limit = lastRunOf(['maxReads']);
  return limit
    ? introduced(
        'Your code last used maxReads, and then began one read too many, here:',
        limit,
        here(),
      )
    : hereAfter('caller', 'loop');
}

/** For work that began after a stop, at `start`. */
export function afterLastCheck(start: Where | undefined, cause: string): Where | undefined {
  const { check, caller } = lastCheck();
  if (!check) return start;
  // A check that misses only the deadline may have been handed the wrong signal.
  return caller && cause === 'deadline'
    ? introduced('This line led to the last check for a stop, below:', caller, check)
    : introduced('Your code ran this check, and later went on at the line below:', check, start);
}

/** One of the last two readings is usually the test, and the other the start of the slice. */
export function lastReadings({ all }: Readings): Where | undefined {
  const lineOf = (reading?: Where): unknown => (reading as { lines?: number[] })?.lines?.[0];
  const last = all.at(-1);
  const other = all.findLast((reading) => lineOf(reading) !== lineOf(last));
  return introduced('Your code had last read the clock here:', other, last);
}

export function reordering(): Where | undefined {
  return lastRunOf(
    ['sort', 'toSorted', 'reverse', 'toReversed', 'pop'],
    'This line can change an order:',
  );
}

export function listening(): Where | undefined {
  const lead = 'Your code listens for an abort here:';
  return (
    mentionOf('onabort', 'Your code uses onabort here:') ?? lastRunOf(['addEventListener'], lead)
  );
}
