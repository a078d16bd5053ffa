import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { filesIn, inProject } from '../project';
import { readState, writeState } from '../state';
import type { Answer } from './answers';
import { countPassed, type Status, type Verdict } from './verdict';

export interface Progress {
  status: Status;
  passed: number;
  total: number;
}

export function progressOf(verdict: Verdict): Progress {
  return { status: verdict.status, passed: countPassed(verdict), total: verdict.specs.length };
}

/** The files that decide a verdict, besides the answer. */
export function judgingFiles(): string[] {
  return ['test', 'tools/harness', 'package.json'].flatMap(filesIn);
}

let digest: string | undefined;

/** Changes with the specs, the harness, the packages and Node. It is worked out once. */
export function judgingDigest(): string {
  digest ??= judgingFiles()
    .reduce(
      (hash, file) => hash.update(file).update(readFileSync(inProject(file))),
      createHash('sha1').update(process.version),
    )
    .digest('hex');
  return digest;
}

/** Call this when one of `judgingFiles` has changed. */
export function forgetJudgingDigest(): void {
  digest = undefined;
}

/** Ties a remembered verdict to the answer and the specs that gave it, and to its own content. */
function seal(answer: Answer, verdict: unknown): string {
  const sealed = JSON.stringify([judgingDigest(), answer.source, verdict]);
  return createHash('sha1').update(sealed).digest('hex');
}

export function rememberVerdict(answer: Answer, verdict: Verdict): void {
  writeState(`progress/${answer.kata.id}.json`, { verdict, seal: seal(answer, verdict) });
}

/** The last verdict on exactly this code, if there is one. */
export function recallVerdict(answer: Answer): Verdict | undefined {
  const stored = readState(`progress/${answer.kata.id}.json`);
  return stored.seal === seal(answer, stored.verdict) ? (stored.verdict as Verdict) : undefined;
}
