import { course } from '../../harness/course/course';
import type { Kata } from '../../harness/course/kata';
import { readText } from '../../harness/project';
import { fileOf, newStarter, solutionOf, write } from '../testing/workspace';

/** The specs of these katas read the referee's books, so no Jest runs them without. */
export function needsReferee({ slug, kind }: Kata): boolean {
  return kind === 'test' || slug === 'loop-order' || slug === 'worker-offload';
}

const shared = {
  roots: ['<rootDir>/test', '<rootDir>/katas'],
  testRegex: '\\.spec\\.ts$',
  modulePaths: ['<rootDir>'],
  setupFilesAfterEnv: ['<rootDir>/no-referee.ts'],
  watchman: false,
};

const built = {
  tuned: {
    ...shared,
    transform: { '\\.ts$': 'ts-jest' },
    maxWorkers: 1,
    injectGlobals: false,
    verbose: false,
  },
  // The preset's own transform, with the type check that this project's tsconfig turns off.
  stock: { ...shared, transform: { '\\.ts$': ['ts-jest', { tsconfig: 'tsconfig.stock.json' }] } },
};

/** For a test kata: the learner's own file, on the given code alone. */
const ownTests = { roots: ['<rootDir>/katas'], testRegex: '\\.test\\.ts$', setupFilesAfterEnv: [] };

const configs = {
  ...built,
  'tuned-tests': { ...built.tuned, ...ownTests },
};

/** This project's config with Jest's own runner and reporter: the referee, but no engine. */
export const plainRunner = ['--runner=jest-runner', '--reporters=default', '--no-verbose'];

export function configArgs(name: keyof typeof configs): string[] {
  return ['--config', `${name}.config.ts`];
}

/** A starter in which every kata is solved, with the baselines' configurations beside ours. */
export function solvedStarter(): string {
  const starter = newStarter(course().katas.map(({ id }) => id));
  for (const { id } of course().katas) write(starter, fileOf(id), solutionOf(id));
  for (const [name, config] of Object.entries(configs)) {
    write(
      starter,
      `${name}.config.ts`,
      `/** @jest-config-loader esbuild-register */\nmodule.exports = ${JSON.stringify(config)};`,
    );
  }
  write(starter, 'no-referee.ts', readText('tools/dev/bench/no-referee.ts'));
  write(
    starter,
    'tsconfig.stock.json',
    JSON.stringify({ extends: './tsconfig.json', compilerOptions: { isolatedModules: false } }),
  );
  return starter;
}

let edits = 0;

/** The source with a statement that no earlier version had, so that no cache can serve it. */
export function edited(source: string): string {
  return `${source}\nexport const edit${++edits} = ${process.pid};\n`;
}
