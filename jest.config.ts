/** @jest-config-loader esbuild-register */
import type { Config } from 'jest';

// Not an import: newer Nodes would then take this file for an ES module.
const { existsSync } = process.getBuiltinModule('node:fs');

const config: Config = {
  // An instructor's private specs run only when named, as in `npm test -- private`.
  roots: ['test', 'katas', 'private'].filter((folder) => existsSync(`${__dirname}/${folder}`)),
  // A learner's own tests under katas/ also run only when named.
  testRegex: '\\.(spec|test)\\.ts$',
  transform: { '\\.ts$': 'ts-jest' },
  // Lets `jest --watch` and editors see which spec belongs to which kata.
  modulePaths: ['<rootDir>'],
  testEnvironment: '<rootDir>/tools/harness/jest/environment.cjs',
  runner: '<rootDir>/tools/harness/jest/runner.cjs',
  testSequencer: '<rootDir>/tools/harness/jest/sequencer.cjs',
  reporters: ['<rootDir>/tools/harness/jest/reporter.cjs'],
  // Counters in a spec's own functions would break those that cross to a worker as text.
  coveragePathIgnorePatterns: [
    '/node_modules/',
    '/test/(support|scenarios|stubs)/',
    '/tools/harness/',
  ],
  injectGlobals: false,
  verbose: false,
  watchman: false,
  // The specs take milliseconds, so starting workers would cost more than it saves.
  maxWorkers: 1,
};

module.exports = config;
