// Bundled, and evaluated afresh in the realm of each run. So the learner's tests get Jest's real
// parts, and never the copies that judge them.
export { ModernFakeTimers } from '@jest/fake-timers';
export { expect } from 'expect';
export * as circus from 'jest-circus';
export { ModuleMocker } from 'jest-mock';
