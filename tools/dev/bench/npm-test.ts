import { course } from '../../harness/course/course';
import { npmTest } from '../testing/processes';
import { fileOf, solutionOf, write } from '../testing/workspace';
import { configArgs, edited, needsReferee, solvedStarter } from './baselines';
import { ms, printRow, race, ratio, succeeds, timed } from './measure';

export async function benchNpmTest(): Promise<void> {
  const starter = solvedStarter();
  const all = course()
    .katas.filter((kata) => !needsReferee(kata))
    .map(({ id }) => id);
  printRow(
    '`npm test` after one edit',
    'ours',
    'tuned Jest',
    'stock preset',
    'ours / tuned',
    'stock / ours',
  );
  for (const ids of [['04-bounded-pool'], all]) {
    const contender = (args: string[]) => () => {
      write(starter, fileOf('4'), edited(solutionOf('4')));
      return timed(() => succeeds(npmTest(starter, ...args, ...ids)));
    };
    const [ours, tuned, stock] = await race(
      7,
      contender([]),
      contender(configArgs('tuned')),
      contender(configArgs('stock')),
    );
    printRow(
      `${ids.length} of the katas`,
      ms(ours),
      ms(tuned),
      ms(stock),
      ratio(ours, tuned),
      ratio(stock, ours),
    );
  }
}
