import vm from 'node:vm';
import type { Program } from './program';
import type { Globals } from './timers';

const builtIns = `Array, Promise, Map, Set, RegExp, Date, ArrayBuffer, Uint8Array, Int32Array,
  SharedArrayBuffer, Error, TypeError, RangeError, SyntaxError, AggregateError`;

// The answer, the specs and Node's core each have an Error, a Promise and an Array of their own.
// `error instanceof Error` must be true across them all the same.
function instanceofBridge(types: string): vm.Script {
  return new vm.Script(`for (const type of [${types}]) {
    Reflect.defineProperty(type, Symbol.hasInstance, {
      value(value) {
        if (Object(value) !== value) return false;
        for (let link = value; (link = Object.getPrototypeOf(link)); ) {
          if (link === this.prototype) return true;
          if (this === type && Object.hasOwn(link, 'constructor') && link.constructor?.name === type.name) return true;
        }
        return false;
      },
    });
  }`);
}

const bridgeForAnswers = instanceofBridge(`Object, Function, ${builtIns}`);

/** Call this in the realm in which the specs run. */
export const bridgeForSpecs: vm.Script = instanceofBridge(builtIns);

const { DONT_CONTEXTIFY } = vm.constants as unknown as { DONT_CONTEXTIFY: vm.Context };

/** A global object of the learner's own: what they patch there reaches no spec. */
export function createRealm(): Globals {
  const realm = createBareRealm();
  bridgeForAnswers.runInContext(realm);
  return realm;
}

/** As in stock Jest, an error of Node's is no `instanceof Error` here. */
export function createBareRealm(): Globals {
  const realm = vm.createContext(DONT_CONTEXTIFY);
  // Node 20 adds these to its own realm only. `await using` needs them.
  for (const name of ['dispose', 'asyncDispose'] as const) {
    Reflect.defineProperty((realm as Globals).Symbol, name, { value: Symbol[name] });
  }
  return realm as Globals;
}

type TopLevel = (...scope: unknown[]) => void;
const topLevels = new WeakMap<Globals, TopLevel>();

/** The realm's program as a function. It is compiled once, and each call is a fresh module. */
export function topLevelOf(
  { code, map, path }: Program,
  scope: string[],
  realm: Globals,
): TopLevel {
  if (!topLevels.has(realm)) {
    const mapUrl = `data:application/json;base64,${Buffer.from(map).toString('base64')}`;
    const source = `${code}\n//# sourceMappingURL=${mapUrl}`;
    const options = { filename: path, parsingContext: realm };
    topLevels.set(realm, vm.compileFunction(source, scope, options) as TopLevel);
  }
  return topLevels.get(realm) as TopLevel;
}
