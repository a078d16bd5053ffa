import assert from 'node:assert';
import { EventEmitter } from 'node:events';
import util from 'node:util';
import { streamTypes } from '../referee/lock-down';

/** What an answer shares with the process that judges it, beyond its own realm. */
const shared: object[] = [
  ...[AbortController, AbortSignal, EventTarget, Event, DOMException, EventEmitter, MessagePort],
  ...[Buffer, URL, URLSearchParams, TextEncoder, TextDecoder, Date, Error, Object, Array, Promise],
  ...[assert, assert.strict, util, util.types, performance, ...streamTypes],
];

function fingerprint(): unknown[] {
  const prototypes = shared.map((object) => (object as { prototype?: object }).prototype ?? {});
  return [...shared, ...prototypes].flatMap((object) => [
    Object.isExtensible(object),
    ...Reflect.ownKeys(object).map((key) => {
      const descriptor: { value?: unknown; get?: unknown } =
        Object.getOwnPropertyDescriptor(object, key) ?? {};
      return descriptor.get ?? descriptor.value;
    }),
  ]);
}

/** Returns a test of whether anything shared has been patched since this call. */
export function watchForTampering(): () => boolean {
  const before = fingerprint();
  return () => {
    const after = fingerprint();
    return (
      after.length !== before.length ||
      after.some((value, index) => !Object.is(value, before[index]))
    );
  };
}
