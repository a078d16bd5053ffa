/** @jest-config-loader esbuild-register */
import type { Config } from 'jest';

/** The tests of the support code and the tools. The katas' specs use the one at the top. */
const config: Config = {
  rootDir: '../..',
  roots: ['<rootDir>/test', '<rootDir>/tools'],
  testRegex: '\\.test\\.ts$',
  // Those are the starting files of the test katas.
  testPathIgnorePatterns: ['/test/stubs/'],
  transform: { '\\.ts$': 'ts-jest' },
  setupFilesAfterEnv: ['<rootDir>/tools/dev/testing/clean-up.ts'],
  injectGlobals: false,
  watchman: false,
  // Most of these tests wait for a child process, so every core can have a worker.
  maxWorkers: '100%',
  testTimeout: 120_000,
};

module.exports = config;
