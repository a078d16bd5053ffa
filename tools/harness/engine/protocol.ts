import type { Program } from '../referee/program';
import type { SpecResult } from '../referee/results';

/** From the engine to a judge process: run one kata's specs on one answer. */
export interface Request {
  kataId: string;
  program: Program;
  /** How many times the everyday number of schedules to try. */
  depth: number;
}

/** From a judge process to the engine. */
export type Report =
  | { type: 'planned'; names: string[]; publicCount: number }
  | { type: 'pulse' }
  | { type: 'line'; line: string }
  | { type: 'result'; result: SpecResult }
  | { type: 'done'; isTampered: boolean };
