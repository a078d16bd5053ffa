import { readAnswer, isUntouched, lastSavedKata } from '../harness/course/answers';
import { course } from '../harness/course/course';
import type { Kata } from '../harness/course/kata';
import { recallVerdict, rememberVerdict } from '../harness/course/progress';
import type { Verdict } from '../harness/course/verdict';
import { UserError } from '../harness/user-error';

/** The specs' verdict on the file as it is now. They are run only if it is not yet known. */
export async function verdictNow(kata: Kata): Promise<Verdict> {
  const answer = readAnswer(kata);
  const known = recallVerdict(answer);
  if (known) return known;

  const { judgeOnce } = await import('../harness/engine/engine');
  const verdict = await judgeOnce(answer);
  rememberVerdict(answer, verdict);
  return verdict;
}

export async function isGreen(kata: Kata): Promise<boolean> {
  return !isUntouched(kata) && (await verdictNow(kata)).status === 'passed';
}

/** The kata that was saved last, unless it is green. Then the first that is not. */
export async function currentKata(): Promise<Kata> {
  for (const kata of [lastSavedKata(), ...course().katas]) {
    if (!(await isGreen(kata))) return kata;
  }
  throw new UserError('Every kata is green, so there is no current one. Name one after "--".');
}

/** The one kata that a command's arguments name, if they name one. */
export function namedKata(names: readonly string[]): Kata | undefined {
  if (names.length > 1) throw new UserError(`Name one kata, not ${names.length}.`);
  return names.map(course().require).at(0);
}
