import { createInterface } from 'node:readline/promises';
import { nameLimits } from '../harness/limits';
import { projectRoot } from '../harness/project';
import { readState, writeState } from '../harness/state';
import { printable } from '../harness/text';
import { UserError } from '../harness/user-error';
import { hasTerminal } from './watch/terminal';

/** What was remembered in this very folder. A copy that is handed on must not carry a name with it. */
export function recallOwn(file: string): Record<string, unknown> {
  const state = readState(file);
  return state.folder === projectRoot ? state : {};
}

export function rememberOwn(file: string, state: object): void {
  writeState(file, { ...state, folder: projectRoot });
}

/** The name that was given with `--name`, or else the remembered one, or else one that is asked for. */
export async function chooseName(
  given: string | undefined,
  remembered: unknown,
  question: string,
): Promise<string> {
  const typed = given ?? (typeof remembered === 'string' ? remembered : await ask(question));
  const name = typed.normalize().replace(/\s+/g, ' ').trim();
  if (!/[\p{L}\p{N}]/u.test(name)) throw new UserError('A name needs a letter or a digit.');
  if (printable(name) !== name) throw new UserError('A name cannot hold control characters.');
  if (name.length > nameLimits.characters) {
    throw new UserError(`A name can have at most ${nameLimits.characters} characters.`);
  }
  return name;
}

async function ask(question: string): Promise<string> {
  if (!hasTerminal()) {
    throw new UserError(
      'There is no terminal to ask your name in. After "--", add --name "Your Name"',
    );
  }
  const terminal = createInterface({ input: process.stdin, output: process.stdout });
  const hasQuit = new Promise<undefined>((resolve) =>
    terminal.once('close', () => resolve(undefined)),
  );
  const typed = await Promise.race([terminal.question(question).catch(() => undefined), hasQuit]);
  terminal.close();
  if (typed === undefined) throw new UserError('\nNo name was given, so nothing was done.');
  return typed;
}
