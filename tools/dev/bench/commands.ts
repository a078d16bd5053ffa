import path from 'node:path';
import { projectRoot } from '../../harness/project';
import { cli, npmTest, startCli, stopAll } from '../testing/processes';
import { fileOf, newFolder, solutionOf, write } from '../testing/workspace';
import { edited, solvedStarter } from './baselines';
import { ms, printRow, race, ratio, succeeds, timed } from './measure';

/** Each command as its npm script runs it, so the time is what it adds to npm's own start-up. */
export async function benchCommands(): Promise<void> {
  const starter = solvedStarter();
  const save = (): void =>
    write(starter, fileOf('4'), edited(solutionOf('4').replace('limit > 0', 'limit >= 0')));
  const firstVerdict = (args: string[]) => async () => {
    save();
    const watcher = startCli(starter, ['start', ...args]);
    const time = await timed(() => watcher.until(/04 bounded-pool +\d+\/\d+ specs/));
    stopAll();
    await watcher.finished;
    return time;
  };
  const test = (): Promise<number> => (save(), timed(() => npmTest(starter, '4')));
  const [named, unnamed, tested] = await race(7, firstVerdict(['4']), firstVerdict([]), test);
  printRow('Command', 'time');
  printRow('`npm test -- 4`', ms(tested));
  printRow(
    '`npm start -- 4` to its first verdict',
    `${ms(named)}, ${ratio(named, tested)} of that`,
  );
  printRow('`npm start` to its first verdict', `${ms(unnamed)}, ${ratio(unnamed, tested)} of that`);

  const commands: [string, () => string[], (() => void)?][] = [
    ['`hint`, after a verdict', () => ['hint']],
    ['`hint`, on an edit that must be judged first', () => ['hint'], save],
    ['`hint -- 4`', () => ['hint', '4'], save],
    ['`solution -- 4 --anyway`', () => ['solution', '4', '--anyway']],
    ['`trace -- 4`', () => ['trace', '4'], save],
    [
      '`trace`, a script',
      () => ['trace', 'scratch.ts'],
      () => write(starter, 'scratch.ts', 'await 0;'),
    ],
    ['`hand-in`, all katas', () => ['hand-in', '--name', 'Ada'], save],
    ['`reset -- 4`', () => ['reset', '4'], save],
    ['`init`, one kata', () => ['init', newFolder(), '--katas', '4']],
    ['`init`, all', () => ['init', newFolder()]],
    ['`init --update`, all', () => ['init', starter, '--update']],
    ['`gradescope`, all', () => ['gradescope', '--out', path.join(newFolder(), 'autograder.zip')]],
  ];
  for (const [label, argsFor, prepare] of commands) {
    const [times] = await race(5, () => {
      prepare?.();
      const args = argsFor();
      return timed(() =>
        succeeds(cli(['init', 'gradescope'].includes(args[0]) ? projectRoot : starter, ...args)),
      );
    });
    printRow(label, ms(times));
  }
}
