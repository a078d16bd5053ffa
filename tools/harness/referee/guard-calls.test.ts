import { runInNewContext } from 'node:vm';
import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { addGuardCalls } from './guard-calls';

/** Each shape runs the statement inside it exactly twice, or once for a function. */
const shapes: ((inner: string, depth: number) => string)[] = [
  (inner) => `for (let i = 0; i < 2; i++) ${inner}`,
  (inner, depth) => `label${depth}: for (const i of [1, 2]) { ${inner} continue label${depth}; }`,
  (inner) => `for (const key in { a: 1, b: 2 })\n${inner}`,
  (inner, depth) => `{ let n${depth} = 2; while (n${depth}--) ${inner} }`,
  (inner, depth) => `{ let n${depth} = 1; do ${inner} while (n${depth}--); }`,
  (inner) => `(() => () => ({ run() { ${inner} } }))()().run();`,
  (inner) => `new (class extends Object { constructor() { super(); ${inner} } })();`,
  (inner) => `if (true) for (let i = 0; i < 2; i++) ${inner} else ;`,
];

test('guards every nesting of loops and functions, and changes neither result nor lines', () => {
  fc.assert(
    fc.property(fc.array(fc.constantFrom(...shapes), { minLength: 1, maxLength: 4 }), (nesting) => {
      const code = `let count = 0; ${nesting.reduce((inner, shape, depth) => shape(inner, depth), 'count++;')} count;`;
      const guarded = addGuardCalls(code);
      let steps = 0;

      const count = runInNewContext(guarded, { __guard: () => steps++ }) as number;

      expect(count).toBe(runInNewContext(code));
      expect(steps).toBeGreaterThanOrEqual(count);
      expect(guarded.split('\n')).toHaveLength(code.split('\n').length);
    }),
    { seed: 1 },
  );
});
