import { isCopyOf } from '../../../harness/course/answers';
import type { Kata } from '../../../harness/course/kata';
import { gradingLimits as limits } from '../../../harness/limits';
import { folders } from '../../../harness/project';
import { isArchive, isContainer, Opener } from './archives';
import { otherBranches } from './branches';
import { type Choice, chooseAnswer, type Chooser, type Found } from './choose';
import type { Upload } from './layouts';
import { isProjectFolder, isSpecFile, kataFile } from './names';
import type { Submission } from './roster';
import { isFolder, type Item } from './tree';

/** What was found in one submission. */
export interface Work {
  submission: Submission;
  /** One for each kata that was looked for. */
  choices: Choice[];
  /** Those that concern no one kata. */
  notes: string[];
  /** Git branches that were not checked out, and so not read. */
  branches: string[];
}

/** Picks one student's answers out of all that they handed in, and notes every doubt. */
export async function collectWork(
  submission: Submission,
  katas: readonly Kata[],
  chooser: Chooser = { isStub: (answer) => isCopyOf(answer, folders.stubs) },
): Promise<Work> {
  using opener = new Opener();
  const work: Work = { submission, choices: [], notes: [], branches: [] };
  const found = await findFiles(work, opener);
  for (const kata of katas) work.choices.push(await chooseAnswer(kata, found, chooser));

  if (!submission.items.some(({ upload }) => upload)) work.notes.push(...severalPeopleNote(found));
  const graded = work.choices.map(({ path }) => path);
  work.notes.push(
    ...found.filter((each) => isStray(each) && !graded.includes(each.path)).map(strayNote),
  );
  return work;
}

/** All that there is to say about the files for these katas. */
export function notesOn({ notes, branches }: Work, choices: readonly Choice[]): string[] {
  const all = [...choices.flatMap((choice) => choice.notes), ...notes];
  if (choices.every(({ path }) => !path)) all.unshift('No kata file was found.');
  if (branches.length > 0 && choices.some(({ isWork }) => !isWork)) {
    all.push(`Only the git branch that is checked out was graded, not ${branches.join(', ')}.`);
  }
  if (all.length > limits.notes) all.push(`And ${all.splice(limits.notes).length} more notes.`);
  return all;
}

interface Place {
  parents: string[];
  archives: number;
  upload: Upload;
  setAsideIn?: string;
}

async function findFiles({ submission, notes, branches }: Work, opener: Opener): Promise<Found[]> {
  const found: Found[] = [];

  async function walk(item: Item, { parents, archives, upload, setAsideIn }: Place): Promise<void> {
    const path = [...parents, item.name].join('/');
    if (!isFolder(item) && !isContainer(item)) {
      const ownName = (parents.length === 0 && upload.fileName) || item.name;
      const named = kataFile(ownName);
      // An autograder may lack some katas. A file in such a kata's folder answers no other kata.
      const ownFolder = /(?:^|\/)(\d\d-([a-z-]+))\/\2(\.test)?\.ts$/.exec(path);
      if (!ownFolder || ownFolder[2] === named?.kata.slug) {
        found.push({ path, file: item, ownName, named, upload, setAsideIn });
      }
      return;
    }
    try {
      if (isFolder(item) && item.name === '.git') {
        return void branches.push(...(await otherBranches(item)));
      }
      const depth = archives + Number(isArchive(item));
      if (depth > limits.archiveDepth) {
        throw new Error(`it is more than ${limits.archiveDepth} archives deep`);
      }
      if (parents.length > limits.folderDepth) {
        throw new Error(`it is more than ${limits.folderDepth} folders deep`);
      }
      const children = await opener.list(item);
      // A student may be called "test", and any folder with katas/ in it is somebody's work.
      const isAside =
        (parents.length > 0 ? isProjectFolder(item.name) : item.name === folders.solutions) &&
        !children.some(({ name }) => name === folders.learner);
      const inside: Place = {
        parents: [...parents, item.name],
        archives: depth,
        upload,
        setAsideIn: setAsideIn ?? (isAside ? item.name : undefined),
      };
      for (const child of children) await walk(child, inside);
    } catch (error) {
      notes.push(`${path} was not read: ${(error as Error).message}.`);
    }
  }

  for (const item of submission.items) {
    await walk(item, { parents: [], archives: 0, upload: item.upload ?? {} });
  }
  return found;
}

/** A folder of several students can pass for one student, which must not happen silently. */
function severalPeopleNote(found: readonly Found[]): string[] {
  const kataFiles = found.filter(({ named, setAsideIn }) => named && !setAsideIn);
  const homes = [
    ...new Set(kataFiles.map(({ path }) => path.replace(/(katas\/)?(\d\d-[^/]+\/)?[^/]+$/i, ''))),
  ].sort();
  const separate = homes.filter((home, index) => !homes[index + 1]?.startsWith(home));
  if (separate.length < 2) return [];
  return [
    `There is work in ${separate.length} places, such as ${separate[0]} and ${separate[1]}. ` +
      'If those are different students, grade the folder that holds them by itself.',
  ];
}

/** A file that may have been meant as an answer: code, or something handed in by itself. */
function isStray({ path, file, named, setAsideIn }: Found): boolean {
  if (named || setAsideIn || isSpecFile(file.name)) return false;
  return (
    /(\.([cm]?[jt]sx?|txt|rar|7z|gz|xz|bz2|pdf|docx?)|onlinetext\.html)$/i.test(file.name) ||
    !path.includes('/')
  );
}

function strayNote({ path }: Found): string {
  return /\.(rar|7z|gz|xz|bz2)$/i.test(path)
    ? `${path} was not opened: only zip, tar and tar.gz are. Unpack it, and grade again.`
    : `${path} fits no kata, and was not graded. An answer is a .ts file named after its kata.`;
}
