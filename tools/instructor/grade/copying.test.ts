import { expect, test } from '@jest/globals';
import { rightPool, unorderedPool } from '../../dev/testing/pools';
import { solutionOf, stubOf } from '../../dev/testing/workspace';
import { mistakesOf, stylesOf } from '../../harness/course/bank';
import { course } from '../../harness/course/course';
import { Kata } from '../../harness/course/kata';
import { copyingLimits } from '../../harness/limits';
import { findMatches } from './copying';

const kata = course().require('bounded-pool');
const ownPool = `${unorderedPool}\nexport const extra = (a) => { if (a) throw new Error('no'); };`;

/** New names, comments, quotes, brackets and line breaks. */
const disguise = (source: string) =>
  `/* mine */ ${source}`
    .replace(/\/\/.*/g, '')
    .replace(/\b(results|worker|limit|index)\b/g, 'my_$1')
    .replace('(a) =>', 'b =>')
    .replace("throw new Error('no');", '{ throw new Error("never") }')
    .replaceAll(';\n', '\r\n\r\n');

test('a disguised copy matches its original, and other code does not', () => {
  const other = ownPool.replace('<', '<=');

  expect(findMatches(kata, [ownPool, other, undefined, disguise(ownPool)])).toEqual([
    { kata, students: [0, 3], published: undefined, isCommon: false },
  ]);
});

test('a copy of a published answer is named, however many hand it in', () => {
  const [style] = stylesOf(kata);
  const matches = findMatches(kata, [disguise(style.source), ...Array<string>(50).fill(rightPool)]);

  expect(matches).toMatchObject([
    { students: [0], published: `solutions/${kata.id}/styles/${style.name}` },
    { students: { length: 50 }, published: kata.answerPath('solutions'), isCommon: false },
  ]);
});

test('a known mistake is a published answer too', () => {
  const [{ name, source }] = mistakesOf(kata);

  expect(findMatches(kata, [disguise(source)])[0].published).toContain(`mistakes.md, "${name}"`);
});

test('a kata without published answers still has pairs', () => {
  expect(findMatches(new Kata('99-own'), [ownPool, ownPool])).toMatchObject([{ students: [0, 1] }]);
});

test('what many students share is common', () => {
  const isCommon = (count: number) => findMatches(kata, Array(count).fill(ownPool))[0].isCommon;

  expect([copyingLimits.students, copyingLimits.students + 1].map(isCommon)).toEqual([false, true]);
});

test.each([
  ['a stub', 'team-assistant', stubOf('team-assistant')],
  ['a long stub with little added', 'loop-order', solutionOf('loop-order')],
  ['a short answer', 'bounded-pool', 'export const runPool = (a) => Promise.all(a.map(call));'],
  ['what is not code', 'bounded-pool', `${rightPool} "\0`],
])('%s matches nothing', (_, name, source) => {
  expect(findMatches(course().require(name), [source, source])).toEqual([]);
});

test('no two right answers in different styles match', () => {
  const pairs = course().katas.flatMap((each) => {
    const sources = [solutionOf(each.slug), ...stylesOf(each).map(({ source }) => source)];
    return findMatches(each, sources).filter(({ students }) => students.length > 1);
  });

  expect(pairs).toEqual([]);
});
