import { afterEach, beforeEach, expect, jest, test } from '@jest/globals';
import { debounce } from './debounce';

// Turn each todo into a test, and add more if a bug gets past them. See README.md.

test.todo('runs the action when the wait is over');
test.todo('runs the action once for a burst of calls');
test.todo('cancels a call');
