import type { Trace } from '../trace/trace';
import type { TimelineData } from '../views/timeline-drawing';

/** `runaway`: it had to be stopped. `unusable`: it could not be loaded, or crashed the process. */
export type FaultKind = 'runaway' | 'unusable' | 'broken';

/** A line of the learner's file. */
export interface Line {
  file: string;
  number: number;
  text: string;
}

/** Something the code did that ends a spec, whatever the spec was asking. */
export class Fault extends Error {
  override name = 'Fault';
  constructor(
    message: string,
    readonly kind: FaultKind = 'broken',
    readonly lines: Line[] = [],
  ) {
    super(message);
  }
}

/** What happened, as a timeline or as text that is shown as it is. */
export type Picture = TimelineData | string;

export interface Failure {
  /** What was seen and its likely cause, in paragraphs. */
  cause: string;
  /** Says what the lines are. */
  lead?: string;
  lines: Line[];
  /** What the spec saw, where `cause` names a slip behind it. */
  effect?: string;
  picture?: Picture;
  /** Where the fault lies within one turn, the steps of that turn. */
  race?: string;
  /** In a test kata, the number of the missed bug that this describes. */
  bug?: number;
}

export interface SpecResult {
  /** The rule that the spec checks. */
  name: string;
  /** Undefined when the spec passed. */
  failure?: Failure;
  fault?: FaultKind;
  logs: string[];
  /** One of an instructor's own specs, which no starter carries. */
  isPrivate?: boolean;
  trace?: Trace;
  /** With probes in the answer, the spec ended otherwise or things came in another order. */
  isChangedByProbes?: boolean;
}

export function notRun(name: string, fault: FaultKind): SpecResult {
  const cause = 'Not run, because an earlier spec had to be stopped.';
  return { name, failure: { cause, lines: [] }, fault, logs: [] };
}
