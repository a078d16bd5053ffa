import { existsSync, readdirSync } from 'node:fs';
import path from 'node:path';
import { course } from '../../harness/course/course';
import type { Kata } from '../../harness/course/kata';
import { pointsPerKata } from '../../harness/course/score';
import { folders, inProject } from '../../harness/project';
import { readAnswer } from '../../harness/course/answers';
import { details } from '../../harness/views/terminal';
import { UserError } from '../../harness/user-error';
import type { SpecFiles } from '../../harness/engine/bundle';
import { type Engine, specsOf } from '../../harness/engine/engine';
import { userPath } from '../../harness/user-path';

/** What was set: which katas, for how many points, and the instructor's private specs. */
export interface Assignment {
  katas: Kata[];
  /** By kata id. */
  points: Record<string, number>;
  privateSpecs: string[];
}

export const assignmentOptions = {
  katas: { type: 'string' },
  private: { type: 'string' },
} as const;

/** `--katas` is a list such as `4,speedup=2,races`, in which a number after `=` is a weight. */
export function readAssignment(options: { katas?: string; private?: string }): Assignment {
  const points: Record<string, number> = {};
  const parts = options.katas?.split(',') ?? course().katas.map(({ id }) => id);
  const hasRoutes = parts.some((part) => course().findRoute(part.split('=')[0]));
  for (const part of parts) {
    const [name, weight = '1', ...extra] = part.split('=');
    const katas = course().expand(name);
    if (extra.length > 0 || !(Number(weight) >= 0.01 && Number(weight) <= 1000)) {
      throw new UserError(`The weight in "${part}" must be a number from 0.01 to 1000.`);
    }
    const worth = Math.round(Number(weight) * pointsPerKata * 100) / 100;
    for (const { id } of katas) {
      // Routes overlap, which is harmless unless their weights differ.
      if (id in points && (points[id] !== worth || !hasRoutes)) {
        throw new UserError(`--katas names ${id} twice${hasRoutes ? ', with two weights' : ''}.`);
      }
      points[id] = worth;
    }
  }
  const folder = options.private === undefined ? inProject('private') : userPath(options.private);
  const hasFolder = options.private !== undefined || existsSync(folder);
  return {
    katas: course().katas.filter(({ id }) => id in points),
    points,
    privateSpecs: hasFolder ? privateSpecsIn(folder) : [],
  };
}

function privateSpecsIn(folder: string): string[] {
  if (!existsSync(folder)) throw new UserError(`${folder} does not exist.`);
  const names = readdirSync(folder).filter((name) => /\.(spec|test)\.\w+$/i.test(name));
  const misnamed = names.find((name) => !course().ofSpec(name) || !name.endsWith('.spec.ts'));
  if (misnamed ?? names.length === 0) {
    const problem = misnamed ? `${misnamed} is misnamed` : `${folder} holds none`;
    throw new UserError(
      `A private spec file is named after its kata, as in 04-bounded-pool.spec.ts, but ${problem}.`,
    );
  }
  return names.sort().map((name) => path.join(folder, name));
}

export function specFilesOf({ katas, privateSpecs }: Assignment): SpecFiles {
  const specFiles = specsOf(katas);
  for (const file of privateSpecs) specFiles[course().ofSpec(file)?.id ?? '']?.push(file);
  return specFiles;
}

/** A broken set-up must never be blamed on students. */
export async function checkReferences(
  engine: Engine,
  { katas, privateSpecs }: Assignment,
): Promise<void> {
  const verdicts = await engine.judge(katas.map((kata) => readAnswer(kata, folders.solutions)));
  const broken = verdicts.findIndex(({ status }) => status !== 'passed');
  if (broken < 0) {
    const count = verdicts
      .flatMap(({ specs }) => specs)
      .filter(({ isPrivate }) => isPrivate).length;
    const extra = count > 0 ? `, with ${count} private from ${path.dirname(privateSpecs[0])}` : '';
    return console.log(`The reference solutions pass the specs${extra}.`);
  }
  throw new UserError(
    `Nothing was graded, because the reference solution of ${katas[broken].id} does not pass the specs.\n\n` +
      details(katas[broken], verdicts[broken]),
  );
}
