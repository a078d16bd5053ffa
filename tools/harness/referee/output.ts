import { formatWithOptions } from 'node:util';
import { answerLimits } from '../limits';
import { printable, shorten } from '../text';

const { outputLines, outputLineLength } = answerLimits;

const consoleMethods = Object.keys(console);

/** The learner's `console` and standard streams, capped so that a flood costs nothing. */
export class Output {
  readonly lines: string[] = [];

  constructor(private readonly onLine?: (line: string) => void) {
    for (const method of consoleMethods) this.console[method] = this.print;
    this.console.assert = (holds, ...values) => holds || this.print('Assertion failed', ...values);
  }

  readonly print = (...values: unknown[]): void => {
    if (this.lines.length > outputLines) return;
    // A custom inspector would be handed objects from outside the learner's realm.
    const text = formatWithOptions({ customInspect: false }, ...values);
    for (const line of text.split('\n', outputLines + 1 - this.lines.length)) {
      const isFull = this.lines.length === outputLines;
      const shown = isFull
        ? '… (the rest is not shown)'
        : printable(shorten(line, outputLineLength));
      this.lines.push(shown);
      this.onLine?.(shown);
    }
  };

  readonly stream = {
    write: (chunk: unknown): boolean => {
      this.print(String(chunk).replace(/\n$/, ''));
      return true;
    },
  };

  readonly console: Record<string, (...values: unknown[]) => void> = {};
}
