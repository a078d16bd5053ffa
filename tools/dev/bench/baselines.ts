import { course } from '../../harness/course/course';
import { readText } from '../../harness/project';
import { fileOf, newStarter, solutionOf, write } from '../testing/workspace';

const shared = {
  roots: ['<rootDir>/test', '<rootDir>/katas'],
  testRegex: '\\.spec\\.ts$',
  modulePaths: ['<rootDir>'],
  setupFilesAfterEnv: ['<rootDir>/no-referee.ts'],
  watchman: false,
};

const tuned = {
  ...shared,
  transform: { '\\.ts$': 'ts-jest' },
  maxWorkers: 1,
  injectGlobals: false,
  verbose: false,
};

const configs = {
  tuned,
  // For a test kata: the learner's own file, on the given code alone.
  'tuned-tests': {
    ...tuned,
    roots: ['<rootDir>/katas'],
    testRegex: '\\.test\\.ts$',
    setupFilesAfterEnv: [],
  },
  // The preset's own transform, with the type check that this project's tsconfig turns off.
  stock: { ...shared, transform: { '\\.ts$': ['ts-jest', { tsconfig: 'tsconfig.stock.json' }] } },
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
