import { execSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';

interface Position {
  line: number;
  column: number;
}

interface Stryker {
  Instrumenter: new (logger: object) => {
    instrument(
      files: object[],
      options: object,
    ): Promise<{
      mutants: { location: { start: Position; end: Position }; replacement: string }[];
    }>;
  };
}

interface Mutant {
  /** The changed line as it was, then the change. It stays the same when lines move. */
  name: string;
  source: string;
}

/** Stryker has a package.json of its own, which keeps it out of a learner's install. */
function loadStryker(): Stryker {
  if (!existsSync(path.join(__dirname, 'node_modules'))) {
    execSync('npm ci', { cwd: __dirname, stdio: 'inherit' });
  }
  return createRequire(__filename)('@stryker-mutator/instrumenter') as Stryker;
}

/** Every mutant that Stryker makes of a file, each as a whole file. */
export async function mutantsOf(source: string): Promise<Mutant[]> {
  const silent = { debug() {}, info() {}, isDebugEnabled: () => false };
  const { mutants } = await new (loadStryker().Instrumenter)(silent).instrument(
    [{ name: 'answer.ts', content: source, mutate: true }],
    { plugins: null, excludedMutations: [], ignorers: [] },
  );
  const lines = source.split('\n');
  const offset = ({ line, column }: Position): number =>
    lines.slice(0, line).reduce((sum, { length }) => sum + length + 1, column);
  const brief = (code: string): string => code.replace(/\s+/g, ' ').trim().slice(0, 60);

  return mutants.map(({ location: { start, end }, replacement }) => {
    const original = source.slice(offset(start), offset(end));
    // An operator of another precedence must not regroup what stands round it.
    const code =
      /&&|\|\||\?\?/.test(replacement) && !/^[{[]|^case |^default:/.test(replacement)
        ? `(${replacement})`
        : replacement;
    return {
      name: `${brief(lines[start.line])} | ${brief(original)} → ${brief(replacement)}`,
      source: source.slice(0, offset(start)) + code + source.slice(offset(end)),
    };
  });
}
