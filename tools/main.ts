import { existsSync } from 'node:fs';
import path from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { printable, wrap } from './harness/text';
import { UserError } from './harness/user-error';

interface Command {
  run(args: string[]): Promise<void> | void;
}

// Loaded on demand: a command pays only for itself, and a starter holds only the learner's.
const commands: Record<string, string> = {
  start: 'learner/watch/command.ts',
  hint: 'learner/hint.ts',
  solution: 'learner/solution.ts',
  reset: 'learner/reset.ts',
  trace: 'learner/trace/command.ts',
  'hand-in': 'learner/hand-in.ts',
  lab: 'learner/lab.ts',
  assistant: 'learner/assistant/command.ts',
  'test-solutions': 'learner/test-references.ts',
  'solutions-branch': 'instructor/solutions-branch/branch.ts',
  grade: 'instructor/grade/command.ts',
  gradescope: 'instructor/gradescope/command.ts',
  autograde: 'instructor/gradescope/autograde.ts',
  board: 'instructor/board/command.ts',
  init: 'instructor/starter/command.ts',
  prove: 'dev/prove/command.ts',
  mutate: 'dev/mutate/command.ts',
  bench: 'dev/bench/command.ts',
};

const usage = `For learners:
  npm start, npm run hint, npm run reset   [-- kata]
  npm run solution                         [-- kata] [anyway]
  npm start -- --join <address>            [--name "Your Name"]
  npm run hand-in                          [-- --name "Your Name"]
  npm run trace   [-- kata or file.ts] [--spec words] [--mistake words]
                  [--out page.html]

For instructors, as "async-katas <command>" or as "npm run <command> --":
  init <dir> [--katas a,b] [--no-solutions]
  init <dir> --update [--katas a,b] [--solutions]
  board [--port n] [--host ip] [--via address] [--new]
  grade <folder or zip> --out <dir> [--katas a,b=2] [--private <dir>]
        [--gradebook <export>] [--column <title>] [--jobs n]
  gradescope [--out <zip>] [--katas a,b=2] [--private <dir>]
All but board take --assignment <file> in place of --katas and --private.`;

const isHelp = (word: string): boolean => ['help', '--help', '-h'].includes(word);

/** Errors quote users' text. Lines that fit are left alone, since some are timelines. */
function forTerminal(text: string): string {
  return printable(stripVTControlCharacters(text)).replace(/.{81,}/g, (line) => wrap(line));
}

export async function main([name = '', ...args]: string[]): Promise<void> {
  // Whoever was reading has gone, as in `npm run trace | head`.
  process.stdout.on('error', () => process.exit());
  if (isHelp(name)) return console.log(usage);
  try {
    if (!Object.hasOwn(commands, name)) throw new UserError(usage);
    const file = path.join(__dirname, commands[name]);
    if (!existsSync(file)) {
      throw new UserError(
        `"${name}" is not part of this copy. It is in the whole project, async-katas.`,
      );
    }
    await ((await import(file)) as Command).run(args);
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
