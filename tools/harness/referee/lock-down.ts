import { EventEmitter } from 'node:events';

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
 * Fixing their methods keeps it from bending the assertions, or from hooking EventEmitter to
 * catch hold of the real `process` or `Worker`. For judge processes and workers, not for Jest.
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
  // Subclasses do assign these, so each gets a setter that shadows it and can do no more.
  for (const [key, method] of methodsOf(EventEmitter.prototype)) {
    Object.defineProperty(EventEmitter.prototype, key, {
      configurable: false,
      get: () => method,
      set(this: object, value: unknown) {
        if (this === EventEmitter.prototype) {
          onAttempt?.();
          throw new TypeError(
            `Kata code cannot replace EventEmitter's ${String(key)}: Node uses it.`,
          );
        }
        Object.defineProperty(this, key, { value, writable: true, configurable: true });
      },
    });
  }
  // A `toJSON` or `then` planted here would rewrite the results on their way out.
  Object.preventExtensions(Object.prototype);
}
