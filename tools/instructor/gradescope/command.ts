import { existsSync, readFileSync, realpathSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { type Zippable, zipSync } from 'fflate';
import { readArguments } from '../../harness/arguments';
import { course } from '../../harness/course/course';
import { sumOf } from '../../harness/course/score';
import { Engine } from '../../harness/engine/engine';
import { inProject, readText } from '../../harness/project';
import { UserError } from '../../harness/user-error';
import { userPath } from '../../harness/user-path';
import {
  type Assignment,
  assignmentOptions,
  readAssignment,
  specFilesOf,
} from '../grade/assignment';
import { withImports } from '../grade/private-specs';
import { checkReferences } from '../grade/references';
import { type Files, forJudging, projectFiles } from '../starter/files';
import { manifestFiles } from '../starter/manifest';

const options = {
  ...assignmentOptions,
  out: { type: 'string', default: 'autograder.zip' },
} as const;

/** The private specs of the katas that were set, and what they import from their own folder. */
async function privateFiles({ katas, privateSpecs }: Assignment): Promise<Files> {
  const specs = privateSpecs.filter((file) => katas.some((kata) => kata === course().ofSpec(file)));
  if (specs.length === 0) return {};
  const folder = realpathSync(path.dirname(specs[0]));
  const files: Files = {};
  for (const file of (await withImports(specs)).files) {
    const place = path.posix.join('private', ...path.relative(folder, file).split(path.sep));
    // From the checkout's own private/, a path such as ../test/support holds in the zip too.
    const isPacked = inProject(place) === file && forJudging.some((each) => place.startsWith(each));
    if (place.startsWith('private/')) files[place] = readFileSync(file);
    else if (!isPacked) {
      throw new UserError(
        `The private specs need ${file}, but the autograder takes only what is in ${folder}. Move it there.`,
      );
    }
  }
  return files;
}

async function autograderZip(assignment: Assignment): Promise<Uint8Array> {
  const project: Files = {
    ...projectFiles(assignment.katas, [
      ...forJudging,
      'tools/instructor/grade',
      'tools/instructor/gradescope',
    ]),
    ...manifestFiles([], ['jest', 'ts-jest', 'typescript', 'esbuild-register', 'fflate']),
    ...(await privateFiles(assignment)),
    'points.json': JSON.stringify(assignment.points),
  };
  const entries: Zippable = {};
  for (const [name, contents] of Object.entries(project)) {
    entries[`async-katas/${name}`] = Buffer.from(contents);
  }
  for (const script of ['setup.sh', 'run_autograder']) {
    const executable = { os: 3, attrs: 0o100755 * 2 ** 16 };
    entries[script] = [Buffer.from(readText(`tools/instructor/gradescope/${script}`)), executable];
  }
  return zipSync(entries);
}

export async function run(args: string[]): Promise<void> {
  const { values, positionals } = readArguments(args, options);
  if (positionals.length > 0) {
    throw new UserError(
      `"${positionals[0]}" is no option. A list of katas has commas and no spaces.`,
    );
  }
  const out = userPath(values.out);
  if (existsSync(out)) {
    throw new UserError(`${out} exists already. Remove it, or choose another --out.`);
  }
  const assignment = readAssignment(values);
  const zip = await autograderZip(assignment);
  const engine = await Engine.start(specFilesOf(assignment));
  await checkReferences(engine, assignment).finally(engine.close);
  writeFileSync(out, zip, { flag: 'wx' });
  const points = sumOf(Object.values(assignment.points));
  console.log(`Wrote ${out}\nUpload it to Gradescope as the autograder, worth ${points} points.`);
  if (assignment.late) {
    console.log(
      'It takes no late penalty. For that, run "grade" on the export of the submissions.',
    );
  }
}
