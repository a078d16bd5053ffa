import path from 'node:path';
import { buildSync } from 'esbuild';

export const bundling = {
  bundle: true,
  platform: 'node',
  target: 'node20',
  write: false,
  // esbuild obeys any Yarn .pnp.cjs at or above this folder, even one of another project.
  absWorkingDir: path.parse(__dirname).root,
} as const;

let script: string | undefined;

/** worker-entry.ts as one script, since a Worker cannot load TypeScript on every Node. */
export function workerScript(): string {
  script ??= buildSync({
    entryPoints: [path.join(__dirname, 'worker-entry.ts')],
    ...bundling,
    tsconfigRaw: { compilerOptions: { alwaysStrict: true } },
  }).outputFiles[0].text;
  return script;
}
