import { expect, jest, test } from '@jest/globals';
import { createAutosave } from './autosave';

// Turn each todo into a test, and add more if a bug gets past them. See README.md.

test.todo('saves an edit at once');
test.todo('holds edits back while a save is under way');
test.todo('goes on after a save fails');
test.todo('flushes');
