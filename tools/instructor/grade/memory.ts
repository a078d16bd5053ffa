import { createHash } from 'node:crypto';
import { readFileSync, renameSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { type Answer, isCopyOf, readAnswer } from '../../harness/course/answers';
import type { Kata } from '../../harness/course/kata';
import { judgingDigest } from '../../harness/course/progress';
import type { Verdict } from '../../harness/course/verdict';
import type { SpecFiles } from '../../harness/engine/bundle';
import { Engine } from '../../harness/engine/engine';
import { withImports } from './private-specs';
import type { Judge } from './student';

interface Stored {
  /** Of the public specs, the harness and Node. */
  digest: string;
  verdicts: Record<string, Verdict>;
  copies: Record<string, boolean>;
}

function keyOf(...parts: unknown[]): string {
  return createHash('sha256').update(JSON.stringify(parts)).digest('base64url');
}

/**
 * What earlier runs found out, by content. It is kept with the grades: that folder is never among
 * the submissions, and no answer can read or write a file.
 */
export class Memory implements Disposable {
  /** How many of the students' answers this run judged, and how many it recalled. */
  readonly counts = { judged: 0, recalled: 0 };
  readonly #file: string;
  readonly #stored: Stored = { digest: judgingDigest(), verdicts: {}, copies: {} };
  readonly #originals = new Map<string, string>();
  #engine?: Promise<Engine>;
  #close?: () => void;

  constructor(out: string) {
    this.#file = path.join(out, '.verdicts.json');
    try {
      const stored = JSON.parse(readFileSync(this.#file, 'utf8')) as Stored;
      if (stored.digest === this.#stored.digest) this.#stored = stored;
    } catch {
      // It only saves time, so an unreadable file counts as empty.
    }
  }

  readonly isCopyOf = (answer: Answer, folder: string): boolean =>
    (this.#stored.copies[keyOf(this.#originalOf(answer.kata, folder), answer.source)] ??= isCopyOf(
      answer,
      folder,
    ));

  #originalOf(kata: Kata, folder: string): string {
    const place = kata.answerPath(folder);
    const key = this.#originals.get(place) ?? keyOf(readAnswer(kata, folder).source);
    this.#originals.set(place, key);
    return key;
  }

  /**
   * Gives a judge for each author: a student, or undefined for the references. No verdict passes from
   * one author to another, so that nothing a student's code does can reach someone else's mark.
   */
  async judges(specFiles: SpecFiles): Promise<(author?: string) => Judge> {
    const { verdicts } = this.#stored;
    const privateSpecs = new Map<string, string>();
    for (const [id, [, ...files]] of Object.entries(specFiles)) {
      if (files.length > 0) privateSpecs.set(id, keyOf((await withImports(files)).code));
    }
    return (author) => ({
      isCopyOf: this.isCopyOf,
      judge: async (answers, signal) => {
        const keys = answers.map(({ kata, source }) =>
          keyOf(author, kata.id, privateSpecs.get(kata.id), source),
        );
        const fresh = [...keys.keys()].filter((at) => !verdicts[keys[at]]);
        if (fresh.length > 0) {
          const engine = await (this.#engine ??= Engine.start(specFiles));
          this.#close = engine.close;
          const results = await engine.judge(
            fresh.map((at) => answers[at]),
            signal,
          );
          for (const [index, at] of fresh.entries()) verdicts[keys[at]] = results[index];
        }
        for (const [at, { source }] of answers.entries()) {
          if (author && source !== undefined) {
            this.counts[fresh.includes(at) ? 'judged' : 'recalled']++;
          }
        }
        return keys.map((key) => verdicts[key]);
      },
    });
  }

  [Symbol.dispose](): void {
    this.#close?.();
    try {
      writeFileSync(`${this.#file}.new`, JSON.stringify(this.#stored), { mode: 0o600 });
      renameSync(`${this.#file}.new`, this.#file);
    } catch {
      // If the file cannot be written, the next run is only slower.
    }
  }
}
