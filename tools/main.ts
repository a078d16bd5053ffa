import { stripVTControlCharacters } from 'node:util';
import { UserError } from './harness/user-error';
import { printable, wrap } from './harness/text';

interface Command {
  run(args: string[]): Promise<void> | void;
}

// Loaded on demand: a command pays only for itself, and a starter holds only the learner's.
const commands: Record<string, () => Promise<Command>> = {
  start: () => import('./learner/watch/command'),
  hint: () => import('./learner/hint'),
  solution: () => import('./learner/solution'),
  reset: () => import('./learner/reset'),
  lab: () => import('./learner/lab'),
  assistant: () => import('./learner/assistant/command'),
  'test-solutions': () => import('./learner/test-references'),
  'solutions-branch': () => import('./instructor/solutions-branch/branch'),
  grade: () => import('./instructor/grade/command'),
  gradescope: () => import('./instructor/gradescope/command'),
  autograde: () => import('./instructor/gradescope/autograde'),
  init: () => import('./instructor/starter/command'),
  prove: () => import('./dev/prove/command'),
  mutate: () => import('./dev/mutate/command'),
  bench: () => import('./dev/bench/command'),
};

const usage = `For learners:
  npm start, npm run hint, npm run reset   [-- kata]
  npm run solution                         [-- kata] [--anyway]

For instructors, as "async-katas <command>" or as "npm run <command> --":
  init <dir> [--katas a,b] [--no-solutions]
  grade <folder or zip> --out <dir> [--katas a,b=2] [--private <dir>]
        [--jobs n]
  gradescope [--out <zip>] [--katas a,b=2] [--private <dir>]`;

const isHelp = (word: string): boolean => ['help', '--help', '-h'].includes(word);

/** Errors quote users' text. Lines that fit are left alone, since some are timelines. */
function forTerminal(text: string): string {
  return printable(stripVTControlCharacters(text)).replace(/.{81,}/g, (line) => wrap(line));
}

export async function main([name = '', ...args]: string[]): Promise<void> {
  if (isHelp(name)) return console.log(usage);
  try {
    if (!Object.hasOwn(commands, name)) throw new UserError(usage);
    await (await commands[name]()).run(args);
  } catch (error) {
    const { code, message, syscall } = error as NodeJS.ErrnoException;
    const isBadOption = code?.startsWith('ERR_PARSE_ARGS');
    if (isBadOption && args.some(isHelp)) return console.log(usage);
    const text = isBadOption ? `${message.split(/\.\s/)[0]}.\n\n${usage}` : message;
    const isPlain = error instanceof UserError || isBadOption || syscall;
    console.error(isPlain ? forTerminal(text) : error);
    process.exitCode = 1;
  }
}
