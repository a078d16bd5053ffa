// These specs judge your tests. The referee runs your file on the given code, on other right
// implementations, and on each planted bug. All of those are in test/implementations, which gives
// the kata away.
import { describe, test } from '@jest/globals';
import { expectCaught, expectSoundTests } from './support';

describe('step 1, a passing test', () => {
  test('your tests pass on right code, and wait for no real time', expectSoundTests);
});

describe('step 2, one at a time', () => {
  test('★ they catch bug 1, which breaks rule 2', () => expectCaught(1));
  test('★ they catch bug 2, which breaks rule 2', () => expectCaught(2));
  test('they catch bug 3, which breaks rule 2', () => expectCaught(3));
  test('they catch bug 4, which breaks rule 2', () => expectCaught(4));
});

describe('step 3, failure', () => {
  test('they catch bug 5, which breaks rule 3', () => expectCaught(5));
  test('they catch bug 6, which breaks rule 3', () => expectCaught(6));
});

describe('step 4, flush', () => {
  test('they catch bug 7, which breaks rule 4', () => expectCaught(7));
  test('they catch bug 8, which breaks rule 4', () => expectCaught(8));
});
