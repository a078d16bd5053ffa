import { gradingLimits } from '../../../harness/limits';
import { UserError } from '../../../harness/user-error';
import { isContainer, type Opener, peek } from './archives';
import { gradescopeMetadata, layouts, type Owner, type Platform, type Upload } from './layouts';
import { isPartOfSubmission, isProjectFolder, kataFile } from './names';
import { plainOwners, unnamed } from './plain-layout';
import { byName, type Item } from './tree';

export interface Submission extends Omit<Owner, 'key' | 'upload' | 'isReceipt'> {
  items: (Item & { upload?: Upload })[];
  /** The download did not state the alphabet of the name. */
  mayBeGarbled?: boolean;
}

export interface Roster {
  /** Undefined for a folder, an archive or loose files for each student. */
  platform: Platform | undefined;
  submissions: Submission[];
  /** How the input was read, where that was not plain. */
  notes: string[];
}

/** Finds out who handed in what. The items can be read for as long as `opener` is open. */
export async function readRoster(root: Item, opener: Opener): Promise<Roster> {
  if (!isContainer(root)) throw new UserError(`${root.name} is no folder, zip or tar archive.`);
  const notes: string[] = [];
  const all = await unwrapped(root, opener, notes);
  const entries = isOneSubmission(all) ? [root] : all;
  const { platform, owners, doubts } = await recognise(entries);

  const unclaimed = entries.filter((_, index) => !owners[index]);
  for (const { name } of unclaimed.filter(isPaperwork)) {
    const isExpected = platform && ['index.html', gradescopeMetadata].includes(name);
    if (!isExpected) notes.push(`${name} is no submission, and was left out.`);
  }
  const others = unclaimed.filter((entry) => !isPaperwork(entry));
  const claims = [
    ...entries.flatMap((entry, index) => (owners[index] ? { entry, owner: owners[index] } : [])),
    ...(await plainOwners(others)).map((owner, index) => ({
      entry: others[index],
      owner: { ...owner, key: `/${owner.key}`, doubt: doubts.get(others[index]) ?? owner.doubt },
    })),
  ];

  const submissions = new Map<string, Submission>();
  for (const { entry, owner } of claims) {
    const { key, upload, isReceipt, ...student } = owner;
    const submission = submissions.get(key) ?? {
      ...student,
      name: student.name.normalize(),
      items: [],
      mayBeGarbled: opener.doubtfulNames.has(entry.name) && /\P{ASCII}/u.test(student.name),
    };
    if (!isReceipt) submission.items.push({ ...entry, upload });
    submissions.set(key, submission);
  }
  return {
    platform,
    submissions: [...submissions.values()].sort(
      (a, b) => byName(a.name, b.name) || byName(a.id, b.id),
    ),
    notes,
  };
}

interface Recognised {
  platform?: Platform;
  owners: (Owner | undefined)[];
  /** About the entries that are not named like the rest. */
  doubts: Map<Item, string>;
}

/** The first platform whose way of naming fits at least half of the entries. */
async function recognise(entries: readonly Item[]): Promise<Recognised> {
  const doubts = new Map<Item, string>();
  for (const platform of Object.keys(layouts) as Platform[]) {
    const owners = await layouts[platform](entries);
    const fitting = entries.filter((_, index) => owners[index]);
    const others = entries.filter((entry, index) => !owners[index] && !isPaperwork(entry));
    const isMost = fitting.length > 0 && fitting.length >= others.length;
    const doubt = isMost
      ? `It is not named as ${platform} names the rest. Whose work is it?`
      : `It is named as ${platform} would, but the rest is not. Is it one student's work?`;
    for (const entry of isMost ? others : fitting) doubts.set(entry, doubt);
    if (isMost) return { platform, owners, doubts };
  }
  return { owners: [], doubts };
}

/** The entries of the class, out of any folders and downloads that lie round them. */
async function unwrapped(root: Item, opener: Opener, notes: string[]): Promise<Item[]> {
  const list = (item: Item): Promise<Item[]> =>
    opener.list(item).catch((error: Error) => {
      throw new UserError(`${item.name} could not be read: ${error.message}.`);
    });
  let entries = await list(root);
  for (let depth = 0; depth < gradingLimits.wrappers; depth++) {
    const { owners } = await recognise(entries);
    const suspects = entries.filter(
      (entry, index) => !owners[index] && isContainer(entry) && !isPaperwork(entry),
    );
    if (suspects.length > gradingLimits.downloads) break;
    const isAlone = suspects.length === 1 && owners.length === 0;
    const before = entries;
    for (const suspect of suspects) {
      if (!(await holdsClass(suspect, isAlone))) continue;
      notes.push(`${suspect.name} was read as holding several students' work.`);
      entries = [...entries.filter((entry) => entry !== suspect), ...(await list(suspect))];
    }
    if (entries === before) break;
  }
  return entries;
}

/** True for a platform's download, or for the one folder that the whole class was put in. */
function holdsClass(item: Item, isAlone: boolean, depth: number = 0): Promise<boolean> {
  return peek(item, async (inside) => {
    if (isOneSubmission(inside) || inside.some(({ name }) => name === 'package.json')) return false;
    if ((await recognise(inside)).platform) return true;
    if (!isAlone) return false;
    const work = inside.filter((entry) =>
      isContainer(entry) ? !isProjectFolder(entry.name) : kataFile(entry.name),
    );
    const people = await plainOwners(work);
    if (people.some(({ name }) => name === unnamed)) return false;
    if (new Set(people.map(({ key }) => key)).size > 1) return true;
    const inner = work.find(isContainer);
    return inner && depth < gradingLimits.wrappers ? holdsClass(inner, true, depth + 1) : false;
  });
}

/** True for the inside of a starter, or of a `katas` folder, with nobody else's work beside it. */
function isOneSubmission(items: readonly Item[]): boolean {
  const names = items.filter(isContainer).map(({ name }) => name);
  return (
    names.some(isPartOfSubmission) &&
    names.every((name) => isPartOfSubmission(name) || isProjectFolder(name) || name === 'hand-in')
  );
}

function isPaperwork(item: Item): boolean {
  return (
    item.name === '.git' ||
    (!isContainer(item) && /^(\..*|index\.html|readme.*|.*\.(csv|xlsx?|ya?ml))$/i.test(item.name))
  );
}
