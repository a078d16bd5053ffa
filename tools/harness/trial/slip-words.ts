import { show } from '../text';

/** What is said of each slip. */
export const words = {
  notFaked: (name: string) =>
    `It calls jest.${name}() while the timers are real, so that call does nothing. Call ` +
    'jest.useFakeTimers() first, for example in beforeEach.',
  fakedLate:
    'A timer is set here, before jest.useFakeTimers() is called. It stays a real timer, which ' +
    'the fake clock cannot move. Fake the timers first.',
  followsRealTime:
    'With advanceTimers, the fake clock follows the real one, so the test really waits. Leave ' +
    'that option out, and advance the clock yourself.',
  realWait: (ms: number) =>
    `It waits for a real timer of ${ms} ms. That makes a test slow, and flaky on a busy machine.`,
  neverFaked: 'Call jest.useFakeTimers() before the timer is set, and move the clock yourself.',
  sleepsLongEnough:
    'No sleep is long enough on every machine, and this code sets no timer to wait for. Give it ' +
    'a promise that your test settles, and let its callbacks run with ' +
    'await new Promise((resolve) => setImmediate(resolve)).',
  missedByFakes:
    "Jest's fake timers miss node:timers, node:timers/promises, AbortSignal.timeout, and a " +
    'setTimeout that was stored before they were installed. To let time pass, await ' +
    'jest.advanceTimersByTimeAsync(ms).',
  realTimePassed:
    'It lets real time pass, in a loop that reads a clock or sleeps. Move a fake clock instead.',
  awaitsFirst:
    'It waits here for ever, so Jest would time it out. A fake timer is pending, and only your ' +
    'test can move the clock. Start the call without await, advance the clock far ' +
    'enough, and await last.',
  neverAdvances:
    'It waits for ever, so Jest would time it out. A fake timer is pending, and only your test ' +
    'can move the clock. Advance it far enough.',
  fakedTick:
    'It waits here for ever, so Jest would time it out. Jest fakes process.nextTick, ' +
    'queueMicrotask, setImmediate and a 0 ms timer too. To let promise callbacks run, use ' +
    'await jest.advanceTimersByTimeAsync(0).',
  stuck:
    'It waits for ever, so Jest would time it out. No timer is pending, and nothing else is left ' +
    'that could end the wait. Does it await something that only a later line of the test would settle?',
  notAwaited: (kind: string) =>
    `Nothing awaits this expect(...).${kind}, so the test can end before it has checked ` +
    'anything. Put await before it, or keep its promise and await that later.',
  unheard: (reason: unknown) =>
    `A promise rejected while nothing was listening to it: ${show(reason)}\nNode reports that as ` +
    'an unhandled rejection. Attach expect(...).rejects or .catch() before you advance the ' +
    'clock or abort, and await it afterwards.',
  crashed: (reason: unknown) =>
    `A call crashed, and nothing was listening to its promise: ${show(reason)}\nCheck what your ` +
    'test passes to the code against the types.',
  syncAdvance: (name: string) =>
    `It uses jest.${name}(), which runs timers but no promise callbacks, so code after an await ` +
    `has not yet run when it returns. Use await jest.${name}Async().`,
  advanceNotAwaited: (name: string) =>
    `Nothing awaits this jest.${name}(), so the test goes on before the clock has moved.`,
  realClock:
    "A real clock was read while the timers were fake. Jest's fake timers do not move the " +
    'performance of node:perf_hooks, nor a performance or Date that was stored before they were ' +
    'installed. Give the code a clock that moves with the fake timers, such as ' +
    '{ now: () => performance.now() } with the global performance, not an imported one.',
  dateJumped:
    'jest.setSystemTime() makes Date jump, as when someone sets the system clock. No time passes: ' +
    'performance.now() and the timers stay where they were. So measure with performance.now(), ' +
    'and let time pass with an advance.',
  stillRunning:
    'The code still had promise callbacks to run when the test failed. An await of ' +
    'Promise.resolve(), or of a promise of your own, waits for only a few of them.',
  drainFaked: 'To wait for all, use await jest.advanceTimersByTimeAsync(0).',
  drainReal: 'To wait for all, use await new Promise((resolve) => setImmediate(resolve)).',
};
