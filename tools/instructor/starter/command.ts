import { existsSync, readdirSync, statSync } from 'node:fs';
import { readArguments } from '../../harness/arguments';
import { course } from '../../harness/course/course';
import { UserError } from '../../harness/user-error';
import { userPath } from '../../harness/user-path';
import { kataNames } from '../grade/assignment';
import { writeStarter } from './starter';
import { updateStarter } from './update';

const options = {
  assignment: { type: 'string' },
  katas: { type: 'string' },
  'no-solutions': { type: 'boolean' },
  solutions: { type: 'boolean' },
  update: { type: 'boolean' },
} as const;

/** A fresh clone of an empty repository counts. */
function isEmptyFolder(folder: string): boolean {
  return statSync(folder).isDirectory() && readdirSync(folder).every((name) => name === '.git');
}

export function run(args: string[]): void {
  const { values, positionals } = readArguments(args, options);
  if (positionals.length !== 1) {
    throw new UserError(
      'Name one folder for the starter: init <dir> [--assignment <file>] [--katas a,b] [--no-solutions]',
    );
  }
  const folder = userPath(positionals[0]);
  if (values.solutions && values['no-solutions']) {
    throw new UserError('Give --solutions or --no-solutions, not both.');
  }
  const names = kataNames(values);
  if (values.update) {
    const katas = names.length > 0 ? [...course().choose(names)] : undefined;
    const hasSolutions = values['no-solutions'] ? false : values.solutions;
    return console.log(updateStarter(folder, { katas, hasSolutions }));
  }
  if (existsSync(folder) && !isEmptyFolder(folder)) {
    throw new UserError(
      `${folder} is not an empty folder, so nothing was written. To bring a starter up to date, add --update.`,
    );
  }
  const chosen = course().choose(names);
  const hasSolutions = !values['no-solutions'];
  writeStarter(folder, { katas: chosen, hasSolutions });
  console.log(
    `Wrote a starter with ${chosen.length} of the ${course().katas.length} katas, ${hasSolutions ? 'with' : 'without'} solutions, to\n${folder}\n\n` +
      'In that folder, run: npm install && npm start',
  );
}
