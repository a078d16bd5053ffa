import type { Program } from '../referee/program';
import type { Probing } from '../referee/referee';
import type { SpecResult } from '../referee/results';

/** From the engine to a judge process: run one spec file on one answer. */
export interface Request {
  kataId: string;
  /** Which of the kata's spec files. The public one is 0. */
  file: number;
  /** Without one, the specs are only listed. */
  program?: Program;
  /** How many times the everyday number of schedules to try. */
  depth: number;
  probing: Probing;
  /** As Jest's `-t`. */
  namePattern?: string;
}

/** From a judge process to the engine. */
export type Report =
  | { type: 'planned'; names: string[] }
  | { type: 'pulse' }
  | { type: 'line'; line: string }
  /** One for each planned name, in order. A spec that was skipped has no result. */
  | { type: 'result'; result?: SpecResult }
  | { type: 'done'; isTampered: boolean }
  /** The spec file itself is at fault. */
  | { type: 'broken'; message: string };
