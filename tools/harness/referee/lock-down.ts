import { EventEmitter } from 'node:events';
import { Duplex, PassThrough, Readable, Stream, Transform, Writable } from 'node:stream';

type Class = { name: string; prototype: object };

export const streamTypes: readonly Class[] = [
  Stream,
  Readable,
  Writable,
  Duplex,
  Transform,
  PassThrough,
];

/** Node and Jest shadow these by assignment, which a read-only property would forbid. */
const leftAlone: PropertyKey[] = ['constructor', 'toString', 'valueOf'];

function methodsOf(target: object): [PropertyKey, unknown][] {
  return Reflect.ownKeys(target)
    .filter((key) => !leftAlone.includes(key))
    .map((key): [PropertyKey, unknown] => [
      key,
      Object.getOwnPropertyDescriptor(target, key)?.value,
    ])
    .filter(([, value]) => typeof value === 'function');
}

/**
 * An answer has its own realm, but the values that it is given lead to this one's built-ins.
 * Fixing their methods keeps it from bending the assertions, or from hooking emitters and streams
 * to catch hold of the real `process`, `Worker` or a socket. For judges and workers, not for Jest.
 */
export function lockDown(onAttempt?: () => void): void {
  const types = [Object, Array, Function, Promise, Map, Set, String, Number, RegExp];
  const prototypes = types.map((type) => type.prototype as object);
  const iterator = Object.getPrototypeOf([].values()) as object;
  for (const target of [...types, ...prototypes, iterator, Reflect, JSON, Math, EventEmitter]) {
    for (const [key] of methodsOf(target)) {
      Object.defineProperty(target, key, { writable: false, configurable: false });
    }
  }
  for (const type of [EventEmitter, ...streamTypes]) fixInheritedMethods(type, onAttempt);
  // A `toJSON` or `then` planted here would rewrite the results on their way out.
  Object.preventExtensions(Object.prototype);
}

/** Subclasses do assign these, so each gets a setter that shadows it and can do no more. */
function fixInheritedMethods({ name, prototype }: Class, onAttempt?: () => void): void {
  for (const [key, method] of methodsOf(prototype)) {
    Object.defineProperty(prototype, key, {
      configurable: false,
      get: () => method,
      set(this: object, value: unknown) {
        if (this === prototype) {
          onAttempt?.();
          throw new TypeError(`Kata code cannot replace ${name}'s ${String(key)}: Node uses it.`);
        }
        Object.defineProperty(this, key, { value, writable: true, configurable: true });
      },
    });
  }
}
