import { cpSync } from 'node:fs';
import path from 'node:path';
import { inProject } from '../../harness/project';
import { type Running, startCli } from './processes';
import { newStarter } from './workspace';

interface RunningBoard extends Running {
  /** As learners type it. */
  join: string;
  projector: string;
  teacher: string;
}

/** A copy of the project with a board, so that the checkout's own keeps its address. */
export function newTeachersCopy(katas: string[]): string {
  const [folder, board] = [newStarter(katas), 'tools/instructor/board'];
  cpSync(inProject(board), path.join(folder, board), { recursive: true });
  return folder;
}

/** Starts `npm run board`, on loopback only. */
export async function startBoard(
  folder: string,
  args: string[],
  env: object = {},
): Promise<RunningBoard> {
  const running = startCli(folder, ['board', '--host', '127.0.0.1', ...args], env);
  const output = await running.until(/Ctrl\+C.*\n/);
  const [projector, teacher] = output.match(/http:\S+/g) ?? [''];
  return { ...running, join: /--join (\S+)/.exec(output)?.[1] ?? '', projector, teacher };
}
