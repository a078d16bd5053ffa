import { zipSync } from 'fflate';

export function zipOf(files: Record<string, string | Uint8Array>): Uint8Array {
  return zipSync(
    Object.fromEntries(
      Object.entries(files).map(([name, contents]) => [name, Buffer.from(contents)]),
    ),
  );
}
