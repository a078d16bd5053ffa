export { loadAnswer, promiseForAnswer } from './attempt';
export { allLists, allOrders, falsyValues, range } from './cases';
export {
  expectFailure,
  expectNothingLeft,
  expectRefusal,
  expectThat,
  resultOf,
  rule,
} from './expectations';
export { observe, type Outcome } from './outcome';
export { play, type Played, whileWaitingFor } from './play';
export { atMoment, type Moment, type Schedule, schedules, type Thing } from './scheduler';
export { afterMicrotasks, afterThisTurn, sleep, virtualClock } from './time';
export { showOnFailure, Timeline } from './timeline';
export type { Row } from '../../tools/harness/views/timeline-drawing';
export { plural, show } from '../../tools/harness/text';
