import { inspect, types } from 'node:util';
import { viewLimits } from '../limits';
import { isError, shorten, show } from '../text';

export function stateOf(promise: Promise<unknown>): 'pending' | 'rejected' | 'resolved' {
  const [, state] =
    /^\w+[^{]*\{\s*<(pending|rejected)>/.exec(
      inspect(promise, { depth: 0, customInspect: false }),
    ) ?? [];
  return (state as 'pending' | 'rejected' | undefined) ?? 'resolved';
}

/** A value in a few words. It runs none of the value's own code, which could change the run. */
export function brief(value: unknown, depth: number = 2): string {
  if (types.isProxy(value)) return 'a proxy';
  if (typeof value === 'function') return 'ƒ';
  if (typeof value !== 'object' || value === null || isError(value)) {
    return shorten(show(value), 60);
  }
  if (types.isPromise(value)) return `a ${stateOf(value)} promise`;
  if (value instanceof AbortSignal) {
    return Reflect.get(AbortSignal.prototype, 'aborted', value) ? 'an aborted signal' : 'a signal';
  }
  if (value instanceof AbortController) return `the controller of ${brief(value.signal)}`;
  if (Object.hasOwn(value, 'hasRef') || '_onTimeout' in value) return 'a timer';
  if (depth === 0) return '…';

  const list = <T>(items: ArrayLike<T>, say: (item: T, index: number) => string): string => {
    const shown = Array.from({ length: Math.min(items.length, viewLimits.items) }, (_, at) =>
      say(items[at], at),
    );
    return [
      ...shown,
      ...(items.length > viewLimits.items ? [`… ${items.length} in all`] : []),
    ].join(', ');
  };
  const inner = (item: unknown): string => brief(item, depth - 1);
  if (Array.isArray(value)) {
    return `[${list(value, (item, at) => (at in value ? inner(item) : 'empty'))}]`;
  }
  if (types.isSet(value)) return `Set {${list([...Set.prototype.values.call(value)], inner)}}`;
  if (types.isMap(value)) {
    const entries = [...Map.prototype.entries.call(value)];
    return `Map {${list(entries, (entry: unknown[]) => entry.map(inner).join(' → '))}}`;
  }
  const fields = Object.entries(Object.getOwnPropertyDescriptors(value));
  return `{${list(fields, ([key, field]) => `${key}: ${field.get ? '…' : inner(field.value)}`)}}`;
}
