import { course } from '../../../harness/course/course';
import type { Kata } from '../../../harness/course/kata';

/** What the prefix of a download's name says. */
export interface Upload {
  name: string;
  /** The platform's id of the student. */
  id: string;
  /** Canvas's id of the file. It grows with time. */
  attachment?: string;
  isLate: boolean;
  /** The file's own name, where the prefix stands before it. */
  rest: string;
}

const moodle = /^(?<name>.+?)_(?<id>\d+)_assignsubmission_[a-z]+_?(?<rest>.*)$/s;
const canvas =
  /^(?<name>[^_]*(?:_[^_\d][^_]*)*?)(?<late>_LATE)?_(?<id>\d+)_(?:(?<attachment>[1-9]\d*)_(?<rest>.+)|(?:link|text)\.html)$/s;
const anonymousCanvas =
  /^(?<late>LATE_)?(?<name>anon)_(?<id>[^_]+)_(?:(?<attachment>\d+)_)?(?<rest>.+)$/s;

/** Reads the prefix that Moodle or Canvas gives to a download. Canvas has only files. */
export function uploadOf(fileName: string, isFile: boolean = true): Upload | undefined {
  const forms = isFile ? [moodle, anonymousCanvas, canvas] : [moodle];
  const groups = forms.map((form) => form.exec(fileName)?.groups).find(Boolean);
  if (!groups) return undefined;
  const { name, id, attachment, late, rest = '' } = groups;
  return { name: name || '(no name)', id, attachment, isLate: Boolean(late), rest };
}

/** A file that is named after a kata, and what stands before and after that in its name. */
export interface KataFile {
  kata: Kata;
  before: string;
  after: string;
}

/** Each matches a kata's name however it is spelt: `bounded-pool`, `boundedPool`, `Bounded_Pool`. */
const patterns = course().katas.map((kata) => {
  const slug = kata.slug.replaceAll('-', '[-_ ]?');
  return {
    kata,
    pattern: new RegExp(`^(.*?)[-_ .]*${slug}[-_ .]*(.*?)\\.(?:[cm]?ts|ts\\.txt)$`, 'is'),
  };
});

export function isSpecFile(fileName: string): boolean {
  return /\.(spec|test|d|config)\.[cm]?[jt]s$/i.test(fileName);
}

export function kataFile(fileName: string): KataFile | undefined {
  if (isSpecFile(fileName) || fileName.startsWith('.') || fileName.length > 300) return undefined;
  for (const { kata, pattern } of patterns) {
    const [match, before, after] = pattern.exec(fileName) ?? [];
    // The kata's number alone, or the number of a copy, is nobody's name.
    const isNumber = /^\d\d?$/.test(before ?? '') && Number(before) === Number(kata.number);
    if (match) {
      return { kata, before: isNumber ? '' : before, after: after.replace(/^\(?\d\d?\)?$/, '') };
    }
  }
  return undefined;
}

/** True for a name that belongs inside one person's submission, and so names no student. */
export function isPartOfSubmission(name: string): boolean {
  const lower = name.toLowerCase();
  return lower === 'katas' || course().katas.some(({ id, slug }) => lower === id || lower === slug);
}

/** A folder that comes with a starter or a clone, or that its commands make. It holds no answer. */
export function isProjectFolder(name: string): boolean {
  return /^(solutions|test|tools|labs|docs|backups|coverage|\..+)$/i.test(name);
}
