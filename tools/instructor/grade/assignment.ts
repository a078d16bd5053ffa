import path from 'node:path';
import { course } from '../../harness/course/course';
import type { Kata } from '../../harness/course/kata';
import { pointsPerKata } from '../../harness/course/score';
import type { SpecFiles } from '../../harness/engine/bundle';
import { specsOf } from '../../harness/engine/engine';
import { UserError } from '../../harness/user-error';
import { userPath } from '../../harness/user-path';
import { type LatePolicy, readLatePolicy } from './late';
import { privateSpecsIn, usualFolder } from './private-specs';
import { fieldsOf, isMap, numberIn, readYaml, textIn } from './settings';

/** What was set: which katas, for how many points, and the instructor's private specs. */
export interface Assignment {
  katas: Kata[];
  /** By kata id. */
  points: Record<string, number>;
  /** If false, `katas` is the whole course. */
  namesKatas: boolean;
  privateSpecs: string[];
  late?: LatePolicy;
}

export const assignmentOptions = {
  assignment: { type: 'string' },
  katas: { type: 'string' },
  private: { type: 'string' },
} as const;

type Options = Partial<Record<keyof typeof assignmentOptions, string>>;

/** A flag overrules the same setting in the assignment file. */
export function readAssignment(options: Options): Assignment {
  const file = options.assignment === undefined ? {} : readAssignmentFile(options.assignment);
  const list = options.katas?.split(',') ?? file.katas;
  const points = pointsOf(list ?? course().katas.map(({ id }) => id));
  const folder =
    options.private === undefined ? (file.private ?? usualFolder()) : userPath(options.private);
  return {
    katas: course().katas.filter(({ id }) => id in points),
    points,
    namesKatas: list !== undefined,
    privateSpecs: folder ? privateSpecsIn(folder) : [],
    late: file.late,
  };
}

/** The names of the katas that the options set, without their weights. Empty if they set none. */
export function kataNames({ assignment, katas }: Options): string[] {
  const file = assignment === undefined ? {} : readAssignmentFile(assignment);
  return (katas?.split(',') ?? file.katas ?? []).map((part) => part.split('=')[0]);
}

interface AssignmentFile {
  /** As the parts of `--katas`. */
  katas?: string[];
  private?: string;
  late?: LatePolicy;
}

function readAssignmentFile(typed: string): AssignmentFile {
  const file = userPath(typed);
  const fields = fieldsOf(readYaml(file), ['katas', 'private', 'late'], file);
  const partsOf = (value: unknown): string[] => {
    if (Array.isArray(value) && value.length > 0) return value.flatMap(partsOf);
    if (!isMap(value)) return textIn(value, `In ${file}, "katas"`).split(',');
    return Object.entries(value).map(
      ([name, weight]) => `${name}=${textIn(weight || '1', `In ${file}, the weight of ${name}`)}`,
    );
  };
  return {
    katas: 'katas' in fields ? partsOf(fields.katas) : undefined,
    private:
      'private' in fields
        ? path.resolve(path.dirname(file), textIn(fields.private, `In ${file}, "private"`))
        : undefined,
    late: 'late' in fields ? readLatePolicy(fields.late, `In ${file}, "late"`) : undefined,
  };
}

/** In a list such as `4,speedup=2,races`, a number after `=` is a weight. */
function pointsOf(parts: readonly string[]): Record<string, number> {
  if (parts.length === 0) throw new UserError('The assignment names no kata.');
  const points: Record<string, number> = {};
  const hasRoutes = parts.some((part) => course().findRoute(part.split('=')[0]));
  for (const part of parts) {
    const [name, typed = '1'] = part.split(/=(.*)/s);
    const weight = numberIn(typed, 0.01, 1000, `The weight in "${part}"`);
    const worth = Math.round(weight * pointsPerKata * 100) / 100;
    for (const { id } of course().expand(name)) {
      // Routes overlap, which is harmless unless their weights differ.
      if (id in points && (points[id] !== worth || !hasRoutes)) {
        throw new UserError(
          `The list of katas names ${id} twice${hasRoutes ? ', with two weights' : ''}.`,
        );
      }
      points[id] = worth;
    }
  }
  return points;
}

export function specFilesOf({ katas, privateSpecs }: Assignment): SpecFiles {
  const specFiles = specsOf(katas);
  for (const file of privateSpecs) specFiles[course().ofSpec(file)?.id ?? '']?.push(file);
  return specFiles;
}
