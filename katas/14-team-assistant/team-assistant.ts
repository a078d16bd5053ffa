/** How often each keyword occurs. */
export type Counts = Map<string, number>;

export interface Services {
  clock: { now(): number };
  read: (name: string, signal: AbortSignal) => Promise<string>;
  isKeyword: (word: string) => boolean;
  /** Resolves with the id of what it saved. */
  save: (counts: Counts) => Promise<string>;
  notify: (id: string) => Promise<void>;
}

export interface Limits {
  maxReads: number;
  sliceMs: number;
  deadlineMs: number;
}

/** Adds the keywords of one line to `counts`. This is the work that keeps the thread busy. */
function countLine(line: string, counts: Counts, { isKeyword }: Services): void {
  for (const [word] of line.toLowerCase().matchAll(/[\p{L}\p{M}]+/gu)) {
    if (isKeyword(word)) counts.set(word, (counts.get(word) ?? 0) + 1);
  }
}

/**
 * Counts the keywords of the named documents, and resolves with the id of the saved counts.
 * Build it a step at a time. README.md, beside this file, has the whole contract.
 *
 * 1. Read `maxReads` at a time, count in slices of `sliceMs`, save, then notify.
 * 2. Stop when `signal` aborts, unless the save has begun.
 * 3. Stop in the same way after `deadlineMs`, or when a read fails, and leave nothing behind.
 * 4. Keep to the fine print.
 */
export async function summarize(
  names: readonly string[],
  services: Services,
  limits: Limits,
  signal: AbortSignal,
): Promise<string> {
  throw new Error('not implemented');
}
