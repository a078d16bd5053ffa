import { setTimeout as sleep } from 'node:timers/promises';
import { course } from '../../harness/course/course';
import type { Kata } from '../../harness/course/kata';
import { npmTest, type Running, startCli, startJest, stopAll } from '../testing/processes';
import { fileOf, solutionOf, write } from '../testing/workspace';
import { configArgs, edited, plainRunner, solvedStarter } from './baselines';
import { ms, printRow, race, ratio, succeeds, timed } from './measure';

const ourVerdict = /✓ .* \d+\/\d+ specs/;
const jestVerdict = /Tests: +\d+ passed, \d+ total/;
/** Lets the last contender's background work end, as it would between a person's saves. */
const pauseMs = 600;

/** Returns a function that saves the source with a new statement, and times its verdict. */
export async function saver(
  folder: string,
  kata: Kata,
  watcher: Running,
  verdict: RegExp,
  source: string = solutionOf(kata.id),
): Promise<() => Promise<number>> {
  await watcher.until(verdict);
  return async () => {
    await sleep(pauseMs);
    write(folder, fileOf(kata.id), edited(source));
    return timed(() => watcher.until(verdict));
  };
}

/** What `jest --watchAll` is started with for this kata. */
function baselineOf(kata: Kata): { name: string; args: string[] } {
  // We run a test file on every implementation, and Jest runs it on one.
  if (kata.kind === 'test') return { name: 'tuned', args: configArgs('tuned-tests') };
  // The specs of these two read the referee's books, so no Jest runs them without.
  return ['loop-order', 'worker-offload'].includes(kata.slug)
    ? { name: 'refereed', args: plainRunner }
    : { name: 'tuned', args: configArgs('tuned') };
}

export async function benchWatch(): Promise<void> {
  const [forOurs, forJest] = [solvedStarter(), solvedStarter()];
  // With every verdict remembered, `npm start` has no other kata to judge meanwhile.
  await succeeds(npmTest(forOurs));
  printRow('A green save', '`npm start`', '`jest --watchAll`', 'baseline', 'Jest / ours');
  for (const kata of course().katas) {
    const { name, args } = baselineOf(kata);
    const [ours, jest] = await race(
      5,
      await saver(forOurs, kata, startCli(forOurs, ['start', kata.id]), ourVerdict),
      await saver(forJest, kata, startJest(forJest, [...args, '--watchAll', kata.id]), jestVerdict),
    );
    stopAll();
    printRow(kata.title, ms(ours), ms(jest), name, ratio(jest, ours));
  }
}
