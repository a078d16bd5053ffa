import { createHook, executionAsyncId, executionAsyncResource } from 'node:async_hooks';
import { performance } from 'node:perf_hooks';
import { types } from 'node:util';
import type { Step, Waker } from './trace';

/** By the class of the resource that Node is running a callback for. Any other is I/O. */
const wakers: Record<string, Waker> = {
  Timeout: 'timer',
  Immediate: 'immediate',
  TickObject: 'nextTick',
  // On Nodes 20 and 22, a tick is a plain object.
  Object: 'nextTick',
  AsyncResource: 'microtask',
};

/** Asks Node which turn this is, and what it is running. It simulates nothing. */
export class LoopWatch {
  readonly #hook;
  #startId: number | undefined;
  #fakeTimer: { id: number; waker: Waker } | undefined;
  #loopCount = NaN;
  #turn = 0;

  constructor(
    private readonly isClockFake: () => boolean,
    onPromise: (promise: object) => void,
  ) {
    this.#hook = createHook({
      init: (_id, type, _trigger, made) => type === 'PROMISE' && onPromise(made),
    });
  }

  start(): void {
    this.#hook.enable();
  }

  stop(): void {
    this.#hook.disable();
  }

  /** Jest fires every fake timer from a real immediate, so Node cannot tell their kinds. */
  noteFakeImmediate(): void {
    this.#fakeTimer = { id: executionAsyncId(), waker: 'immediate' };
  }

  now(): Pick<Step, 'turn' | 'wokenBy'> {
    const { loopCount } = performance.nodeTiming.uvMetricsInfo;
    // Turns in which nothing was recorded are not counted.
    if (loopCount !== this.#loopCount) this.#turn++;
    this.#loopCount = loopCount;
    return { turn: this.#turn, wokenBy: this.#waker() };
  }

  #waker(): Waker {
    const [id, resource] = [executionAsyncId(), executionAsyncResource()];
    this.#startId ??= id;
    if (id === this.#startId && this.#turn === 1) return 'start';
    if (id === this.#fakeTimer?.id) return this.#fakeTimer.waker;
    if (id === 0 || types.isPromise(resource)) return 'microtask';
    const waker = wakers[resource.constructor?.name] ?? 'message';
    return waker === 'immediate' && this.isClockFake() ? 'timer' : waker;
  }
}
