import { paint, titleWidth } from '../../harness/views/terminal';
import { course } from '../../harness/course/course';
import type { Kata } from '../../harness/course/kata';
import { plural } from '../../harness/text';
import { nextHint } from '../hint';
import { hasSolution, solutionText } from '../solution';
import { courseBar, kataLine, openKataLine, stepLine, typeNote, verdictPanel } from './panels';
import type { Session } from './session';
import { drawRows, rowsOf, takeTerminal } from './terminal';

/** What covers the verdict for the moment: a page of text, or the list with one kata chosen. */
type Overlay = { text: string } | { chosen: number };

/** The full-screen view: the course and the kata above, the verdict or an overlay, the keys. */
export class Screen {
  #overlay: Overlay | undefined;
  #scroll = 0;
  readonly giveBack: () => void;

  constructor(
    private readonly session: Session,
    private readonly open: (kata: Kata) => void,
  ) {
    this.giveBack = takeTerminal((key) => this.#press(key));
    session.on('judging', () => this.#show(undefined));
    for (const event of ['verdict', 'typeErrors', 'progress'] as const) {
      session.on(event, () => this.#draw());
    }
    process.stdout.on('resize', () => this.#draw());
  }

  get #height(): number {
    return Math.max(1, (process.stdout.rows || 24) - 4);
  }

  #press(key: string): void {
    const { session } = this;
    const overlay = this.#overlay;
    const step = {
      up: -1,
      down: 1,
      pageup: -this.#height,
      pagedown: this.#height,
      space: this.#height,
    }[key];

    if (key === 'q') process.exit(0);
    else if (key === 'h') this.#show({ text: nextHint(session.kata, session.verdict) });
    else if (key === 'l') {
      this.#show(
        overlay && 'chosen' in overlay
          ? undefined
          : { chosen: course().katas.indexOf(session.kata) },
      );
    } else if (key === 'w' && session.isGreen(session.kata)) {
      this.#show({ text: solutionText(session.kata) });
    } else if (key === 'n' && session.nextKata) this.open(session.nextKata);
    else if (key === 'escape') this.#show(undefined);
    else if (overlay && 'chosen' in overlay) this.#pressInList(key, overlay.chosen, step);
    else if (key === 'return' && overlay) this.#show(undefined);
    else if (step) this.#show(overlay, this.#scroll + step);
  }

  #pressInList(key: string, chosen: number, step: number = 0): void {
    if (key === 'return') return this.open(course().katas[chosen]);
    const next = Math.min(Math.max(chosen + step, 0), course().katas.length - 1);
    this.#show({ chosen: next }, next + 1 - this.#height);
  }

  #show(overlay: Overlay | undefined, scroll: number = 0): void {
    this.#overlay = overlay;
    this.#scroll = scroll;
    this.#draw();
  }

  #body(): string {
    const { session } = this;
    const overlay = this.#overlay;
    if (!overlay) return verdictPanel(session, true, typeNote(session));
    if ('text' in overlay) return overlay.text;
    return course()
      .katas.map(
        (kata, index) =>
          `${index === overlay.chosen ? '>' : ' '} ${kataLine(session, kata, titleWidth(course().katas))}`,
      )
      .join('\n');
  }

  #keys(rowsBelow: number): string {
    const { session } = this;
    const overlay = this.#overlay;
    const keys =
      overlay && 'chosen' in overlay
        ? ['↑↓ choose', 'Enter open', 'Esc back']
        : [
            session.isGreen(session.kata) && hasSolution(session.kata) ? 'w walkthrough' : 'h hint',
            'l list',
            session.nextKata && 'n next',
            overlay && 'Esc back',
          ];
    const more = rowsBelow > 0 ? paint('bold', `   ↓ ${rowsBelow} more`) : '';
    return paint('dim', [...keys, 'q quit'].filter(Boolean).join('   ')) + more;
  }

  #draw(): void {
    const { session } = this;
    const rows = rowsOf(this.#body());
    this.#scroll = Math.max(0, Math.min(this.#scroll, rows.length - this.#height));
    const visible = rows.slice(this.#scroll, this.#scroll + this.#height);
    const errors = session.typeErrors.length;
    const aside = session.isJudging ? 'judging…' : errors > 0 ? plural(errors, 'type error') : '';
    drawRows([
      courseBar(session),
      `${openKataLine(session)}  ${paint('yellow', aside)}`,
      stepLine(session),
      ...visible,
      ...(visible.length < this.#height ? [''] : []),
      this.#keys(rows.length - this.#scroll - visible.length),
    ]);
  }
}
