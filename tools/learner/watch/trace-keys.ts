import { mkdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { inProject } from '../../harness/project';
import { paragraphs, printable, wrap } from '../../harness/text';
import type { Trace } from '../../harness/trace/trace';
import { UserError } from '../../harness/user-error';
import { tracePage } from '../../harness/views/trace-page';
import { traceText } from '../../harness/views/trace-text';
import type { Session } from './session';

function writePage(trace: Trace): string {
  const file = inProject('.katas', 'trace.html');
  mkdirSync(path.dirname(file), { recursive: true });
  writeFileSync(file, tracePage(trace));
  return paragraphs(
    'Open this page in a browser to step through the run. After another save, press p and reload it.',
    pathToFileURL(file).href,
  );
}

/** What `t` shows: the steps. Or what `p` does: where their page is. */
export async function traceFor(key: 't' | 'p', session: Session): Promise<string> {
  try {
    const trace = await session.trace();
    if (key === 'p') return writePage(trace);
    // The failure is on the screen behind, and here it would push the last steps out of sight.
    return traceText({ ...trace, failure: undefined }, process.stdout.columns || 100);
  } catch (error) {
    if (!(error instanceof UserError || (error as NodeJS.ErrnoException).syscall)) throw error;
    return wrap(printable((error as Error).message));
  }
}
