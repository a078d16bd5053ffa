import assert from 'node:assert';
import util from 'node:util';
import * as asyncHooks from '../engine/async-hooks';

const noColour: unknown = new Proxy((...texts: unknown[]) => texts.join(' '), {
  get: (_, key) => (key === '__esModule' ? false : key === 'level' ? 0 : noColour),
});

class NoStackUtils {
  static nodeInternals(): never[] {
    return [];
  }
}

/** What Jest's parts import, and can do without: colours, files, and the layout of stack traces. */
export const standIns: Record<string, unknown> = {
  chalk: noColour,
  'ansi-styles': noColour,
  'ci-info': {},
  'graceful-fs': {},
  picomatch: {},
  'pure-rand': {},
  'stack-utils': NoStackUtils,
  'jest-message-util': {
    formatExecError: () => '',
    formatStackTrace: () => '',
    separateMessageFromStack: () => ({}),
  },
  assert,
  util,
  'util/types': util.types,
  async_hooks: asyncHooks,
  path: { dirname: String, sep: '/' },
};
