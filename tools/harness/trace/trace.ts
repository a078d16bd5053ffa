// What really ran, as data. The terminal, the trace page and the board are views of it.
import type { Failure } from '../referee/results';
import type { TimelineData } from '../views/timeline-drawing';

/** What handed control to the code. `start` is the spec's own call, or the top of a script. */
export type Waker = 'start' | 'timer' | 'immediate' | 'nextTick' | 'microtask' | 'message';

/** One call of one of the learner's functions. */
export interface Call {
  name: string;
  /** Which call of that function it is, from 1. */
  nth: number;
  /** The call that made it, if that was the learner's too. */
  parent?: number;
}

export interface Step {
  /** A `pause` is at an `await` or a `yield`. An `event` is the scenario's, as "task A ends". */
  kind: 'call' | 'statement' | 'pause' | 'resume' | 'return' | 'throw' | 'event' | 'output';
  /** Its place in `calls`. An event that none of the learner's code caused has no call or line. */
  call?: number;
  line?: number;
  /** The event, the line of output, or the value that was returned or thrown. */
  text?: string;
  /** The variables in scope, innermost first, as they stood just before the step. */
  variables?: [name: string, value: string][];
  /** The time on the timeline. */
  at: number;
  /** The turn of the event loop, from 1. */
  turn: number;
  wokenBy: Waker;
}

export interface Trace {
  /** The kata and the spec, or the script's name. */
  title: string;
  file: string;
  source: string;
  calls: Call[];
  steps: Step[];
  /** How many earlier steps were dropped. The pause of a call that is still paused never is. */
  dropped: number;
  /** The unit of each step's `at`. A script runs on the real clock, and has none. */
  unit?: string;
  timeline?: TimelineData;
  failure?: Failure;
  /** The step at which the rule broke. */
  faultStep?: number;
}

/** The name by which every view tells a call from the others, as in `worker #2`. */
export function labelOf({ calls }: Pick<Trace, 'calls'>, call: number): string {
  const { name, nth } = calls[call];
  const isAlone = nth === 1 && !calls.some((other) => other.name === name && other.nth > 1);
  return isAlone ? name : `${name} #${nth}`;
}
