import { UserError } from '../../../harness/user-error';
import { isPartOfSubmission, isProjectFolder, kataFile, uploadOf } from './names';
import { ownersOf, ownName } from './owners';
import { isFolder, type Item } from './tree';
import { byName, isZip, Opener } from './zip';

export interface Submission {
  name: string;
  /** The platform's id, or empty. */
  id: string;
  isLate?: boolean;
  items: Item[];
}

export interface Roster {
  submissions: Submission[];
  /** How the input was read, where that was not plain. */
  notes: string[];
}

/** More folders and zips than this are students, not downloads, and need not be opened twice. */
const maxDownloads = 20;

const isContainer = (item: Item): boolean => isFolder(item) || isZip(item);
const isUpload = (item: Item): boolean => uploadOf(item.name, !isFolder(item)) !== undefined;

/** Finds out who handed in what. The items can be read for as long as `opener` is open. */
export async function readRoster(root: Item, opener: Opener): Promise<Roster> {
  if (!isContainer(root)) throw new UserError(`${root.name} is neither a folder nor a zip.`);
  let items = await opener.list(root).catch((error: Error) => {
    throw new UserError(`${root.name} could not be read: ${error.message}.`);
  });
  if (isOneSubmission(items)) {
    return { submissions: [{ name: ownName(root), id: '', items: [root] }], notes: [] };
  }

  const notes: string[] = [];
  for (let depth = 0; depth < 3; depth++) {
    const containers = items.filter(isContainer).length;
    if (containers > maxDownloads) break;
    const opened: Item[] = [];
    for (const item of items) {
      const isClass = await holdsClass(item, containers === 1);
      if (isClass) notes.push(`${item.name} was read as holding several students' work.`);
      opened.push(...(isClass ? await opener.list(item) : [item]));
    }
    if (opened.every((item, index) => item === items[index])) break;
    items = opened;
  }
  notes.push(
    ...items.filter(isPaperwork).map(({ name }) => `${name} is no submission, and was left out.`),
  );
  return { submissions: group(items.filter((item) => !isPaperwork(item))), notes };
}

/** True for the inside of a starter, or of a `katas` folder, with nobody else's work beside it. */
function isOneSubmission(items: readonly Item[]): boolean {
  const names = items.filter(isContainer).map(({ name }) => name);
  return (
    names.some(isPartOfSubmission) &&
    names.every((name) => isPartOfSubmission(name) || isProjectFolder(name))
  );
}

/** True for a platform's download, or for the one folder that the whole class was put in. */
async function holdsClass(item: Item, isAlone: boolean): Promise<boolean> {
  if (!isContainer(item) || isUpload(item)) return false;
  using peek = new Opener();
  const inside = await peek.list(item).catch((): Item[] => []);
  if (inside.some(({ name }) => isPartOfSubmission(name) || name === 'package.json')) return false;
  if (inside.filter(isUpload).length > inside.length / 2) return true;
  if (!isAlone || inside.some(({ name }) => kataFile(name)?.before === '')) return false;
  const people = inside.filter(
    (child) => (isContainer(child) || kataFile(child.name)) && !isProjectFolder(child.name),
  );
  return people.length > 1 || (people.length === 1 && (await holdsClass(people[0], true)));
}

function isPaperwork(item: Item): boolean {
  return (
    !isContainer(item) &&
    !isUpload(item) &&
    /^(\..*|index\.html|readme.*|.*\.(csv|xlsx))$/i.test(item.name)
  );
}

function group(items: readonly Item[]): Submission[] {
  const submissions = new Map<string, Submission>();
  for (const [index, { key, name, id, isLate }] of ownersOf(items).entries()) {
    const submission = submissions.get(key) ?? { name, id, items: [] };
    submission.items.push(items[index]);
    submission.isLate ||= isLate;
    submissions.set(key, submission);
  }
  return [...submissions.values()].sort((a, b) => byName(a.name, b.name) || byName(a.id, b.id));
}
