import './safe-matchers';

export { isError, plural, show } from '../../tools/harness/text';
export type { Where } from '../../tools/harness/trace/tracing';
export type { Row } from '../../tools/harness/views/timeline-drawing';
export {
  countCases,
  forgiveUnhandledRejection,
  loadAnswer,
  promiseForAnswer,
  threads,
  timersFired,
  workerClass,
} from './attempt';
export { allLists, allOrders, falsyValues, range } from './cases';
export { FakeClock } from './clock';
export { isSameList, lend } from './data';
export {
  expectEachRefused,
  expectFailure,
  expectNothingLeft,
  expectRefusal,
  expectThat,
  newCaller,
  resultOf,
  rule,
} from './expectations';
export { expectCaught, expectSoundTests } from './findings';
export { endingOf, observe, type Outcome } from './outcome';
export { type Cause, ifItFails } from './plain-jest';
export { play, type Played, whileWaitingFor } from './play';
export {
  callingLine,
  here,
  hereAfter,
  introduced,
  isProbed,
  lastAwait,
  lastLineOf,
  lastResumed,
  outerLine,
  pendingTimer,
  tell,
  unrecorded,
} from './pointing';
export { entryOf, lastCheck, lastRunOf, lastWriteTo, mentionOf } from './pointing-by-name';
export { endOfNextRun, linesRunBy, nextHandling, nextStatement } from './pointing-ahead';
export { Changes, type Readings, readingsOf } from './pointing-at-uses';
export { atMoment, type Moment, type Schedule, schedules, type Thing } from './scheduler';
export { Slots } from './slots';
export { afterMicrotasks, afterThisTurn, isLate, isOnTime, sleep, virtualClock } from './time';
export { showOnFailure, Timeline } from './timeline';
