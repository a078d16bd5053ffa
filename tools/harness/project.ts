import { readdirSync, readFileSync, statSync } from 'node:fs';
import path from 'node:path';

export const projectRoot: string = path.resolve(__dirname, '../..');

/** Three folders with one layout. Each holds an answer, of a sort, to every kata. */
export const folders = { learner: 'katas', solutions: 'solutions', stubs: 'test/stubs' } as const;

export function inProject(...parts: string[]): string {
  return path.resolve(projectRoot, ...parts);
}

export function decodeText(bytes: Uint8Array): string {
  return new TextDecoder().decode(bytes).replaceAll('\r\n', '\n');
}

export function readText(file: string): string {
  return decodeText(readFileSync(inProject(file)));
}

export function projectVersion(): string {
  return (JSON.parse(readText('package.json')) as { version: string }).version;
}

/** The file itself, or all the files in a folder, as sorted paths with forward slashes. */
export function filesIn(place: string): string[] {
  if (statSync(inProject(place)).isFile()) return [place];
  return readdirSync(inProject(place), { withFileTypes: true })
    .filter(({ name }) => !name.startsWith('.'))
    .flatMap((entry) =>
      entry.isDirectory() ? filesIn(`${place}/${entry.name}`) : `${place}/${entry.name}`,
    )
    .sort();
}
