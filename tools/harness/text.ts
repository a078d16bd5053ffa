import { inspect } from 'node:util';

/** Leaves room for a two-space indent in 80 columns. */
let width = 77;

export const textWidth = (): number => width;

/** For a screen, on which rows are scarce. Beyond 100 columns, lines get hard to read. */
export function fitTextTo(columns: number): void {
  width = Math.min(Math.max(columns, 40), 100) - 3;
}

/** Keeps a learner's text from moving the cursor, recolouring or reordering a display. */
export function printable(text: string): string {
  return text.replace(/(?![\n\t])[\p{Cc}\p{Bidi_Control}]/gu, '�');
}

export function shorten(text: string, limit: number): string {
  return text.length > limit ? `${text.slice(0, limit - 1)}…` : text;
}

export function indent(text: string): string {
  return text.replace(/^(?=.)/gm, '  ');
}

/** Breaks long lines at spaces. The lines that follow a break start with `hanging`. */
export function wrap(text: string, hanging: string = ''): string {
  const wrapLine = (line: string, from: number): string => {
    const cut = line.length > width ? line.lastIndexOf(' ', width) : -1;
    if (cut <= from) return line;
    return `${line.slice(0, cut)}\n${wrapLine(hanging + line.slice(cut + 1), hanging.length)}`;
  };
  return text.replace(/.+/g, (line) => wrapLine(line, 0));
}

/** `instanceof Error` is false for an error from another realm, such as the learner's. */
export function isError(value: unknown): value is Error {
  try {
    return /Error|DOMException/.test(Object.prototype.toString.call(value));
  } catch {
    return false;
  }
}

/** A value on one short line. */
export function show(value: unknown): string {
  const options = { breakLength: Infinity, compact: true, depth: 3, customInspect: false };
  try {
    if (isError(value)) return shorten(`${String(value.name)}: ${String(value.message)}`, 300);
    return shorten(
      inspect(value, options).replace(/\n\s*at [^\n]*?(:\d+\)?|\))(?=$|[\n, ])/g, ''),
      300,
    );
  } catch {
    return 'a value that throws when it is read';
  }
}

export function plural(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

export function paragraphs(...parts: (string | false | undefined)[]): string {
  return parts.filter(Boolean).join('\n\n');
}
