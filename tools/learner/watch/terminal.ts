import { writeSync } from 'node:fs';
import { emitKeypressEvents, type Key } from 'node:readline';

const { stdin, stdout } = process;
// The alternate screen, with no cursor and no wrapping: and back again.
const enter = '\x1b[?1049h\x1b[?25l\x1b[?7l';
const leave = '\x1b[?7h\x1b[?25h\x1b[?1049l';

export function hasTerminal(): boolean {
  return Boolean(stdin.isTTY && stdout.isTTY) && process.env.TERM !== 'dumb';
}

/** Takes over the terminal until the process ends. Returns a function that gives it back early. */
export function takeTerminal(onKey: (name: string) => void): () => void {
  const restore = (): void => {
    process.off('exit', restore);
    try {
      stdin.setRawMode(false);
      writeSync(stdout.fd, leave);
    } catch {
      // The terminal was closed, so there is nothing to restore.
    }
  };
  process.on('exit', restore);
  stdout.write(enter);
  emitKeypressEvents(stdin);
  stdin.setRawMode(true).on('keypress', (_text, { sequence = '', name = sequence, ctrl }: Key) => {
    if (ctrl && (name === 'c' || name === 'd')) process.exit(130);
    if (!ctrl) onKey(name);
  });
  // A question that was asked before, such as for a name, leaves it paused.
  stdin.resume();
  return restore;
}

/** Splits a text into the rows that it takes on this terminal. */
export function rowsOf(text: string): string[] {
  const row = new RegExp(
    `(?:\\x1b\\[\\d+m)*(?:.(?:\\x1b\\[\\d+m)*){1,${stdout.columns || 80}}`,
    'gu',
  );
  return text.split('\n').flatMap((line) => line.replaceAll('\t', '  ').match(row) ?? ['']);
}

export function drawRows(rows: readonly string[]): void {
  stdout.write(`\x1b[H${rows.map((row) => `\x1b[2K${row}`).join('\r\n')}\x1b[J`);
}
