/**
 * Stands in for node:async_hooks inside jest-circus, which uses it only to tell concurrent tests
 * apart. Specs run one at a time, and the real one would put a hook on every promise.
 */
export class AsyncLocalStorage {
  getStore(): undefined {
    return undefined;
  }

  run<T>(_store: unknown, callback: () => T): T {
    return callback();
  }
}
