import { entryOf, rule, show, showOnFailure } from '../support';

const list = (labels: readonly string[]): string => labels.map(show).join(', ');

/** What each label's line waits for. The keys are in alphabetical order, not in Node's. */
const notes: Record<string, string> = {
  caller: 'is plain code. It runs once the async function has ended or reached an await.',
  end: 'is plain code. It runs when its line is reached, and no callback can cut in.',
  entered: 'is before the first await. An async function starts the moment it is called.',
  immediate: 'waits for the check phase, the next one after the poll phase, where I/O is handled.',
  'immediate A': 'is plain code in the immediate that was queued first. Nothing can cut in.',
  'immediate B':
    'waits for the check phase, behind the other immediate. Node empties the nextTick and microtask queues after every single callback.',
  'inner promise':
    'is a microtask that another microtask queued. Once Node has begun on that queue, it finishes it, newcomers included.',
  'inner tick':
    'was queued from a microtask. Node looks at the nextTick queue again when no microtask is left, and before the loop moves on.',
  io: 'is plain code in the I/O callback. It runs when its line is reached, and nothing can cut in.',
  microtask:
    'joins the back of the microtask queue, which Node empties after the callback that queued it, before the loop moves on.',
  nextTick:
    'has a queue of its own. When a callback ends, Node empties that one first, and then the microtasks.',
  promise:
    'is a microtask. It shares one queue with queueMicrotask, first come, first served. That queue is emptied after the running code, before the loop moves on.',
  resumed:
    'is after an await, which always pauses its function and lets the caller go on. The promise has settled, so each pause lasts one microtask, and the loop does not move.',
  spun: 'is before the first await. Up to there, an async function runs like any other: at once, and without interruption, however long it takes.',
  start: 'is plain code. It runs when its line is reached, and no callback can cut in.',
  timer:
    'waits for the timers phase, the last of the turn. Even when it is overdue, it interrupts nothing.',
};

/** The prediction holds each label once, in any order. */
export function expectSameLabels(
  name: string,
  predicted: readonly string[],
  actual: string[],
): void {
  const where = `const ${name}` as const;
  const labels = actual.toSorted();
  const choices = `In alphabetical order, the labels are:\n${list(labels)}`;
  rule(
    predicted.length > 0,
    `${name} is still empty. Read the snippet above it, and list its labels in the order that you expect. A wrong guess gets an explanation.\n\n${choices}`,
    where,
  );
  for (const [index, label] of predicted.entries()) {
    rule(
      labels.includes(label),
      `${name} has ${show(label)}, which is not a label. ${choices}`,
      entryOf(name, label),
    );
    rule(
      predicted.indexOf(label) === index,
      `${name} has ${show(label)} twice. It is logged once.`,
      entryOf(name, label),
    );
  }
  const missing = labels.filter((label) => !predicted.includes(label));
  rule(
    missing.length === 0,
    `${name} leaves out ${list(missing)}. Every label needs a place.`,
    where,
  );
}

/**
 * Explains the first pair that is out of order, and keeps the rest of the answer back. One label
 * that is misspelt or left out is a slip, so the order of the others is still judged.
 */
export function expectSameOrder(name: string, given: string[], logged: string[]): void {
  const predicted = [...new Set(given)].filter((label) => logged.includes(label));
  const actual = logged.filter((label) => predicted.includes(label));
  if (actual.length < logged.length - 1) expectSameLabels(name, given, logged);
  const wrongAt = predicted.findIndex((label, index) => label !== actual[index]);
  if (wrongAt === -1) return;

  const mark = (index: number): string => (index < wrongAt ? '✓' : index === wrongAt ? '✗' : '?');
  showOnFailure(() =>
    [name, ...predicted.map((label, index) => `  ${mark(index)} ${label}`)].join('\n'),
  );
  const [sooner, later] = [actual[wrongAt], predicted[wrongAt]];
  rule(
    false,
    [
      `You put ${show(later)} before ${show(sooner)}, but Node runs ${show(sooner)} first.`,
      ...[sooner, later].map((label) => `${show(label)} ${notes[label]}`),
    ].join('\n\n'),
    entryOf(name, later),
  );
}
