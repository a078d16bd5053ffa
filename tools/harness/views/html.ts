import { printable } from '../text';

/** Mark-up that is safe to embed. Only `html` makes one. */
export class Html {
  constructor(readonly text: string) {}
}

type Part = Html | string | number | false | undefined | Part[];

function render(part: Part): string {
  if (part instanceof Html) return part.text;
  if (Array.isArray(part)) return part.map(render).join('');
  if (part === false || part === undefined) return '';
  return printable(String(part)).replace(
    /[&<>"']/g,
    (character) => `&#${character.charCodeAt(0)};`,
  );
}

/** A template in which every value stays text, unless it is itself the result of one. */
export function html(strings: TemplateStringsArray, ...parts: Part[]): Html {
  return new Html(
    String.raw({ raw: strings.map((text) => text.replace(/\n\s*/g, '\n')) }, ...parts.map(render)),
  );
}
