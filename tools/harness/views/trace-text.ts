// A trace in the terminal.
import { viewLimits } from '../limits';
import { paragraphs, printable, shorten } from '../text';
import { labelOf, type Step, type Trace, type Waker } from '../trace/trace';
import { failureText } from './failure';
import { round } from './timeline-drawing';

type Steps = Pick<Trace, 'calls' | 'steps' | 'unit'>;

const labelWidth = 22;

const wakings: Record<Waker, string> = {
  start: 'at the start',
  timer: 'from a timer',
  immediate: 'from an immediate',
  nextTick: 'from nextTick',
  microtask: 'in a microtask',
  message: 'from a message or I/O',
};

function whenOf({ at, turn }: Step, unit: string | undefined): string {
  return `turn ${turn}${unit ? `, at ${round(at)} ${unit}` : ''}`;
}

function actionOf({ kind, text, wokenBy }: Step, isFirstOfRun: boolean): string {
  const waking = isFirstOfRun ? ` ${wakings[wokenBy]}` : '';
  if (kind === 'call') return `starts${wokenBy === 'start' ? '' : waking}`;
  if (kind === 'resume') return `resumes${waking}`;
  if (kind === 'return' || kind === 'throw') return `${kind}s ${text ?? ''}`.trimEnd();
  if (kind === 'event') return `● ${text}`;
  return kind === 'output' ? `prints ${text}` : 'pauses';
}

/**
 * The last turn in which the scenario did two things of its own, step by step. On a chart of
 * milliseconds it would be one column. With `isAboutEnding`, the first such turn in which some work
 * failed comes first: that turn decides how a call ends, however many follow it.
 */
export function raceText(trace: Steps, isAboutEnding: boolean): string | undefined {
  const ownEvents = trace.steps.filter(({ kind, call }) => kind === 'event' && call === undefined);
  const isRace = (step: Step, at: number): boolean =>
    ownEvents[at + 1]?.turn === step.turn && !ownEvents[at + 1].text?.startsWith('your call');
  const races = ownEvents.filter(isRace);
  const hasFailure = ({ turn }: Step): boolean =>
    ownEvents.some((event) => event.turn === turn && event.text?.endsWith(' fails'));
  const deciding = isAboutEnding ? races.find(hasFailure) : undefined;
  const turn = (deciding ?? races.at(-1) ?? ownEvents.at(-1))?.turn;
  const steps = trace.steps.filter(
    (step) => step.turn === turn && /event|pause|resume|throw/.test(step.kind),
  );
  if (steps.length < 2) return undefined;
  const rows = steps.map((step) => {
    const action = actionOf(step, false);
    if (step.kind === 'event') return step.line ? `${action}, from line ${step.line}` : action;
    return `  ${labelOf(trace, step.call as number)} ${action} at line ${step.line}`;
  });
  // Its beginning shows what raced, and its end what came of it.
  const shown =
    rows.length > viewLimits.raceSteps
      ? [...rows.slice(0, 3), '…', ...rows.slice(3 - viewLimits.raceSteps)]
      : rows;
  return [`In this order, within ${whenOf(steps[0], trace.unit)}:`, ...shown].join('\n');
}

/** The steps up to the fault, a row each, labelled with the call that took them. */
export function traceText(trace: Trace, width: number): string {
  const { steps, failure, dropped, faultStep = steps.length - 1 } = trace;
  const source = trace.source.split('\n');
  const running: (number | undefined)[] = [];
  const rows = steps.slice(0, faultStep + 1).flatMap((step, index) => {
    const { kind, call, line } = step;
    const isFirstOfRun = running.length === 0;
    if (kind === 'call' || kind === 'resume') running.push(call);
    const indent = '  '.repeat(Math.min(Math.max(running.length - 1, 0), 4));
    if (/pause|return|throw/.test(kind)) running.pop();

    const label = call === undefined ? '' : shorten(indent + labelOf(trace, call), labelWidth);
    const what =
      kind === 'statement'
        ? `│ ${source[(line ?? 0) - 1]?.trim() ?? ''}`
        : `  ${actionOf(step, isFirstOfRun)}`;
    const row = `${label.padEnd(labelWidth)} ${String(line ?? '').padStart(3)} ${what}`;
    const heading = step.turn === steps[index - 1]?.turn ? [] : [`── ${whenOf(step, trace.unit)}`];
    // With no failure to follow, the last event is all that tells why a script ended.
    const isWhole = !failure && kind === 'event' && index === steps.length - 1;
    return [...heading, shorten(row.replaceAll('\n', ' '), isWhole ? Infinity : width)];
  });
  return printable(
    paragraphs(
      `${trace.title}\n${trace.file}`,
      dropped > 0 && `The first ${dropped} steps are left out.`,
      rows.join('\n') || 'None of your code ran in this spec.',
      failure && `✗ ${failureText(failure)}`,
    ),
  );
}
