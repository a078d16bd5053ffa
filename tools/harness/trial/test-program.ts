import type { Habit } from '../course/implementations';
import type { Program } from '../referee/program';

/** An implementation, compiled. */
export interface Subject {
  name: string;
  description: string;
  code: string;
  habit?: Habit;
}

/** A learner's compiled test file, with all that it takes to try it. It is plain data too. */
export interface TestProgram extends Program {
  /** As in `./debounce`. */
  importName: string;
  given: Subject;
  otherRight: Subject[];
  bugs: Subject[];
  /** How many times to try the implementations. Every round must give the same result. */
  rounds: number;
  /** The source of jest-parts.ts, bundled. */
  jestParts: string;
}

export function isTestProgram(program: Program): program is TestProgram {
  return 'bugs' in program;
}
