import { afterEach, beforeEach, expect, jest, test } from '@jest/globals';
import { createMonitor } from './slow-call-monitor';

// Turn each todo into a test, and add more if a bug gets past them. See README.md.

test.todo('reports a slow call');
test.todo('does not report a fast call');
test.todo('times each call on the clock that it was given');
test.todo('reports a call that is stuck');
