// Places that are found by a name in the answer, whether or not they are running now.
import type { Where } from '../../tools/harness/trace/tracing';
import { attempt } from './attempt';
import { lineAt } from './pointing';

/** The last line that names this variable or method, or holds this string, whether or not it ran. */
export function mentionOf(name: string, lead: string = ''): Where | undefined {
  return lineAt(lead, attempt().tracing?.mentionsOf(name).at(-1));
}

/** Of the lines that name one of these, the one that ran last. */
export function lastRunOf(names: string[], lead: string = ''): Where | undefined {
  return lineAt(
    lead,
    lastToRun(names.flatMap((name) => attempt().tracing?.mentionsOf(name) ?? [])),
  );
}

/** The line that last gave this variable a value. */
export function lastWriteTo(name: string, lead: string = ''): Where | undefined {
  return lineAt(lead, attempt().tracing?.history.writerOf([name]));
}

/** The line on which a top-level list holds this string. */
export function entryOf(list: string, entry: string): Where | undefined {
  const { tracing } = attempt();
  const [start = 0] = tracing?.spotOf(`const ${list}`).lines ?? [];
  const line = tracing?.mentionsOf(entry).find((each) => each >= start);
  return lineAt('', line) ?? `const ${list}`;
}

/**
 * The last check for a stop: a look at a signal, or an `if` that guards a throw. With it comes the
 * line that called its function, unless that was a mere helper, whose caller is then the check.
 */
export function lastCheck(): { check?: Where; caller?: Where } {
  const { tracing } = attempt();
  if (!tracing) return {};
  const looks = ['throwIfAborted', 'aborted'].flatMap((name) => tracing.mentionsOf(name));
  const line = lastToRun([...looks, ...tracing.guardsOfThrows()]);
  const visit = line ? tracing.history.visitOf(line) : undefined;
  const caller = lineAt('', visit && tracing.history.follow('caller', visit));
  const isHelper =
    visit?.frame.start.role !== 'async function' &&
    !tracing.recorder.stack.some((frame) => frame === visit?.frame);
  return caller && isHelper ? { check: caller } : { check: lineAt('', line), caller };
}

function lastToRun(lines: number[]): number | undefined {
  return attempt().tracing?.recorder.steps.findLast(
    ({ kind, line = 0 }) => /statement|call/.test(kind) && lines.includes(line),
  )?.line;
}
