import { parseArgs, type ParseArgsConfig } from 'node:util';
import { UserError } from './user-error';

type Options = NonNullable<ParseArgsConfig['options']>;
type Parsed<T extends Options> = ReturnType<
  typeof parseArgs<{ args: string[]; options: T; allowPositionals: true }>
>;

/** npm has these options too, so they may be meant for it. To lose them changes no grade. */
const sharedWithNpm = ['jobs'];

/**
 * A command's options and words. With no "--" before them, npm keeps the options for itself, and
 * PowerShell can drop that "--". To carry on without them could hand out the solutions.
 */
export function readArguments<T extends Options>(args: string[], options: T): Parsed<T> {
  const swallowed = Object.keys(options).find((name) => {
    const variable = `npm_config_${name.replace(/^no-/, '').replaceAll('-', '_')}`;
    return variable in process.env && !sharedWithNpm.includes(name);
  });
  if (swallowed) {
    const script = process.env.npm_lifecycle_event ?? '<command>';
    throw new UserError(
      `npm kept --${swallowed} for itself, so nothing was done. Put "--" before the options:\n` +
        `  npm run ${script} -- ...\nIn PowerShell, type npm.cmd in place of npm.`,
    );
  }
  return parseArgs({ args, options, allowPositionals: true });
}
