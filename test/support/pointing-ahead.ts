// Places that the answer is about to run.
import type { Where } from '../../tools/harness/trace/tracing';
import { attempt } from './attempt';
import { introduced, lineAt } from './pointing';

/** Does something, such as an abort, and gives the first and last lines that the answer ran in it. */
export function linesRunBy(action: () => void, lead: string): Where | undefined {
  const recorder = attempt().tracing?.recorder;
  const before = recorder?.count ?? 0;
  action();
  const steps = recorder?.steps.slice(before - recorder.dropped) ?? [];
  const lines = [...new Set(steps.flatMap(({ line }) => line ?? []))];
  return recorder && introduced(lead, lineAt('', lines[0]), lineAt('', lines.at(-1)));
}

/** The statement that the answer runs next, such as the one that takes up a value just given. */
export function nextStatement(lead: string): Where | undefined {
  return inNextRun(lead, (lines) => lines[0]);
}

/** Like `nextStatement`, but the first one inside a `catch` block, not the `catch` itself. */
export function nextHandling(lead: string): Where | undefined {
  const { tracing } = attempt();
  return inNextRun(lead, (lines) => lines.find((line) => !tracing?.isCatch(line)) ?? lines[0]);
}

/** The last statement that the answer runs from now until it waits again, such as a hand-over. */
export function endOfNextRun(lead: string): Where | undefined {
  return inNextRun(lead, (lines) => lines[lines.length - 1]);
}

/** Those steps are still to come, so the line is looked up only when it is shown. */
function inNextRun(lead: string, pick: (lines: number[]) => number): Where | undefined {
  const recorder = attempt().tracing?.recorder;
  if (!recorder?.isOn) return undefined;
  const step = recorder.count;
  return {
    lead,
    step,
    get lines(): number[] {
      const lines: number[] = [];
      for (const { kind, line, call = 0 } of recorder.steps.slice(
        Math.max(0, step - recorder.dropped),
      )) {
        if (kind === 'statement' && line) lines.push(line);
        const isNewRun = kind === 'call' && recorder.calls[call].parent === undefined;
        if (lines.length > 0 && (isNewRun || /pause|resume|event/.test(kind))) break;
      }
      return lines.length > 0 ? [pick(lines)] : [];
    },
  };
}
