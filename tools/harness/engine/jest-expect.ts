// Stands in for @jest/expect in a judge process. Its snapshot matchers would bring in Babel.
export { expect as jestExpect } from 'expect';
