import { startCli, type Running } from './processes';
import { write } from './workspace';

interface OnScreen extends Running {
  /** Resolves with the next frame that matches. */
  shows(pattern: RegExp): Promise<string>;
  press(key: string, thenShows: RegExp): Promise<string>;
}

/** Runs a command with pipes that pass for a terminal of this size, on any system. */
export function startOnScreen(
  folder: string,
  args: string[],
  size: { columns: number; rows: number },
): OnScreen {
  write(
    folder,
    'terminal.cjs',
    `Object.assign(process.stdin, { isTTY: true, setRawMode: () => process.stdin });
    Object.assign(process.stdout, { isTTY: true, hasColors: () => false }, ${JSON.stringify(size)});`,
  );
  const running = startCli(folder, args, {
    NODE_OPTIONS: '--require ./terminal.cjs',
    TERM: 'xterm',
  });
  const shows = async (pattern: RegExp): Promise<string> => {
    const frames = (await running.until(pattern)).split('\x1b[H');
    return frames.findLast((frame) => pattern.test(frame)) ?? shows(pattern);
  };
  return {
    ...running,
    shows,
    press: (key, thenShows) => (running.child.stdin.write(key), shows(thenShows)),
  };
}
