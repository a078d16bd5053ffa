import path from 'node:path';
import { buildSync } from 'esbuild';

let script: string | undefined;

/** worker-entry.ts as one script, since a Worker cannot load TypeScript on every Node. */
export function workerScript(): string {
  script ??= buildSync({
    entryPoints: [path.join(__dirname, 'worker-entry.ts')],
    bundle: true,
    platform: 'node',
    target: 'node20',
    write: false,
    tsconfigRaw: { compilerOptions: { alwaysStrict: true } },
  }).outputFiles[0].text;
  return script;
}
