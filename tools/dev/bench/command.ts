import os from 'node:os';
import { UserError } from '../../harness/user-error';
import { stopAll } from '../testing/processes';
import { removeFolders } from '../testing/workspace';
import { benchBoard } from './board';
import { benchCommands } from './commands';
import { benchGrade } from './grade';
import { benchNpmTest } from './npm-test';
import { benchRed } from './red';
import { benchWatch } from './watch';

const parts: Record<string, () => Promise<void>> = {
  test: benchNpmTest,
  watch: benchWatch,
  red: benchRed,
  commands: benchCommands,
  grade: benchGrade,
  board: benchBoard,
};

export async function run(names: string[]): Promise<void> {
  try {
    if (names.some((name) => !Object.hasOwn(parts, name))) {
      throw new UserError(`The parts are: ${Object.keys(parts).join(', ')}.`);
    }
    console.log(
      `Node ${process.versions.node}, ${os.platform()} ${os.arch()}, ${os.availableParallelism()} cores`,
    );
    for (const name of names.length > 0 ? names : Object.keys(parts)) {
      console.log();
      await parts[name]();
    }
  } finally {
    stopAll();
    removeFolders();
  }
}
