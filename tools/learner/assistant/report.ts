import { plural, printable, shorten } from '../../harness/text';
import type { Summary } from './services';

const shownKeywords = 10;
const barWidth = 20;
/** Wide characters take two columns each, and the line must still fit in 80. */
const maxWordLength = 22;

export function keywordChart({ keywords }: Summary): string {
  if (keywords.length === 0) return 'There are no keywords in these documents.';
  const [[, most]] = keywords;
  const lines = keywords.slice(0, shownKeywords).map(([word, count]) => {
    const figure = String(count).padStart(String(most).length);
    const bar = '█'.repeat(Math.ceil((count / most) * barWidth)).padEnd(barWidth);
    return `  ${figure}  ${bar}  ${shorten(printable(word), maxWordLength)}`;
  });
  return [`The commonest of ${plural(keywords.length, 'keyword')}:`, ...lines].join('\n');
}

export function timingTable({ reads, slices, saveMs }: Summary, totalMs: number): string {
  const rows: [stage: string, ms: number, note: string][] = [
    ['read', reads.wallMs, `at most ${reads.peak} at once, summing to ${duration(reads.sumMs)}`],
    [
      'count',
      slices.wallMs,
      `in ${plural(slices.count, 'slice')}, the longest ${duration(slices.longestMs)}`,
    ],
    ['save', saveMs, ''],
    ['in all', totalMs, ''],
  ];
  const lines = rows.map(([stage, ms, note]) =>
    `  ${stage.padEnd(6)}  ${duration(ms).padStart(10)}  ${note}`.trimEnd(),
  );
  return ['Where the time went:', ...lines].join('\n');
}

function duration(ms: number): string {
  return `${ms.toFixed(1)} ms`;
}
