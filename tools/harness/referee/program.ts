import { SourceMap, type SourceMapPayload } from 'node:module';
import { isError, shorten } from '../text';

/** A compiled answer. It is plain data, so it can be sent to another process or thread. */
export interface Program {
  file: string;
  path: string;
  source: string;
  code: string;
  map: string;
  /** Why the answer could not be compiled. */
  problem?: string;
}

export function quoteLine(
  { file, source }: Pick<Program, 'file' | 'source'>,
  line: number,
): string {
  return `${file}:${line}\n${line} │ ${shorten(source.split('\n')[line - 1]?.trim() ?? '', 70)}`;
}

/** Quotes the learner's line for a place in the compiled code, as a paragraph of its own. */
export function quotePlace(program: Program, line: number, column: number): string {
  const map = new SourceMap(JSON.parse(program.map) as SourceMapPayload);
  const entry = map.findEntry(line - 1, column);
  return 'originalLine' in entry ? `\n\n${quoteLine(program, entry.originalLine + 1)}` : '';
}

/** Quotes the innermost line of the learner's that an error's stack names, if there is one. */
export function quoteOrigin(program: Program, error: unknown): string {
  if (!isError(error) || program.problem) return '';
  const stack = String(error.stack).replace(/.*eval at .*/g, '');
  const frames = stack.split(`${program.path}:`).slice(1);
  const places = frames
    .map((frame) => /^(\d+):(\d+)/.exec(frame))
    .filter((place) => place !== null);
  return places.map(([, line, column]) => quotePlace(program, +line, +column)).find(Boolean) ?? '';
}
