// A test file of the learner's under katas/ is run as ordinary Jest, and counts for nothing.
import path from 'node:path';
import type { Test, TestResult } from '@jest/reporters';
import { folders, inProject, projectRoot } from '../project';
import { indent, paragraphs } from '../text';
import { paint } from '../views/terminal';

export function isOwnTest(test: Pick<Test, 'path'>): boolean {
  return test.path.startsWith(inProject(folders.learner) + path.sep);
}

/** The same file, with Jest's own environment and globals in place of the referee. */
export function asOrdinary(test: Test): Test {
  const testEnvironment = require.resolve('jest-environment-node');
  const config = { ...test.context.config, testEnvironment, injectGlobals: true };
  return { ...test, context: { ...test.context, config } };
}

export function ownTestReport(result: TestResult): string {
  const file = path.relative(projectRoot, result.testFilePath).replaceAll(path.sep, '/');
  const marks: Record<string, string> = { passed: paint('green', '✓'), failed: paint('red', '✗') };
  const tests = result.testResults.map(
    ({ status, fullName }) => `${marks[status] ?? paint('dim', '○')} ${fullName}`,
  );
  return paragraphs(
    `${paint('bold', file)}\n${indent(tests.join('\n'))}`,
    result.console?.map(({ message }) => message).join('\n'),
    result.failureMessage?.trimEnd(),
    `${result.numPassingTests} passed, ${result.numFailingTests} failed. This was ordinary Jest, and counts for nothing.`,
  );
}
