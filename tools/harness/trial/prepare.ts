import path from 'node:path';
import { buildSync } from 'esbuild';
import type { Answer } from '../course/answers';
import {
  bugsOf,
  givenCodeOf,
  type Implementation,
  otherRightCodeOf,
} from '../course/implementations';
import { compile } from '../referee/compile';
import type { Program } from '../referee/program';
import { bundling } from '../referee/worker-script';
import { UserError } from '../user-error';
import { markTests } from './mark-tests';
import { standIns } from './stand-ins';
import type { Subject, TestProgram } from './test-program';

let jestParts: string | undefined;
const compiled = new Map<string, string>();

function bundleJestParts(): string {
  return buildSync({
    ...bundling,
    entryPoints: [path.join(__dirname, 'jest-parts.ts')],
    conditions: ['require'],
    external: Object.keys(standIns),
    alias: { '@jest/expect': path.join(__dirname, '../engine/jest-expect.ts') },
    // Jest wants these two only to trim stack traces.
    define: {
      'require.resolve': 'String',
      'process.cwd': 'String',
      'process.env.NODE_ENV': '"production"',
    },
    minifyWhitespace: true,
    legalComments: 'none',
    logLevel: 'silent',
  }).outputFiles[0].text;
}

function subjectOf({ name, description, source, habit }: Implementation): Subject {
  let code = compiled.get(source);
  if (code === undefined) {
    const program = compile({ file: name, source }, name);
    if (program.problem) throw new UserError(`${name}: ${program.problem.cause}`);
    compiled.set(source, (code = program.code));
  }
  return { name, description, code, habit };
}

/** Compiles an answer. A test file gets the implementations that it will be run on. */
export function programOf(answer: Answer, file: string, rounds: number = 1): Program | TestProgram {
  const { kata } = answer;
  const program = compile(answer, file);
  if (kata.kind !== 'test') return program;
  return {
    ...program,
    code: markTests(program.code),
    importName: `./${kata.slug}`,
    given: subjectOf(givenCodeOf(kata)),
    otherRight: otherRightCodeOf(kata).map(subjectOf),
    bugs: bugsOf(kata).map(subjectOf),
    rounds,
    jestParts: (jestParts ??= bundleJestParts()),
  };
}
