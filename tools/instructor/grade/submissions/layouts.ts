// How each platform names the entries of its download.
import { parse } from 'yaml';
import { gradingLimits } from '../../../harness/limits';
import { UserError } from '../../../harness/user-error';
import { isFolder, type Item, textOf } from './tree';

export type Platform = 'Canvas' | 'Moodle' | 'Brightspace' | 'Blackboard' | 'Gradescope';

/** What an entry's name says of the upload that it came in. */
export interface Upload {
  /** The file's own name, where the platform's prefix stands before it. */
  fileName?: string;
  /** Greater for a later upload. */
  order?: number;
  /** In ms. A time that the platform gives without a zone is taken as this computer's. */
  time?: number;
  isLate?: boolean;
}

export interface Person {
  name: string;
  /** What else a gradebook may know them by, such as a user name or an address. */
  keys: string[];
}

export interface Owner {
  /** Equal for the entries of one student. */
  key: string;
  name: string;
  /** The platform's id, or empty. */
  id: string;
  /** Several for a group. Without it, there is one person, known by `name`. */
  people?: Person[];
  /** Where the platform's bulk upload expects this student's feedback. */
  feedbackPath?: string;
  /** For the instructor: why this may not be one student. */
  doubt?: string;
  upload?: Upload;
  isReceipt?: boolean;
}

/** For each entry its owner, or undefined if it is not named in this way. */
type Owners = (Owner | undefined)[];

export const layouts: Record<Platform, (entries: readonly Item[]) => Owners | Promise<Owners>> = {
  Moodle: (entries) => entries.map(moodleOwner),
  Brightspace: (entries) => entries.map(brightspaceOwner),
  Blackboard: blackboardOwners,
  Gradescope: gradescopeOwners,
  Canvas: canvasOwners,
};

/** `Ada Okafor_31_assignsubmission_file/`, or flat with the file's name after it. */
function moodleOwner(entry: Item): Owner | undefined {
  const match = /^(.+?)(?:_(\d+))?_assignsubmission_[a-z]+_?(.*)$/s.exec(entry.name);
  if (!match) return undefined;
  const [, name, id = '', fileName] = match;
  const owner = { key: `${id} ${name}`, name, id, upload: { fileName } };
  if (id) return { ...owner, feedbackPath: moodleFeedbackPath(name, id) };
  return { ...owner, doubt: "It has no number, like Moodle's group for all who are in no group." };
}

export function moodleFeedbackPath(name: string, id: string): string {
  return `${name.replace(/[_/\\]/g, ' ')}_${id}_assignsubmission_file/feedback.txt`;
}

/** `31001-8842 - Ada Okafor - Mar 3, 2026 915 AM/`, or flat with ` - ` and the file's name. */
function brightspaceOwner(entry: Item): Owner | undefined {
  const match = /^((\d+)-\d+ - (.+?) ?- ([^-]*\d{4}[^-]*?))(?: - (.+))?$/s.exec(entry.name);
  if (!match) return undefined;
  const [, prefix, id, name, date, fileName] = match;
  const isEnglish = /\b(Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)/.test(date);
  const withColon = date.replace(/(\d{4},? \d\d?)(\d\d)\b/, '$1:$2').replace(/\s/g, ' ');
  const time = (isEnglish && Date.parse(withColon)) || undefined;
  const feedbackPath = `${prefix} - feedback.txt`;
  return { key: id, name, id, feedbackPath, upload: { fileName, time, order: time } };
}

/** `Title_aokafor_attempt_2026-03-03-09-15-00_file`, and a `.txt` receipt for each attempt. */
async function blackboardOwners(entries: readonly Item[]): Promise<Owners> {
  const form = /^(.+_.+?)_attempt_(\d{4}-\d\d-\d\d)-(\d\d-\d\d-\d\d)(?:_(.+)|\.txt)$/s;
  const matches = entries.map(({ name }) => form.exec(name));
  const receipts = new Map<string, { name: string; id: string }>();
  for (const [index, entry] of entries.entries()) {
    const [, stem, , , fileName] = matches[index] ?? [];
    if (!stem || fileName || isFolder(entry)) continue;
    const [, name, id] = /^.*?: *(.+) \((.+)\)/.exec(await textOf(entry).catch(() => '')) ?? [];
    if (id && stem.endsWith(`_${id}`)) receipts.set(stem, { name, id });
  }

  // Both the title and a user name may hold "_". The title is what all entries share.
  const stems = matches.flatMap((match) => (match ? [match[1].split('_')] : []));
  const titleWords = stems[0]?.findIndex((word, at) =>
    stems.some((words) => words[at] !== word || at === words.length - 1),
  );
  return matches.map((match) => {
    if (!match) return undefined;
    const [, stem, date, clock, fileName] = match;
    const userName = stem.split('_').slice(titleWords).join('_');
    const { name, id } = receipts.get(stem) ?? { name: userName, id: userName };
    const time = Date.parse(`${date}T${clock.replaceAll('-', ':')}`) || undefined;
    const upload = { fileName, time, order: time };
    return { key: id, name, id, people: [{ name, keys: [id] }], upload, isReceipt: !fileName };
  });
}

