import { course } from '../../harness/course/course';
import type { Kata } from '../../harness/course/kata';
import { fitTextTo, plural, printable } from '../../harness/text';
import { paint } from '../../harness/views/terminal';
import { nextHint } from '../hint';
import { hasSolution, noSolutions } from '../solution';
import type { BoardClient } from './board-client';
import {
  kataMenu,
  type Menu,
  onePage,
  type Overlay,
  routeMenu,
  selfCheck,
  walkthrough,
} from './overlays';
import { courseBar, openKataLine, saveNote, stepLine, typeNote, verdictPanel } from './panels';
import type { Session } from './session';
import { drawRows, rowsOf, takeTerminal } from './terminal';
import { traceFor } from './trace-keys';

/** Why a key did nothing, or undefined if it did something. */
type Excuse = string | void;

/** The full-screen view: the course and the kata above, the verdict or an overlay, the keys. */
export class Screen {
  #overlay: Overlay | undefined;
  #scroll = 0;
  #excuse: string | undefined;
  readonly giveBack: () => void;

  constructor(
    private readonly session: Session,
    private readonly open: (kata: Kata) => void,
    private readonly board?: BoardClient,
  ) {
    this.giveBack = takeTerminal((key) => {
      this.#excuse = this.#press(key) ?? undefined;
      if (this.#excuse) this.#draw();
    });
    session.on('judging', () => this.#show(undefined));
    for (const event of ['verdict', 'typeErrors', 'progress'] as const) {
      session.on(event, () => this.#draw());
    }
    board?.on('change', () => this.#draw());
    process.stdout.on('resize', () => this.#draw());
  }

  get #boardRows(): string[] {
    return this.board?.lines(true).map((line) => paint('cyan', line)) ?? [];
  }

  get #height(): number {
    return Math.max(1, (process.stdout.rows || 24) - 4 - this.#boardRows.length);
  }

  #press(key: string): Excuse {
    const overlay = this.#overlay;
    const height = this.#height;
    const step = { up: -1, down: 1, pageup: -height, pagedown: height, space: height }[key];

    if (overlay && 'items' in overlay && (step || key === 'return')) {
      return this.#pressInMenu(overlay, step);
    }
    if (step) return this.#scrollBy(step);
    if (key === 'escape' || key === 'return') {
      return overlay
        ? this.#show(undefined)
        : 'There is nothing to close. Save your file to have it judged.';
    }
    // Each press of h fetches a new hint.
    if (key === overlay?.key && key !== 'h') {
      const hasMore = 'pages' in overlay && overlay.page + 1 < overlay.pages.length;
      return this.#show(hasMore ? { ...overlay, page: overlay.page + 1 } : undefined);
    }
    return this.#command(key);
  }

  #command(key: string): Excuse {
    const { session } = this;
    const { kata, nextKata } = session;
    switch (key) {
      case 'q':
        return process.exit(0);
      case 'h':
        return this.#show(onePage(key, nextHint(kata, session.verdict)));
      case 't':
      case 'p':
        if (session.isJudging) return 'The trace follows the verdict, which is not in yet.';
        return void this.#showTrace(key);
      case '?':
        if (this.board) return this.board.toggleHelp();
        return '? calls the teacher, once you have joined a board.';
      case 'l':
        return this.#showMenu(kataMenu(session));
      case 'r':
        if (course().routes.length === 0) return 'No route passes through these katas.';
        return this.#showMenu(routeMenu(session));
      case 'n':
        if (nextKata) return this.open(nextKata);
        return `No other kata${session.route ? ' of this route' : ''} is left to do. Press l for the list.`;
      case 'w':
        if (!hasSolution(kata)) return noSolutions;
        if (!session.isGreen(kata)) return 'The walkthrough opens at green. Press h for a hint.';
        return this.#show(walkthrough(kata));
      case 'c': {
        if (!session.isGreen(kata)) return 'The questions open at green. Press h for a hint.';
        const questions = selfCheck(kata);
        return questions.pages.length > 0
          ? this.#show(questions)
          : `${kata.lessonPath} has no questions.`;
      }
      default:
        return `"${printable(key)}" is not a key of this screen. The keys are on its last line.`;
    }
  }

  /** It opens at its end, where the fault is. */
  async #showTrace(key: 't' | 'p'): Promise<void> {
    const { verdict } = this.session;
    const text = await traceFor(key, this.session);
    if (this.session.verdict === verdict) this.#show(onePage(key, text), Infinity);
  }

  #scrollBy(step: number): Excuse {
    const before = this.#scroll;
    this.#show(this.#overlay, before + step);
    if (this.#scroll === before) return `There is nothing more ${step < 0 ? 'above' : 'below'}.`;
  }

  #pressInMenu(menu: Menu, step: number | undefined): Excuse {
    if (step === undefined) return this.open(menu.items[menu.chosen].pick());
    const chosen = Math.min(Math.max(menu.chosen + step, 0), menu.items.length - 1);
    if (chosen === menu.chosen) return `This is the ${step < 0 ? 'top' : 'end'} of the list.`;
    this.#showMenu({ ...menu, chosen });
  }

