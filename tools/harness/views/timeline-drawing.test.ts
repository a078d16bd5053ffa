import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { drawTimeline } from './timeline-drawing';

test('draws running, waiting, failure, a moment and unfinished work to scale', () => {
  const rows = [
    { label: 'A', start: 0, end: 40, hasFailed: true },
    { label: 'B', readyAt: 20, start: 40, end: 80, note: 'late' },
    { label: 'abort', start: 60, end: 60, isMark: true },
    { label: 'C', start: 60 },
  ];

  expect(drawTimeline({ title: 'limit 2', rows, unit: 'ms' }).split('\n')).toEqual([
    'limit 2',
    '       0       20      40      60      80 ms',
    'A      ███████████████✗                   0-40 failed',
    'B              ········████████████████   40-80 late',
    'abort                          ▲          at 60',
    'C                              █████████… from 60',
  ]);
});

test('stays within 78 columns and a bounded height, whatever it is given', () => {
  const time = fc.integer({ min: 0, max: 10_000_000 });
  const row = fc
    .tuple(fc.lorem({ maxCount: 6 }), time, time, fc.lorem({ maxCount: 3 }))
    .map(([label, start, length, note]) => ({ label, start, end: start + length, note }));

  fc.assert(
    fc.property(fc.array(row, { maxLength: 60 }), (rows) => {
      const lines = drawTimeline({ title: 'title', rows, unit: 'ms' }).split('\n');
      expect(Math.max(...lines.map(({ length }) => length))).toBeLessThanOrEqual(78);
      expect(lines.length).toBeLessThan(50);
    }),
    { seed: 1 },
  );
});
