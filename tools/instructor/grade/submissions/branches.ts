import { isFolder, type FolderItem, type Item, textOf } from './tree';

/**
 * The branches of a `.git` folder that stand at another commit than the one checked out. Its files
 * are only read: git itself would obey the student's configuration.
 */
export async function otherBranches(git: FolderItem): Promise<string[]> {
  const commits = new Map<string, string>();
  async function read(item: Item, path: string): Promise<void> {
    if (isFolder(item)) {
      for (const child of await item.list()) await read(child, `${path}/${child.name}`);
    } else if (path === 'packed-refs') {
      for (const [, commit, ref] of (await textOf(item)).matchAll(/^(\w+) (.+)$/gm)) {
        commits.set(ref, commit);
      }
    } else commits.set(path, (await textOf(item)).trim());
  }
  const items = await git.list();
  for (const name of ['HEAD', 'packed-refs', 'refs']) {
    const item = items.find((each) => each.name === name);
    if (item) await read(item, name);
  }

  const head = commits.get('HEAD') ?? '';
  const current = commits.get(head.replace('ref: ', '')) ?? head;
  return [...commits]
    .filter(([, commit]) => commit !== current && !commit.startsWith('ref: '))
    .flatMap(([ref]) => /^refs\/(?:heads|remotes)\/(.+)/.exec(ref)?.[1] ?? []);
}
