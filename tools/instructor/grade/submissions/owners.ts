import { type KataFile, kataFile, type Upload, uploadOf } from './names';
import { isFolder, type Item } from './tree';
import { isZip } from './zip';

export interface Owner {
  name: string;
  /** The platform's id, or empty. */
  id: string;
  isLate: boolean;
  /** Equal for the items of one student. */
  key: string;
}

/** Says whose each item is. A name is read beside the others, since alone it can mislead. */
export function ownersOf(items: readonly Item[]): Owner[] {
  const uploads = items.map((item) => uploadOf(item.name, !isFolder(item)));
  const isBelievable = canvasCheck(uploads.filter((upload) => upload !== undefined));
  const loose = items.map((item) => (isFolder(item) ? undefined : kataFile(item.name)));
  const nameIn = looseNames(loose.filter((file) => file !== undefined));

  return items.map((item, index) => {
    const [upload, file] = [uploads[index], loose[index]];
    if (upload && isBelievable(upload)) {
      const name = upload.name.normalize();
      return { name, id: upload.id, isLate: upload.isLate, key: `${upload.id} ${name}` };
    }
    const name = (file ? nameIn(file) : ownName(item)).normalize();
    // People type their name a little differently on each file.
    const key = file ? name.toLowerCase().replace(/[-_ .]+/g, ' ') : name;
    return { name, id: '', isLate: false, key };
  });
}

export function ownName(item: Item): string {
  return isZip(item) ? item.name.slice(0, -'.zip'.length) : item.name;
}

/** `cs_101_2026_ada.zip` looks like Canvas, but there no two files have the same numbers. */
function canvasCheck(uploads: readonly Upload[]): (upload: Upload) => boolean {
  const numbersOf = ({ id, attachment }: Upload): string => `${id} ${attachment}`;
  const [seen, repeated] = [new Set<string>(), new Set<string>()];
  for (const numbers of uploads.map(numbersOf)) (seen.has(numbers) ? repeated : seen).add(numbers);
  return (upload) => {
    const file = kataFile(upload.rest);
    const namesNobodyElse = file?.before === '' && file.after === '';
    return !upload.attachment || namesNobodyElse || !repeated.has(numbersOf(upload));
  };
}

/** In `ben-04-bounded-pool.ts` the number is the kata's, unless another file shows `ben-07`. */
function looseNames(files: readonly KataFile[]): (file: KataFile) => string {
  const split = ({ before }: KataFile): string[] => /^(.+)[-_ ](\d+)$/.exec(before)?.slice(1) ?? [];
  const numberedPeople = new Set(
    files.filter((file) => split(file)[1] !== file.kata.number).map((file) => split(file)[0]),
  );
  return (file) => {
    const [stem] = split(file);
    return (
      (stem && !numberedPeople.has(stem) ? stem : file.before) || file.after || '(unnamed files)'
    );
  };
}