interface GradescopeRecord {
  ':submitters'?: Partial<Record<':name' | ':sid' | ':email', string>>[];
  ':created_at'?: string;
}

export const gradescopeMetadata = 'submission_metadata.yml';

/** `submission_9001/`, with the names in a file beside the folders. */
async function gradescopeOwners(entries: readonly Item[]): Promise<Owners> {
  const file = entries.find(({ name }) => name === gradescopeMetadata);
  if (!file || isFolder(file)) return [];
  const options = { schema: 'failsafe', logLevel: 'error', uniqueKeys: false } as const;
  const records = await textOf(file, gradingLimits.archiveMb * 2 ** 20)
    .then((text) => parse(text, options) as Record<string, GradescopeRecord | undefined> | null)
    .catch((error: Error) => {
      throw new UserError(`${gradescopeMetadata} could not be read: ${error.message}`);
    });
  return entries.map(({ name: key }) => {
    const number = /^submission_(\d+)$/.exec(key)?.[1];
    if (!number) return undefined;
    const { ':submitters': submitters, ':created_at': created = '' } = records?.[key] ?? {};
    if (!Array.isArray(submitters) || submitters.length === 0) {
      return { key, name: key, id: number, doubt: `${gradescopeMetadata} names nobody for it.` };
    }
    const people = submitters.map((person) => ({
      name: person[':name'] ?? key,
      keys: [person[':sid'] ?? '', person[':email'] ?? ''],
    }));
    const name = people.map((person) => person.name).join(' & ');
    const id = people.flatMap(({ keys: [sid] }) => sid || []).join(' & ') || number;
    return { key, name, id, people, upload: { time: Date.parse(created) || undefined } };
  });
}

/** What Canvas puts before a file's name, for a quiz, for anonymous marking and for text or a link. */
const canvasForms = [
  /^(?<name>.*?)(?<id>\d+)_question_\d+_(?<file>\d+)_(?<rest>.+)$/s,
  /^(?<late>LATE_)?(?<name>anon)_(?<id>[^_]+)_(?:(?<file>\d+)_)?(?<rest>.+)$/s,
  /^(?<name>.*?)(?<late>_LATE)?_(?<id>\d+)_(?<rest>(?:link|text)\.html)$/s,
];

/** `okaforada[_LATE]_1201_90011_file`: the user's number, then the file's, which grows with time. */
function canvasOwners(entries: readonly Item[]): Owners {
  // A group's name may end in a number, and a file's name may start with one. The numbers of
  // files are the longest, and have much the same length throughout one download.
  const lengths = entries
    .flatMap(({ name }) => /(?:_\d+){2,}(?=_)/.exec(name) ?? [])
    .map((numbers) =>
      Math.max(
        ...numbers
          .split('_')
          .slice(2)
          .map(({ length }) => length),
      ),
    )
    .sort((a, b) => a - b);
  const usual = lengths[(lengths.length - 1) >> 1] ?? 1;
  const uploadForms = [`{${usual - 1}}`, `{${Math.max(usual - 2, 0)},}`, '*'].map(
    (digits) =>
      new RegExp(
        `^(?<name>.*?)(?<late>_LATE)?_(?<id>\\d+)_(?<file>[1-9]\\d${digits})_(?!\\d{${usual}}_)(?<rest>.+)$`,
        's',
      ),
  );
  const forms = [...canvasForms, ...uploadForms];
  const parts = entries.map((entry) => {
    const part = forms.map((form) => form.exec(entry.name)?.groups).find(Boolean);
    // In `bounded_pool_2026_10_05.ts` the numbers are a date.
    const isDate = /^20\d\d \d\d?$/.test(`${part?.id} ${part?.file}`);
    return isFolder(entry) || isDate ? undefined : part;
  });

  // `cs_101_2026_ada.zip` fits too. But in Canvas, a number stands for one person or one file.
  const names = new Map<string, Set<string>>();
  const meanings = parts.map((part) => {
    const pairs = part ? [[part.id, part.name]] : [];
    if (part?.file) pairs.push([`${part.id} ${part.file}`, part.rest]);
    return pairs.map(([number, name]) => {
      names.set(number, (names.get(number) ?? new Set<string>()).add(name));
      return names.get(number) as Set<string>;
    });
  });
  return parts.map((part, index) => {
    if (!part || meanings[index].some(({ size }) => size > 1)) return undefined;
    const { name, id, file, late, rest } = part;
    return {
      key: id,
      name: name || '(no name)',
      id,
      feedbackPath: file && `${entries[index].name.slice(0, -rest.length)}feedback.txt`,
      upload: { fileName: rest, order: Number(file ?? 0), isLate: Boolean(late) },
    };
  });
}
