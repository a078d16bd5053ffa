import { mistakesOf } from '../../harness/course/bank';
import { course } from '../../harness/course/course';
import { npmTest, startJest, stopAll } from '../testing/processes';
import { startOnScreen } from '../testing/screen';
import { fileOf, write } from '../testing/workspace';
import { configArgs, solvedStarter } from './baselines';
import { ms, printRow, race, ratio, succeeds, timed } from './measure';
import { saver } from './watch';

/** Some that fail at once, and some that only the last sweeps catch. None could hang plain Jest. */
const samples = [
  ['bounded-pool', 'Appends results'],
  ['bounded-pool', 'Drops a failed task'],
  ['abortable-pipeline', 'Closes on success only'],
  ['latest-wins', 'Compares the text'],
  ['team-assistant', 'Races a Set'],
];

/** A summary line that does not say "judging", and a line of the learner's after it. */
const redFrame = /\d+ specs(?!.*judging).*\r\n[^]*\.ts:\d+/;

/** A red save with its line, and the trace page after it. */
export async function benchRed(): Promise<void> {
  const [forOurs, forTuned] = [solvedStarter(), solvedStarter()];
  await succeeds(npmTest(forOurs));
  printRow('A red save', '`npm start`', 'tuned watch', 'tuned / ours', '`p` to the page');
  for (const [slug, words] of samples) {
    const kata = course().require(slug);
    const { name, source } = mistakesOf(kata).filter(({ name }) => name.includes(words))[0];
    for (const folder of [forOurs, forTuned]) write(folder, fileOf(slug), source);
    const screen = startOnScreen(forOurs, ['start', slug], { columns: 100, rows: 50 });
    const jest = startJest(forTuned, [...configArgs('tuned'), '--watchAll', kata.id]);

    const [ours, page, tuned] = await race(
      5,
      await saver(forOurs, kata, screen, redFrame, source),
      () => timed(() => screen.press('p', /file:/)),
      await saver(forTuned, kata, jest, /Tests: +\d+ failed/, source),
    );
    stopAll();
    printRow(`${kata.number}: ${name}`, ms(ours), ms(tuned), ratio(tuned, ours), ms(page));
  }
}
