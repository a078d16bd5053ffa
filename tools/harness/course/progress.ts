import { createHash } from 'node:crypto';
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { inProject } from '../project';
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

/** `.katas/` only saves time and remembers hints, so a file that cannot be read is a blank. */
export function readState(name: string): Record<string, unknown> {
  try {
    return { ...(JSON.parse(readFileSync(inProject('.katas', name), 'utf8')) as object) };
  } catch {
    return {};
  }
}

export function writeState(name: string, state: object): void {
  const file = inProject('.katas', name);
  try {
    mkdirSync(path.dirname(file), { recursive: true });
    writeFileSync(file, JSON.stringify(state));
  } catch {
    // A read-only folder must not cost the learner a verdict.
  }
}

let specsDigest: string | undefined;

/** Ties a remembered verdict to the answer and the specs that gave it, and to its own content. */
function seal(answer: Answer, { status, passed, total }: Partial<Progress>): string {
  specsDigest ??= ['test', 'tools/harness']
    .flatMap((folder) =>
      readdirSync(inProject(folder), { recursive: true, encoding: 'utf8' })
        .filter((file) => /\.(ts|cjs)$/.test(file))
        .map((file) => inProject(folder, file)),
    )
    .reduce((hash, file) => hash.update(readFileSync(file)), createHash('sha1'))
    .digest('hex');
  const sealed = JSON.stringify([specsDigest, answer.source, status, passed, total]);
  return createHash('sha1').update(sealed).digest('hex');
}

export function rememberProgress(answer: Answer, verdict: Verdict): void {
  const progress = progressOf(verdict);
  writeState(`progress/${answer.kata.id}.json`, { ...progress, seal: seal(answer, progress) });
}

/** The last verdict on exactly this code, if there is one. */
export function recallProgress(answer: Answer): Progress | undefined {
  const stored = readState(`progress/${answer.kata.id}.json`);
  return stored.seal === seal(answer, stored) ? (stored as unknown as Progress) : undefined;
}
