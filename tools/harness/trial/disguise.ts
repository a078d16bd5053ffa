// Keeps a test from telling implementations apart by anything but what they do.
import vm from 'node:vm';
import type { Globals } from '../referee/timers';

/** V8 quotes the first 111 characters of a function in some error messages. */
const blank = ' '.repeat(128);

const padding = (character: string): string => character.repeat(Math.random() * 100);

/** The code at a new line and column each time, so that a stack trace tells nothing. */
function scattered(code: string): string {
  return code
    .replace(/__guard\(\d+,\d+,/g, `${blank}__guard(0,0,`)
    .replace(/^/gm, () => padding('\n') + padding(' '));
}

/** Evaluates an implementation in the realm, and returns its exports. */
export function loadDisguised(
  code: string,
  realm: Globals,
  scope: { require: unknown; __guard: unknown },
): object {
  const module = { exports: {} };
  const options = { filename: 'code-under-test', parsingContext: realm };
  const load = vm.compileFunction(scattered(code), ['module', ...Object.keys(scope)], options);
  Reflect.apply(load, undefined, [module, ...Object.values(scope)]);
  return module.exports;
}

/** Makes every function of this realm show no source. Returns a function that undoes that. */
export function hideSources({ Function }: Globals): () => void {
  const original = Object.getOwnPropertyDescriptor(Function.prototype, 'toString') ?? {};
  const toString = function (this: { name: string }): string {
    return `function ${this.name}() { [native code] }`;
  };
  Reflect.set(Function.prototype, 'toString', toString);
  return () => Reflect.defineProperty(Function.prototype, 'toString', original);
}

const seeding = new vm.Script(`{
  let seed = 1;
  Math.random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;
}`);

/** Gives every run the same random numbers. */
export function removeChance(realm: Globals): void {
  seeding.runInContext(realm);
  Reflect.deleteProperty(realm, 'crypto');
}
