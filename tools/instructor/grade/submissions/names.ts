import { course } from '../../../harness/course/course';
import type { Kata } from '../../../harness/course/kata';

/** A file that is named after a kata, and what stands before and after that in its name. */
export interface KataFile {
  kata: Kata;
  before: string;
  after: string;
  /** False for a student's own tests, and for the code that a kata of kind "test" gives. */
  isAnswer: boolean;
}

const squeezed = (name: string): string => name.toLowerCase().replace(/[-_ ]/g, '');

export function isSpecFile(fileName: string): boolean {
  return /\.(spec|test|d|config)\.[cm]?[jt]s$/i.test(fileName);
}

/** Finds a kata's name however it is spelt: `bounded-pool`, `boundedPool`, `Bounded_Pool`. */
export function kataFile(
  fileName: string,
  katas: readonly Kata[] = course().katas,
): KataFile | undefined {
  const stem = /^([^.].{0,300})\.[cm]?[jt]s(?:\.txt)?$/is.exec(fileName)?.[1];
  if (!stem || /\.(spec|d|config)$/i.test(stem)) return undefined;
  // One kata's name may hold another's, so the longest counts.
  const letters = squeezed(stem);
  const kata = katas
    .filter(({ slug }) => letters.includes(squeezed(slug)))
    .sort((a, b) => b.slug.length - a.slug.length)
    .at(0);
  const slug = kata?.slug.replaceAll('-', '[-_ ]?');
  const match = kata && new RegExp(`^(.*?)[-_ .]*${slug}(.*)$`, 'is').exec(stem);
  if (!match) return undefined;

  const [, before, rest] = match;
  const untested = rest.replace(kata.kind === 'test' ? /[-_ .]test\b/i : /\.test\b/i, '');
  return {
    kata,
    // The kata's number alone, or the number of a copy, is nobody's name.
    before: before.padStart(2, '0') === kata.number ? '' : before,
    after: untested.replace(/^[-_ .]*(\(?\d\d?\)?$)?/, ''),
    isAnswer: (untested !== rest) === (kata.kind === 'test'),
  };
}

/** True for a name that belongs inside one person's submission, and so names no student. */
export function isPartOfSubmission(name: string): boolean {
  const lower = name.toLowerCase();
  return lower === 'katas' || course().katas.some(({ id, slug }) => lower === id || lower === slug);
}

/** A folder that comes with a starter or a clone, or that its commands make. It holds no answer. */
export function isProjectFolder(name: string): boolean {
  return /^(solutions|test|tools|labs|docs|backups|coverage|dist|\..+)$/i.test(name);
}
