import path from 'node:path';
import { projectRoot } from './project';

/** A path as the user meant it: `npm run` moves to the project's root before it runs a script. */
export function userPath(typed: string): string {
  const wasMoved = process.cwd() === projectRoot && /^run/.test(process.env.npm_command ?? '');
  return path.resolve((wasMoved && process.env.INIT_CWD) || '', typed);
}
