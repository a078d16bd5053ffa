import { readdirSync } from 'node:fs';
import path from 'node:path';
import { folders, inProject } from '../project';
import { UserError } from '../user-error';
import { Kata } from './kata';

export class Course {
  constructor(readonly katas: readonly Kata[]) {}

  /** Accepts `4`, `04`, `bounded-pool` and `04-bounded-pool`. */
  find(name: string): Kata | undefined {
    const wanted = name.trim().toLowerCase().padStart(2, '0');
    return this.katas.find(({ id, number, slug }) => [id, number, slug].includes(wanted));
  }

  readonly require = (name: string): Kata => {
    const kata = this.find(name);
    if (kata) return kata;
    const list = this.katas.map(({ title }) => `  ${title}`).join('\n');
    throw new UserError(`There is no kata named ${JSON.stringify(name)}. The katas are:\n${list}`);
  };

  /** The katas with these names, or all of them if there are no names. */
  choose(names: readonly string[]): readonly Kata[] {
    const named = names.map(this.require);
    return this.katas.filter((kata) => named.length === 0 || named.includes(kata));
  }

  ofSpec(file: string): Kata | undefined {
    return this.katas.find(({ id }) => path.basename(file).startsWith(id));
  }
}

let loaded: Course | undefined;

/** This project's course, read on first use. A kata exists when it has a pristine stub. */
export function course(): Course {
  loaded ??= new Course(
    readdirSync(inProject(folders.stubs))
      .filter((name) => /^\d\d-/.test(name))
      .sort()
      .map((id) => new Kata(id)),
  );
  return loaded;
}