  #showMenu(menu: Menu): void {
    this.#show(menu, menu.chosen + 1 - this.#height);
  }

  #show(overlay: Overlay | undefined, scroll: number = 0): void {
    [this.#overlay, this.#scroll, this.#excuse] = [overlay, scroll, undefined];
    this.#draw();
  }

  #body(): string {
    const overlay = this.#overlay;
    if (!overlay) return verdictPanel(this.session, true, typeNote(this.session));
    if ('pages' in overlay) return overlay.pages[overlay.page].text;
    return overlay.items
      .map(({ line }, index) => `${index === overlay.chosen ? '>' : ' '} ${line()}`)
      .join('\n');
  }

  #keys(): (string | false | undefined)[] {
    const { session } = this;
    const overlay = this.#overlay;
    if (overlay && 'items' in overlay) {
      const other = overlay.key === 'r' ? 'l list' : course().routes.length > 0 && 'r routes';
      return ['↑↓ choose', 'Enter open', other, 'Esc back'];
    }
    const onward = overlay?.pages[overlay.page].onward;
    const help = session.isGreen(session.kata)
      ? ['c questions', hasSolution(session.kata) && 'w walkthrough']
      : ['h hint', ...(session.kata.kind === 'test' ? [] : ['t trace', 'p page'])];
    return [
      ...(onward ? [`${overlay.key} ${onward}`] : help),
      'l list',
      session.nextKata && 'n next',
      overlay && 'Esc back',
    ];
  }

  #draw(): void {
    const { session } = this;
    fitTextTo(process.stdout.columns || 80);
    const rows = rowsOf(this.#body());
    this.#scroll = Math.max(0, Math.min(this.#scroll, rows.length - this.#height));
    const visible = rows.slice(this.#scroll, this.#scroll + this.#height);
    const rowsBelow = rows.length - this.#scroll - visible.length;
    const errors = session.typeErrors.length;
    const aside = session.isJudging ? 'judging…' : errors > 0 && plural(errors, 'type error');
    const keys = [...this.#keys(), 'q quit'].filter(Boolean).join('   ');
    const more = [
      this.#scroll > 0 && `↑ ${this.#scroll} more`,
      rowsBelow > 0 && `↓ ${rowsBelow} more`,
    ];
    drawRows([
      courseBar(session),
      [openKataLine(session), aside && paint('yellow', aside), saveNote(session)]
        .filter(Boolean)
        .join('  '),
      this.#excuse ? paint('yellow', this.#excuse) : stepLine(session),
      ...visible,
      ...(visible.length < this.#height ? [''] : []),
      [paint('dim', keys), ...more.map((text) => text && paint('bold', text))]
        .filter(Boolean)
        .join('   '),
      ...this.#boardRows,
    ]);
  }
}
