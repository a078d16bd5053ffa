import type { Failure, Line, Picture, SpecResult } from '../referee/results';
import { paragraphs, printable, shorten, textWidth, wrap } from '../text';
import { drawTimeline } from './timeline-drawing';

/** Terminals and editors make a link of `path/file.ts:12`. */
function quote({ file, number, text }: Line): string {
  return `${file}:${number}\n${number} │ ${shorten(text, textWidth() - 7)}`;
}

function draw(picture: Picture | undefined): string | undefined {
  return typeof picture === 'object' ? drawTimeline(picture) : picture;
}

/** The cause comes first, since an editor's panel may be 15 rows high. */
export function failureText({ cause, lead, lines, effect, picture, race }: Failure): string {
  const place = lines.length > 0 && [wrap(lead ?? ''), ...lines.map(quote)].join('\n').trimStart();
  const title = typeof picture === 'object' ? `${wrap(picture.title)}\n` : '';
  return printable(
    paragraphs(
      wrap(cause),
      place,
      effect && wrap(effect),
      race ? title + race : draw(picture),
    ).trimEnd(),
  );
}

/** Every spec repeats the learner's logs, so one spec's are shown: a failing one if possible. */
export function logsText(specs: readonly SpecResult[]): string {
  const printed = specs.filter(({ logs }) => logs.length > 0);
  const spec = printed.find(({ failure }) => failure !== undefined) ?? printed.at(0);
  if (!spec) return '';
  return [`Your output in "${spec.name}":`, ...spec.logs.map((line) => `│ ${line}`)].join('\n');
}
