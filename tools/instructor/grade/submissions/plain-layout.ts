// No platform: a folder, an archive or loose files for each student.
import { nameLimits } from '../../../harness/limits';
import { shorten } from '../../../harness/text';
import { isArchive, isContainer, ownName, peek } from './archives';
import type { Owner } from './layouts';
import { type KataFile, kataFile } from './names';
import { isFolder, type Item, textOf } from './tree';

export const unnamed = '(unnamed files)';

export async function plainOwners(entries: readonly Item[]): Promise<Owner[]> {
  const loose = entries.map((entry) => (isContainer(entry) ? undefined : kataFile(entry.name)));
  const nameOn = looseNames(loose.filter((file) => file !== undefined));
  const owners: Owner[] = [];
  for (const [index, entry] of entries.entries()) {
    const file = loose[index];
    const label = (file ? nameOn(file) : ownName(entry)).normalize();
    const name = (isArchive(entry) && (await peek(entry, handInName))) || label;
    owners.push({
      // People type their name a little differently on each file.
      key: file ? label.toLowerCase().replace(/[-_ .]+/g, ' ') : label,
      name,
      id: '',
      people: [{ name, keys: [label] }],
      doubt: name === unnamed ? 'These files do not say whose they are.' : undefined,
    });
  }

  // Two hand-ins under one name may be two people, so they stay apart.
  return owners.map((owner) =>
    owners.some(({ name, key }) => name === owner.name && key !== owner.key)
      ? { ...owner, id: owner.key, doubt: 'Another row has this name. Is it the same student?' }
      : owner,
  );
}

/** The name that `npm run hand-in` packed. Someone may have put a folder round its files. */
async function handInName(items: Item[]): Promise<string | undefined> {
  const [only] = items;
  const files = items.length === 1 && isFolder(only) ? await only.list().catch(() => []) : items;
  const file = files.find(({ name }) => name === 'hand-in.json');
  if (!file || isFolder(file)) return undefined;
  try {
    const { name } = JSON.parse(await textOf(file)) as { name: string };
    return shorten(name.replace(/\s+/g, ' ').trim().normalize(), nameLimits.characters);
  } catch {
    // With no readable name inside, the archive's own name is used.
    return undefined;
  }
}

/** In `ben-04-bounded-pool.ts` the number is the kata's, unless another file shows `ben-07`. */
function looseNames(files: readonly KataFile[]): (file: KataFile) => string {
  const split = ({ before }: KataFile): string[] => /^(.+)[-_ ](\d+)$/.exec(before)?.slice(1) ?? [];
  const numberedPeople = new Set(
    files.filter((file) => split(file)[1] !== file.kata.number).map((file) => split(file)[0]),
  );
  return (file) => {
    const [stem] = split(file);
    const after = file.after.replace(/[-_ ]*(\bcopy\b( \d+)?|\(\d+\))/gi, '');
    return (stem && !numberedPeople.has(stem) ? stem : file.before) || after || unnamed;
  };
}
