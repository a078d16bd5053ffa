import { folders } from '../project';
import type { SpecResult } from '../referee/results';
import { type Answer, isCopyOf } from './answers';
import { showsWork } from './steps';

export type Status = 'passed' | 'failed' | 'not-started' | 'missing' | 'error' | 'timeout';

export interface Verdict {
  status: Status;
  /** The specs that were run. */
  specs: SpecResult[];
  skipped: number;
  /** The answer patched something that it shares with the process that ran it. */
  isTampered?: boolean;
}

export function countPassed({ specs }: Pick<Verdict, 'specs'>): number {
  return specs.filter((spec) => spec.failure === undefined).length;
}

export function failedSpecs({ specs }: Pick<Verdict, 'specs'>): SpecResult[] {
  return specs.filter((spec) => spec.failure !== undefined);
}

/** Whether the verdict is on work of the learner's own that could be loaded. */
export function isOnWork({ status }: Verdict): boolean {
  return status === 'passed' || status === 'failed' || status === 'timeout';
}

/** A spec that was skipped has no result. */
export function verdictOn(answer: Answer, results: readonly (SpecResult | undefined)[]): Verdict {
  const specs = results.filter((result) => result !== undefined);
  const status = statusOf(answer, specs);
  const shown = status === 'not-started' ? specs.map(withoutSlip) : specs;
  return { status, specs: shown, skipped: results.length - specs.length };
}

function statusOf(answer: Answer, specs: SpecResult[]): Status {
  const passed = countPassed({ specs });
  if (passed > 0 && passed === specs.length) return 'passed';
  if (answer.source === undefined) return 'missing';
  if (specs.some((spec) => spec.fault === 'runaway')) return 'timeout';
  if (specs.some((spec) => spec.fault === 'unusable')) return 'error';
  return !showsWork(answer.kata, specs) && isCopyOf(answer, folders.stubs)
    ? 'not-started'
    : 'failed';
}

/** A repair's lesson keeps the cause back, so the code that is handed out has no slip named. */
function withoutSlip(spec: SpecResult): SpecResult {
  if (!spec.failure?.effect) return spec;
  const { effect, picture } = spec.failure;
  return { ...spec, failure: { cause: effect, lines: [], picture } };
}
