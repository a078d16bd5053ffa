/** `runaway`: it had to be stopped. `unusable`: it could not be loaded, or crashed the process. */
export type FaultKind = 'runaway' | 'unusable' | 'broken';

/** Something the code did that ends a spec, whatever the spec was asking. */
export class Fault extends Error {
  override name = 'Fault';
  constructor(
    message: string,
    readonly kind: FaultKind = 'broken',
  ) {
    super(message);
  }
}

export const stuckInOneCall =
  'Your code ran on and on, so it was stopped. Look for a single call that never returns, such as ' +
  'a regular expression that backtracks without end.';

export interface SpecResult {
  name: string;
  /** The whole explanation, ready to print. Undefined when the spec passed. */
  failure?: string;
  fault?: FaultKind;
  logs: string[];
  /** One of an instructor's own specs, which no starter carries. */
  isPrivate?: boolean;
}

/** Every spec repeats the learner's logs, so one spec's are shown: a failing one if possible. */
export function logsToShow(specs: readonly SpecResult[]): string {
  const printed = specs.filter(({ logs }) => logs.length > 0);
  const spec = printed.find(({ failure }) => failure !== undefined) ?? printed.at(0);
  if (!spec) return '';
  return [`Your output in "${spec.name}":`, ...spec.logs.map((line) => `│ ${line}`)].join('\n');
}
