import { mkdirSync, renameSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Counts, Services } from 'katas/14-team-assistant/team-assistant';
import { readDocument } from './documents';

export interface Settings {
  folder: string;
  /** Where the counts are saved. */
  outFile: string;
  /** Added to every read. */
  slowMs: number;
}

/** What the services saw of the job. Times are in ms. */
export interface Summary {
  /** The commonest first. */
  keywords: [word: string, count: number][];
  reads: { peak: number; wallMs: number; sumMs: number };
  slices: { count: number; longestMs: number; wallMs: number };
  saveMs: number;
  isNotified: boolean;
}

const commonWords = new Set(
  `about after also been before both does each from have here into just more most much must only
  other over same should some such than that their them then there these they this those very were
  what when where which while will with would your`.split(/\s+/),
);

/** Services on a real disk and a real clock. They fill in `summary` as they are used. */
export function realServices(settings: Settings): { services: Services; summary: Summary } {
  const summary: Summary = {
    keywords: [],
    reads: { peak: 0, wallMs: 0, sumMs: 0 },
    slices: { count: 0, longestMs: 0, wallMs: 0 },
    saveMs: 0,
    isNotified: false,
  };
  const services: Services = {
    clock: performance,
    read: timedRead(settings, summary.reads),
    isKeyword: timedFilter(summary.slices),
    save: (counts) => {
      const start = performance.now();
      summary.keywords = ranked(counts);
      writeWhole(settings.outFile, JSON.stringify(Object.fromEntries(summary.keywords), null, 2));
      summary.saveMs = performance.now() - start;
      return Promise.resolve(path.parse(settings.outFile).name);
    },
    notify: () => {
      summary.isNotified = true;
      return Promise.resolve();
    },
  };
  return { services, summary };
}

function timedRead({ folder, slowMs }: Settings, reads: Summary['reads']): Services['read'] {
  let firstStart: number | undefined;
  let running = 0;
  return async (name, signal) => {
    const start = performance.now();
    firstStart ??= start;
    reads.peak = Math.max(reads.peak, ++running);
    if (slowMs > 0) await sleep(slowMs, undefined, { signal });
    const text = await readDocument(folder, name, signal);
    running--;
    reads.sumMs += performance.now() - start;
    reads.wallMs = performance.now() - firstStart;
    return text;
  };
}

function timedFilter(slices: Summary['slices']): Services['isKeyword'] {
  let firstStart: number | undefined;
  let sliceStart: number | undefined;
  return (word) => {
    const now = performance.now();
    firstStart ??= now;
    if (sliceStart === undefined) {
      sliceStart = now;
      slices.count++;
      setImmediate(() => (sliceStart = undefined));
    }
    slices.longestMs = Math.max(slices.longestMs, now - sliceStart);
    slices.wallMs = now - firstStart;
    // Length says little outside English: a Chinese word is often two characters.
    return /[^a-z]/.test(word) || (word.length > 3 && !commonWords.has(word));
  };
}

function ranked(counts: Counts): Summary['keywords'] {
  return [...counts].sort(([a, countA], [b, countB]) => countB - countA || (a < b ? -1 : 1));
}

/** A rename replaces a file in one step, so nobody ever sees half of it. */
function writeWhole(file: string, text: string): void {
  const draft = `${file}.${process.pid}.tmp`;
  mkdirSync(path.dirname(file), { recursive: true });
  writeFileSync(draft, `${text}\n`);
  renameSync(draft, file);
}
