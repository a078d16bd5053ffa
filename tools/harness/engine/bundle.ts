import { readFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import path from 'node:path';
import { build, type Plugin, transform } from 'esbuild';
import { inProject } from '../project';
import { bundling, workerScript } from '../referee/worker-script';
import { UserError } from '../user-error';

/** For each kata id, its spec files: the public one, then any private ones. */
export type SpecFiles = Record<string, string[]>;

/** The modules that a judge process gets in a lighter form. */
const standIns: Record<string, string> = {
  '@jest/globals': 'jest-globals.ts',
  '@jest/expect': 'jest-expect.ts',
  'node:async_hooks': 'async-hooks.ts',
};

const resolveForJudge: Plugin = {
  name: 'resolve-for-judge',
  setup(builder) {
    builder.onResolve(
      { filter: new RegExp(`^(${Object.keys(standIns).join('|')})$`) },
      ({ path: name, importer }) =>
        // The tracer needs Node's own.
        name === 'node:async_hooks' && !importer.includes('jest-circus')
          ? undefined
          : { path: path.join(__dirname, standIns[name]) },
    );
    // Private specs import the support code by this name, wherever they are kept.
    builder.onResolve({ filter: /^async-katas\// }, ({ path: name }) => ({
      path: createRequire(inProject('package.json')).resolve(name),
    }));
    // A spec file becomes a function, so that its specs can be declared more than once.
    builder.onLoad({ filter: /\.spec\.ts$/ }, async ({ path: file }) => {
      const source = await readFile(file, 'utf8');
      const { code } = await transform(source, { loader: 'ts', format: 'cjs', sourcefile: file });
      return { contents: `module.exports = () => {${code}}` };
    });
  },
};

/** The one file that a judge process runs: Jest's parts, the referee and the specs. */
export async function bundleJudge(specFiles: SpecFiles): Promise<string> {
  const katas = Object.entries(specFiles).map(
    ([id, files]) => `'${id}': [${files.map((file) => `require(${JSON.stringify(file)})`).join()}]`,
  );
  try {
    const { outputFiles } = await build({
      ...bundling,
      stdin: {
        contents: `require('./judge').serve({${katas.join()}}, ${JSON.stringify(workerScript())})`,
        resolveDir: __dirname,
      },
      conditions: ['require'],
      // jest-circus looks up where jest-each lives, only to trim stack traces.
      define: { 'require.resolve': 'String' },
      banner: { js: '"use strict";' },
      plugins: [resolveForJudge],
      logLevel: 'silent',
    });
    return outputFiles[0].text;
  } catch (error) {
    throw new UserError(`The specs could not be compiled. ${(error as Error).message}`);
  }
}
