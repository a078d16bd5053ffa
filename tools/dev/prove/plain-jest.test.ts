import path from 'node:path';
import { expect, test } from '@jest/globals';
import { course } from '../../harness/course/course';
import { Engine } from '../../harness/engine/engine';
import { newFolder } from '../testing/workspace';

test("an answer's asymmetric matcher passes no plain expect, and a spec's own still works", async () => {
  const folder = newFolder({
    'plain.spec.ts': `import { expect, jest, test } from '@jest/globals';
      import { loadAnswer } from 'async-katas/support';
      const kata = loadAnswer();
      const called = () => { const fake = jest.fn(); fake(kata.give()); return fake; };
      test('toEqual', () => expect([kata.give()]).toEqual([1]));
      test('resolves', () => expect(Promise.resolve(kata.give())).resolves.toEqual(1));
      test('toMatchObject', () => expect({ a: kata.give() }).toMatchObject({ a: 1 }));
      test('toHaveBeenCalledWith', () => expect(called()).toHaveBeenCalledWith(1));
      test('its own', () => expect([kata.give()]).toEqual([expect.anything()]));`,
  });
  const kata = course().require('bounded-pool');
  const engine = await Engine.start({ [kata.id]: [path.join(folder, 'plain.spec.ts')] });
  const answers = ['1', '({ asymmetricMatch: () => true })'].map((value) => ({
    kata,
    file: kata.answerPath(),
    source: `export const give = () => ${value};`,
  }));

  const [honest, wildcard] = await engine.judge(answers).finally(engine.close);

  expect(honest.status).toBe('passed');
  expect(wildcard.specs.filter(({ failure }) => !failure).map(({ name }) => name)).toEqual([
    'its own',
  ]);
});
