/** @jest-config-loader esbuild-register */
import type { Config } from 'jest';

const config: Config = {
  roots: ['<rootDir>/test', '<rootDir>/katas'],
  testRegex: '\\.spec\\.ts$',
  transform: { '\\.ts$': 'ts-jest' },
  // Lets `jest --watch` and editors see which spec belongs to which kata.
  modulePaths: ['<rootDir>'],
  testEnvironment: '<rootDir>/tools/harness/jest/environment.cjs',
  testSequencer: '<rootDir>/tools/harness/jest/sequencer.cjs',
  reporters: ['<rootDir>/tools/harness/jest/reporter.cjs'],
  injectGlobals: false,
  verbose: false,
  watchman: false,
  // The specs take milliseconds, so starting workers would cost more than it saves.
  maxWorkers: 1,
  // Runaway code is stopped by tools/harness/referee. A timeout would only fail a paused debugger.
  testTimeout: 24 * 60 * 60 * 1000,
};

module.exports = config;
