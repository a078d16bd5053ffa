import { afterEach, beforeEach, expect, jest, test } from '@jest/globals';
import { retry } from './retry';

// Turn each todo into a test, and add more if a bug gets past them. See README.md.

test.todo('resolves with the first success');
test.todo('waits longer after each failure');
test.todo('gives up after the last attempt');
test.todo('stops when the signal aborts');
