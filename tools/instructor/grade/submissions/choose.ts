import { type Answer, readAnswer } from '../../../harness/course/answers';
import { course } from '../../../harness/course/course';
import type { Kata } from '../../../harness/course/kata';
import { gradingLimits } from '../../../harness/limits';
import { folders } from '../../../harness/project';
import { UserError } from '../../../harness/user-error';
import type { Upload } from './layouts';
import type { KataFile } from './names';
import { byName, type FileItem, textOf } from './tree';

/** A file in a submission. */
export interface Found {
  path: string;
  file: FileItem;
  /** The file's name, without what a platform put before it. */
  ownName: string;
  named: KataFile | undefined;
  upload: Upload;
  /** The folder it lies in, such as `solutions`, if no answer counts there. */
  setAsideIn: string | undefined;
}

/** What a student handed in for one kata. */
export interface Choice {
  /** It has no source where nothing was handed in. */
  answer: Answer;
  /** Where the file lies in the download. */
  path?: string;
  /** The first upload that held this very code. */
  upload?: Upload;
  /** False for a missing file, an empty one and the stub. */
  isWork: boolean;
  notes: string[];
}

interface ChosenFile {
  /** Its name, or the end of its path. */
  file: string;
  /** Which override chose it, for errors. */
  where: string;
}

export interface Chooser {
  isStub: (answer: Answer) => boolean;
  /** Those that the instructor has chosen, by kata id. */
  files?: Record<string, ChosenFile>;
}

type Candidate = Found & { source?: string; isWork?: boolean };

/** Orders the files that could be one kata's answer, likeliest first. */
function byLikelihood(kata: Kata): (a: Candidate, b: Candidate) => number {
  const merits = ({ upload, path, isWork, named }: Candidate): number[] => [
    Number(isWork ?? true),
    upload.order ?? 0,
    Number(`/${path}`.toLowerCase().endsWith(`/${kata.answerPath()}`)), // What `npm test` judges.
    -path.split('/').length,
    Number(named?.after === ''),
    Number(!/js$/i.test(path)), // Beside a .ts file, it is the compiler's.
  ];
  const stem = ({ path }: Found): string => path.replace(/\.[a-z.]+$/i, '');
  return (a, b) => {
    const ofA = merits(a);
    const difference = merits(b)
      .map((merit, index) => merit - ofA[index])
      .find(Boolean);
    // The last by name is the highest-numbered copy.
    return difference ?? byName(stem(b), stem(a));
  };
}

const exportedNames = new WeakMap<Kata, string[]>();

/** Whether the code names anything that the kata's stub exports. Undefined if that exports nothing. */
function isAbout(kata: Kata, source: string): boolean | undefined {
  if (!exportedNames.has(kata)) {
    const stub = readAnswer(kata, folders.stubs).source ?? '';
    exportedNames.set(kata, stub.match(/(?<=^export (async )?(function|class|const) )\w+/gm) ?? []);
  }
  const names = exportedNames.get(kata) ?? [];
  return names.length > 0 ? new RegExp(`\\b(${names.join('|')})\\b`).test(source) : undefined;
}

function chosenByInstructor(found: readonly Found[], { file, where }: ChosenFile): Found[] {
  const files = found.filter(
    ({ path, ownName }) => ownName === file || `/${path}`.endsWith(`/${file}`),
  );
  if (files.length === 1) return [{ ...files[0], named: undefined, setAsideIn: undefined }];
  const choices = files.length > 0 ? files : found.filter(({ setAsideIn }) => !setAsideIn);
  const list = choices.slice(0, gradingLimits.candidates).map(({ path }) => `\n  ${path}`);
  throw new UserError(
    `${where}: ${files.length} of that student's files are called "${file}". They handed in:${list.join('') || ' nothing.'}`,
  );
}

/** Picks this kata's answer among a student's files, and notes any doubt. */
export async function chooseAnswer(
  kata: Kata,
  all: readonly Found[],
  { isStub, files: wanted = {} }: Chooser,
): Promise<Choice> {
  const notes: string[] = [];
  const answerOf = (source?: string): Answer => ({ kata, file: kata.answerPath(), source });
  const found =
    kata.id in wanted
      ? chosenByInstructor(all, wanted[kata.id])
      : all.filter(({ named }) => named?.kata === kata && named.isAnswer);
  const files = found.filter(({ setAsideIn }) => !setAsideIn).sort(byLikelihood(kata));
  if (files.length > gradingLimits.candidates) {
    notes.push(`only ${gradingLimits.candidates} of its ${files.length} files were looked at.`);
  }

  const candidates: Candidate[] = [];
  for (const each of files.slice(0, gradingLimits.candidates)) {
    try {
      const source = await textOf(each.file);
      // A kata's name can be a common word, as in `retry-helpers.ts`.
      if ((each.named?.before || each.named?.after) && isAbout(kata, source) === false) {
        notes.push(`${each.path} was not graded: it has none of the kata's functions.`);
      } else {
        const isWork = source.trim() !== '' && !isStub(answerOf(source));
        candidates.push({ ...each, source, isWork });
      }
    } catch (error) {
      notes.push(`${each.path} was not read: ${(error as Error).message}.`);
    }
  }
  const { path, source, upload, isWork = false } = candidates.sort(byLikelihood(kata)).at(0) ?? {};

  // Work that a later attempt has replaced leaves no doubt.
  const rivals = candidates.filter(
    (each) => each.isWork && each.source !== source && each.upload.time === upload?.time,
  );
  if (rivals.length > 0) {
    const others = rivals.map((rival) => rival.path).join(' or ');
    notes.push(`more than one file could be the answer. Graded ${path}, not ${others}.`);
  }
  const aside = found.find(({ setAsideIn }) =>
    path ? !isWork && setAsideIn === 'backups' : setAsideIn,
  );
  if (aside) notes.push(`${aside.path} does not count, since it is in ${aside.setAsideIn}/.`);
  if (source && isAbout(kata, source) === false) {
    const other = course().katas.find((each) => isAbout(each, source));
    if (other) notes.push(`${path} looks like an answer to ${other.slug}. Is it misnamed?`);
  }
  return {
    answer: answerOf(source),
    path,
    upload: candidates.findLast((each) => each.source === source)?.upload,
    isWork,
    notes: notes.map((note) => `${kata.slug}: ${note}`),
  };
}
