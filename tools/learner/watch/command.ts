import { readArguments } from '../../harness/arguments';
import { course } from '../../harness/course/course';
import { UserError } from '../../harness/user-error';
import { namedKata } from '../current';
import { showAsLines } from './plain-view';
import { watchSaves, watchSpecs } from './saves';
import { Screen } from './screen';
import { Session } from './session';
import { hasTerminal } from './terminal';

const options = { join: { type: 'string' }, name: { type: 'string' } } as const;

/** `npm start`. It runs until the learner quits. */
export async function run(args: string[]): Promise<void> {
  const { values, positionals } = readArguments(args, options);
  if (values.name !== undefined && values.join === undefined) {
    throw new UserError('--name goes with --join <address>, which joins a board.');
  }
  const route = course().findRoute(positionals.join(' '));
  const named = route ? undefined : namedKata(positionals);
  const session = new Session();
  session.route = route;
  const board =
    values.join === undefined
      ? undefined
      : await (await import('./board-client')).joinBoard(session, values.join, values.name);

  const crash = (error: unknown): never => {
    screen?.giveBack();
    console.error(error);
    process.exit(1);
  };
  const screen = hasTerminal()
    ? new Screen(session, (kata) => void session.open(kata).catch(crash), board)
    : undefined;
  if (!screen) showAsLines(session, board);
  process.on('uncaughtException', crash);

  watchSaves((saved) => void session.onSave(saved).catch(crash));
  watchSpecs(() => void session.onSpecsChanged().catch(crash));
  await session.begin(named).catch(crash);
}
