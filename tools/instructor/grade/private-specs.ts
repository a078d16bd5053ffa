import { existsSync, readdirSync } from 'node:fs';
import path from 'node:path';
import { build } from 'esbuild';
import { course } from '../../harness/course/course';
import { inProject, projectRoot } from '../../harness/project';
import { UserError } from '../../harness/user-error';
import { userPath } from '../../harness/user-path';

function specNamesIn(folder: string): string[] {
  return readdirSync(folder).filter((name) => /\.(spec|test)\.\w+$/i.test(name));
}

/** An installed package has no private/ of its own, so there it is the one where the user stands. */
export function usualFolder(): string | undefined {
  return [inProject('private'), userPath('private')].find(
    (folder) => existsSync(path.join(folder, '/')) && specNamesIn(folder).length > 0,
  );
}

export function privateSpecsIn(folder: string): string[] {
  if (!existsSync(folder)) throw new UserError(`${folder} does not exist.`);
  const names = specNamesIn(folder);
  const misnamed = names.find((name) => !course().ofSpec(name) || !name.endsWith('.spec.ts'));
  if (misnamed ?? names.length === 0) {
    const problem = misnamed ? `${misnamed} is misnamed` : `${folder} holds none`;
    throw new UserError(
      `A private spec file is named after its kata, as in 04-bounded-pool.spec.ts, but ${problem}.`,
    );
  }
  return names.sort().map((name) => path.join(folder, name));
}

/** These spec files and the instructor's own files that they import, as code and as paths. */
export async function withImports(specs: string[]): Promise<{ code: string[]; files: string[] }> {
  const { outputFiles, metafile } = await build({
    entryPoints: specs,
    absWorkingDir: projectRoot,
    bundle: true,
    packages: 'external',
    platform: 'node',
    minifyWhitespace: true,
    metafile: true,
    outdir: 'unused',
    write: false,
    logLevel: 'silent',
  }).catch((error: Error) => {
    throw new UserError(`The private specs could not be compiled. ${error.message}`);
  });
  return {
    code: outputFiles.map(({ text }) => text),
    files: Object.keys(metafile.inputs).map((file) => inProject(file)),
  };
}
