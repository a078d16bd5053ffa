import { paragraphs } from '../../harness/text';
import { openKataLine, stepLine, typeNote, verdictPanel } from './panels';
import type { Session } from './session';

/** With no terminal: plain lines, ending in one summary for each run. */
export function showAsLines(session: Session): void {
  session.on('verdict', () => {
    console.log(
      `${paragraphs(verdictPanel(session, false), stepLine(session), openKataLine(session))}\n`,
    );
  });
  session.on('typeErrors', () => console.log(`${typeNote(session)}\n`));
}
