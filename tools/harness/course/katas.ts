import { readdirSync } from 'node:fs';
import path from 'node:path';
import { UserError } from '../user-error';

export const projectRoot: string = path.resolve(__dirname, '../../..');

/** Three folders with one layout. Each holds an answer, of a sort, to every kata. */
export const folders = { learner: 'katas', solutions: 'solutions', stubs: 'test/stubs' } as const;

export interface Kata {
  /** As in `04-bounded-pool`. */
  id: string;
  number: string;
  slug: string;
}

/** The course, in order. A kata exists when it has a pristine stub. */
export const katas: readonly Kata[] = readdirSync(path.join(projectRoot, folders.stubs))
  .filter((name) => /^\d\d-/.test(name))
  .sort()
  .map((id) => ({ id, number: id.slice(0, 2), slug: id.slice(3) }));

export function titleOf(kata: Kata): string {
  return `${kata.number} ${kata.slug}`;
}

/** Accepts `4`, `04`, `bounded-pool` and `04-bounded-pool`. */
export function kataNamed(name: string): Kata | undefined {
  const wanted = name.trim().toLowerCase().padStart(2, '0');
  return katas.find(({ id, number, slug }) => [id, number, slug].includes(wanted));
}

export function noSuchKata(name: string): UserError {
  const list = katas.map((kata) => `  ${titleOf(kata)}`).join('\n');
  return new UserError(`There is no kata named ${JSON.stringify(name)}. The katas are:\n${list}`);
}

export function requireKata(name: string): Kata {
  const kata = kataNamed(name);
  if (!kata) throw noSuchKata(name);
  return kata;
}

/** Paths are relative to the project, with forward slashes, so that they can be shown. */
export function answerPath(kata: Kata, folder: string = folders.learner): string {
  return `${folder}/${kata.id}/${kata.slug}.ts`;
}

export function lessonPath(kata: Kata): string {
  return `${folders.learner}/${kata.id}/README.md`;
}

export function specPath(kata: Kata): string {
  return `test/${kata.id}.spec.ts`;
}

export function inProject(...parts: string[]): string {
  return path.resolve(projectRoot, ...parts);
}

export function kataOfSpec(file: string): Kata | undefined {
  return katas.find(({ id }) => path.basename(file).startsWith(id));
}
