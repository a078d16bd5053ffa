import { setTimeout as sleep } from 'node:timers/promises';
import { course } from '../../harness/course/course';
import type { Kata } from '../../harness/course/kata';
import { type Running, startCli, startJest, stopAll } from '../testing/processes';
import { fileOf, solutionOf, write } from '../testing/workspace';
import { configArgs, edited, needsReferee, plainRunner, solvedStarter } from './baselines';
import { ms, printRow, race, ratio, timed } from './measure';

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

export async function benchWatch(): Promise<void> {
  const [forOurs, forTuned, forStock] = [solvedStarter(), solvedStarter(), solvedStarter()];
  printRow(
    'Save to verdict',
    '`npm start`',
    'tuned watch',
    'stock watch',
    'tuned / ours',
    'stock / ours',
  );
  for (const kata of course().katas) {
    const jestWatch = (
      folder: string,
      args: string[],
      verdict: RegExp,
    ): Promise<() => Promise<number>> =>
      saver(folder, kata, startJest(folder, [...args, '--watchAll', kata.id]), verdict);
    const contenders = [
      await saver(forOurs, kata, startCli(forOurs, ['start', kata.id]), ourVerdict),
    ];
    if (kata.kind === 'test') {
      // We run the file on every implementation, and Jest runs it on one.
      contenders.push(await jestWatch(forTuned, configArgs('tuned-tests'), jestVerdict));
      contenders.push(await jestWatch(forStock, configArgs('stock-tests'), jestVerdict));
    } else if (needsReferee(kata)) {
      contenders.push(await jestWatch(forTuned, plainRunner, ourVerdict));
    } else {
      contenders.push(await jestWatch(forTuned, configArgs('tuned'), jestVerdict));
      contenders.push(await jestWatch(forStock, configArgs('stock'), jestVerdict));
    }
    const [ours, tuned, stock] = await race(5, ...contenders);
    stopAll();
    printRow(
      kata.title,
      ms(ours),
      ms(tuned),
      stock ? ms(stock) : '',
      ratio(tuned, ours),
      stock ? ratio(stock, ours) : '',
    );
  }
}
