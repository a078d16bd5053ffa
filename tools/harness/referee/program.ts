import { SourceMap, type SourceMapPayload } from 'node:module';
import { isError, shorten } from '../text';
import type { Failure, Line } from './results';

/** A compiled answer. It is plain data, so it can be sent to another process or thread. */
export interface Program {
  file: string;
  path: string;
  source: string;
  code: string;
  /** The code before the guard's calls were put in, for probes to be put in instead. */
  plainCode: string;
  map: string;
  /** Why the answer could not be compiled. */
  problem?: Failure;
}

export function lineOf({ file, source }: Pick<Program, 'file' | 'source'>, number: number): Line {
  return { file, number, text: shorten(source.split('\n')[number - 1]?.trim() ?? '', 200) };
}

const maps = new WeakMap<Program, SourceMap>();

/** The learner's line for a place in the compiled code, if it has one. */
export function linesAt(program: Program, line: number, column: number): Line[] {
  const map = maps.get(program) ?? new SourceMap(JSON.parse(program.map) as SourceMapPayload);
  maps.set(program, map);
  const entry = map.findEntry(line - 1, column);
  return 'originalLine' in entry ? [lineOf(program, entry.originalLine + 1)] : [];
}

/** The innermost line of the learner's that an error's stack names, if there is one. */
export function originOf(program: Program, error: unknown): Line[] {
  if (program.problem) return [];
  const frames = stackOf(error)
    .replace(/.*eval at .*/g, '')
    .split(`${program.path}:`)
    .slice(1);
  return frames
    .map((frame) => /^(\d+):(\d+)/.exec(frame))
    .flatMap((place) => (place ? linesAt(program, +place[1], +place[2]) : []))
    .slice(0, 1);
}

function stackOf(error: unknown): string {
  try {
    return isError(error) ? String(error.stack) : '';
  } catch {
    return '';
  }
}
