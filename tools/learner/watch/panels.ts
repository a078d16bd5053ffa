import type { Kata } from '../../harness/course/kata';
import { indent, paragraphs, plural, printable, wrap } from '../../harness/text';
import { stepBar, stepsDone } from '../../harness/views/steps';
import {
  details,
  learnerOutput,
  markOf,
  paint,
  skippedNote,
  summaryLine,
  whereToWork,
} from '../../harness/views/terminal';
import { questionsOf } from '../questions';
import { hasSolution } from '../solution';
import type { Session } from './session';

export function courseBar(session: Session): string {
  const { katas, route } = session;
  const cells = katas.map((kata) =>
    session.isGreen(kata) ? paint('green', '██') : paint('dim', '░░'),
  );
  const green = katas.filter((kata) => session.isGreen(kata)).length;
  return `${cells.join('')}  ${green} of ${katas.length} katas green${route ? `  ${route.goal}` : ''}`;
}

export function saveNote({ judgedSave: save }: Session): string {
  return save ? paint('dim', `save ${save.number} at ${save.at.toTimeString().slice(0, 8)}`) : '';
}

export function kataLine(session: Session, kata: Kata, width: number = 0): string {
  const progress = session.progress.get(kata);
  return progress ? summaryLine(kata, progress, width) : `${markOf(progress)} ${kata.title}`;
}

/** The open kata's summary, with the steps that are done. */
export function openKataLine(session: Session): string {
  const { kata, verdict } = session;
  return [kataLine(session, kata), verdict && stepsDone(kata, verdict)].filter(Boolean).join('  ');
}

export function stepLine({ kata, verdict }: Session): string {
  return verdict ? indent(stepBar(kata, verdict)) : '';
}

export function typeNote({ typeErrors }: Session): string {
  if (typeErrors.length === 0) return '';
  const lines = typeErrors.slice(0, 3).map((error) => wrap(printable(error), '  '));
  if (typeErrors.length > 3) lines.push(`and ${typeErrors.length - 3} more`);
  return `${paint('yellow', 'Type errors, which do not affect the verdict:')}\n${indent(lines.join('\n'))}`;
}

/** What to say of the open kata. `hasKeys` is false where there is no terminal to press them in. */
export function verdictPanel(session: Session, hasKeys: boolean, note: string = ''): string {
  const { kata, verdict, nextKata } = session;
  if (!verdict) return wrap(printable(session.trouble ?? ''));
  if (verdict.status === 'not-started') {
    return kata.kind === 'repair'
      ? `Start with the bug report in the lesson. The spec below replays it.\n${whereToWork(kata)}\n\n${details(kata, verdict)}`
      : `Start with the lesson. Each save of your file is judged at once.\n\n${whereToWork(kata)}`;
  }
  if (verdict.status !== 'passed') return details(kata, verdict, note);

  const walkthrough = hasKeys ? 'Press w' : `Run "npm run solution -- ${kata.number}"`;
  const { length: questions } = questionsOf(kata);
  const selfCheck = hasKeys
    ? `Press c to check yourself on ${plural(questions, 'question')}.`
    : `Check yourself on the questions at the end of ${kata.lessonPath}`;
  const ending = session.route
    ? `That completes the route.${hasKeys ? ' Press r for another.' : ''}`
    : 'That completes the course: every kata is green.';
  const onward =
    nextKata &&
    (hasKeys
      ? `Press n to go on to ${nextKata.title}.`
      : `Next: ${nextKata.title}\n${whereToWork(nextKata)}`);
  return paragraphs(
    paint('green', `${kata.title} is green.`),
    verdict.skipped > 0 && skippedNote,
    learnerOutput(verdict),
    note,
    questions > 0 && selfCheck,
    hasSolution(kata) && `${walkthrough} for the reference solution and its walkthrough.`,
    onward ?? ending,
  );
}
