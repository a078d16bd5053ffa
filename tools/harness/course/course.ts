import { readdirSync } from 'node:fs';
import path from 'node:path';
import { folders, inProject } from '../project';
import { UserError } from '../user-error';
import { Kata } from './kata';
import { routes } from './routes';

export interface Route {
  /** What `--katas` takes. */
  name: string;
  goal: string;
  katas: readonly Kata[];
}

export class Course {
  /** Without the katas that this course lacks, and without a route that then has none. */
  readonly routes: readonly Route[];

  constructor(readonly katas: readonly Kata[]) {
    this.routes = routes
      .map(({ name, goal, numbers }) => ({
        name,
        goal,
        katas: katas.filter(({ number }) => numbers.includes(number)),
      }))
      .filter((route) => route.katas.length > 0);
  }

  /** Accepts a route's name or its goal. */
  findRoute(name: string): Route | undefined {
    const wanted = name.trim().toLowerCase();
    return this.routes.find((route) => [route.name, route.goal.toLowerCase()].includes(wanted));
  }

  /** Accepts `4`, `04`, `bounded-pool` and `04-bounded-pool`. */
  find(name: string): Kata | undefined {
    const wanted = name.trim().toLowerCase().padStart(2, '0');
    return this.katas.find(({ id, number, slug }) => [id, number, slug].includes(wanted));
  }

  readonly require = (name: string): Kata => {
    const kata = this.find(name);
    if (kata) return kata;
    throw this.#unknown(name);
  };

  /** The katas of the route with this name, or else the one kata. */
  readonly expand = (name: string): readonly Kata[] => {
    const kata = this.find(name);
    const katas = kata ? [kata] : this.findRoute(name)?.katas;
    if (katas) return katas;
    const names = this.routes.map((route) => route.name).join(', ');
    throw this.#unknown(name, names && `\nThe routes are: ${names}`);
  };

  #unknown(name: string, more: string = ''): UserError {
    const list = this.katas.map(({ title }) => `  ${title}`).join('\n');
    return new UserError(
      `There is no kata named ${JSON.stringify(name)}. The katas are:\n${list}${more}`,
    );
  }

  /** The katas and routes with these names, or all the katas if there are no names. */
  choose(names: readonly string[]): readonly Kata[] {
    const named = names.flatMap(this.expand);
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
