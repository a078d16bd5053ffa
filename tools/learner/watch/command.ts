import { parseArgs } from 'node:util';
import { course } from '../../harness/course/course';
import { Engine, specsOf } from '../../harness/engine/engine';
import { namedKata } from '../current';
import { showAsLines } from './plain-view';
import { watchSaves } from './saves';
import { Screen } from './screen';
import { Session } from './session';
import { hasTerminal } from './terminal';

/** `npm start`. It runs until the learner quits. */
export async function run(args: string[]): Promise<void> {
  const named = namedKata(parseArgs({ args, allowPositionals: true }).positionals);
  const engine = await Engine.start(specsOf(course().katas), { reusesProcesses: true });
  engine.keepReady(1);
  const session = new Session(engine);

  const crash = (error: unknown): never => {
    screen?.giveBack();
    console.error(error);
    process.exit(1);
  };
  const screen = hasTerminal()
    ? new Screen(session, (kata) => void session.open(kata).catch(crash))
    : undefined;
  if (!screen) showAsLines(session);
  process.on('uncaughtException', crash);
  // Whoever was reading has gone, as in `npm start | head`.
  process.stdout.on('error', () => process.exit(0));

  watchSaves((saved) => void session.onSave(saved).catch(crash));
  await session.begin(named).catch(crash);
}
