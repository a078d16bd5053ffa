import { course } from '../../harness/course/course';
import { npmTest } from '../testing/processes';
import { fileOf, newStarter, solutionOf, write } from '../testing/workspace';
import { configArgs, edited, solvedStarter } from './baselines';
import { ms, printRow, race, ratio, succeeds, timed } from './measure';

export async function benchNpmTest(): Promise<void> {
  const starter = solvedStarter();
  await succeeds(npmTest(starter));
  const afterAnEdit =
    (...args: string[]) =>
    (): Promise<number> => {
      write(starter, fileOf('4'), edited(solutionOf('4')));
      return timed(() => succeeds(npmTest(starter, ...args)));
    };
  // A new folder each time, so that neither Jest nor we have anything cached.
  const inAFreshClone =
    (...args: string[]) =>
    (): Promise<number> => {
      const clone = newStarter(course().katas.map(({ id }) => id));
      return timed(() => npmTest(clone, ...args));
    };

  const [one, plain, all, tuned, stock] = await race(
    5,
    afterAnEdit('4'),
    afterAnEdit(),
    afterAnEdit('--all'),
    afterAnEdit(...configArgs('tuned'), '04-bounded-pool'),
    afterAnEdit(...configArgs('stock'), '04-bounded-pool'),
  );
  const [freshOne, freshPlain] = await race(5, inAFreshClone('1'), inAFreshClone());

  printRow('After one edit to kata 04', 'time', 'against `npm test -- 4`');
  printRow('`npm test -- 4`', ms(one), '');
  printRow('`npm test`', ms(plain), ratio(plain, one));
  printRow('`npm test -- --all`', ms(all), ratio(all, one));
  printRow('tuned Jest on kata 04', ms(tuned), ratio(tuned, one));
  printRow('stock Jest on kata 04', ms(stock), ratio(stock, one));
  console.log();
  printRow('In a fresh clone', 'time', 'against `npm test -- 1`');
  printRow('`npm test -- 1`', ms(freshOne), '');
  printRow('`npm test`', ms(freshPlain), ratio(freshPlain, freshOne));
}
