// The files of .katas/, in which commands remember things between runs.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { inProject } from './project';

/** `.katas/` only saves time and remembers hints, so an unreadable file counts as empty. */
export function readState(name: string): Record<string, unknown> {
  try {
    return { ...(JSON.parse(readFileSync(inProject('.katas', name), 'utf8')) as object) };
  } catch {
    return {};
  }
}

/** Returns whether the file could be written. */
export function writeState(name: string, state: object): boolean {
  const file = inProject('.katas', name);
  try {
    mkdirSync(path.dirname(file), { recursive: true });
    writeFileSync(file, JSON.stringify(state));
    return true;
  } catch {
    // A read-only folder must not cost the learner a verdict.
    return false;
  }
}
