import type { Kata } from '../../../harness/course/kata';
import { folders } from '../../../harness/project';
import type { Answer } from '../../../harness/course/answers';
import { chooseAnswer, type Found } from './choose';
import { isProjectFolder, isSpecFile, kataFile, uploadOf } from './names';
import { isFolder, type Item } from './tree';
import { isZip, limits, Opener } from './zip';

const maxNotes = 30;

export interface Collected {
  /** One for each kata, with no source where nothing was handed in. */
  answers: Answer[];
  notes: string[];
}

/** Picks one student's answers out of all that they handed in, and notes every doubt. */
export async function collectAnswers(
  items: readonly Item[],
  katas: readonly Kata[],
): Promise<Collected> {
  using opener = new Opener();
  const notes: string[] = [];
  const found = await findFiles(items, opener, notes);

  if (!items.some(({ name }) => uploadOf(name))) notes.push(...severalPeopleNote(found));
  const answers: Answer[] = [];
  for (const kata of katas) {
    answers.push(
      await chooseAnswer(
        kata,
        found.filter(({ named }) => named?.kata === kata),
        notes,
      ),
    );
  }
  if (answers.every(({ source }) => source === undefined)) notes.unshift('No kata file was found.');
  notes.push(...found.filter(isStray).map(strayNote));
  if (notes.length > maxNotes) notes.push(`And ${notes.splice(maxNotes).length} more notes.`);
  return { answers, notes };
}

async function findFiles(
  items: readonly Item[],
  opener: Opener,
  notes: string[],
): Promise<Found[]> {
  const found: Found[] = [];

  async function walk(
    item: Item,
    parents: string[],
    zipDepth: number,
    setAsideIn?: string,
  ): Promise<void> {
    const parts = [...parents, item.name];
    const path = parts.join('/');
    if (!isFolder(item) && !isZip(item)) {
      const named = kataFile(uploadOf(parts[parents.length])?.rest || parts[parents.length]);
      const upload = Number(uploadOf(parts[0])?.attachment ?? 0);
      found.push({ path, file: item, named, upload, setAsideIn });
      return;
    }
    try {
      const depth = zipDepth + Number(isZip(item));
      if (depth > limits.zipDepth) throw new Error(`it is more than ${limits.zipDepth} zips deep`);
      if (parents.length > limits.folderDepth) {
        throw new Error(`it is more than ${limits.folderDepth} folders deep`);
      }
      const children = await opener.list(item);
      // A student may be called "test", and any folder with katas/ in it is somebody's work.
      const isAside =
        (parents.length > 0 ? isProjectFolder(item.name) : item.name === folders.solutions) &&
        !children.some(({ name }) => name === folders.learner);
      for (const child of children) {
        await walk(child, parts, depth, setAsideIn ?? (isAside ? item.name : undefined));
      }
    } catch (error) {
      notes.push(`${path} was not read: ${(error as Error).message}.`);
    }
  }

  for (const item of items) await walk(item, [], 0);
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
  // The last is a kata in its place that this copy does not have, as in an autograder.
  if (named || setAsideIn || isSpecFile(file.name) || /\d\d-([a-z-]+)\/\1\.ts$/.test(path)) {
    return false;
  }
  return (
    /(\.([cm]?[jt]sx?|txt|rar|7z|tar|t?gz|pdf|docx?)|onlinetext\.html)$/i.test(file.name) ||
    !path.includes('/')
  );
}

function strayNote({ path }: Found): string {
  return /\.(rar|7z|tar|t?gz)$/i.test(path)
    ? `${path} was not opened: only zips are. Unpack it, and grade again.`
    : `${path} fits no kata, and was not graded. An answer is a .ts file named after its kata.`;
}
