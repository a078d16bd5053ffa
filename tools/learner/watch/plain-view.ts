import { paragraphs } from '../../harness/text';
import type { BoardClient } from './board-client';
import { openKataLine, stepLine, typeNote, verdictPanel } from './panels';
import type { Session } from './session';

/** With no terminal: plain lines, ending in one summary for each run. */
export function showAsLines(session: Session, board?: BoardClient): void {
  board?.on('change', () => console.log(`${board.lines(false).join('\n')}\n`));
  session.on('verdict', () => {
    console.log(
      `${paragraphs(verdictPanel(session, false), stepLine(session), openKataLine(session))}\n`,
    );
  });
  session.on('typeErrors', () => console.log(`${typeNote(session)}\n`));
}
