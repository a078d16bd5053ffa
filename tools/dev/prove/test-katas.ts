import { stylesOf } from '../../harness/course/bank';
import { bugsOf, otherRightCodeOf } from '../../harness/course/implementations';
import type { Kata } from '../../harness/course/kata';
import { folders, inProject } from '../../harness/project';
import { typeErrors } from '../../learner/type-errors';
import type { Claim } from './claims';
import { stockJestProblems } from './stock-jest';

function countProblems(kata: Kata, specNames: readonly string[]): string[] {
  const bugs = bugsOf(kata).map(({ name }) => name);
  const named = specNames.flatMap((name) => /\bbug \d+/.exec(name) ?? []);
  return [
    otherRightCodeOf(kata).length < 3 && 'it needs three other right implementations',
    (bugs.length < 5 || bugs.length > 8) && 'it needs five to eight bugs',
    named.join() !== bugs.join() && `its specs must name ${bugs.join(', ')}, in that order`,
  ].flatMap((problem) => (problem ? `${kata.title}: ${problem}.` : []));
}

/** The good test files and the bugs, each as a module beside the given code. */
function sourcesOf(kata: Kata): [string, string][] {
  const beside = (name: string): string => inProject(folders.stubs, kata.id, name);
  return [...stylesOf(kata), ...bugsOf(kata)].map(({ name, source }) => [
    beside(`${kata.slug} ${name}.ts`),
    source,
  ]);
}

/** What only test katas have to prove. */
export async function testKataProblems(
  chosen: readonly Kata[],
  claims: readonly Claim[],
  specNamesOf: (kata: Kata) => string[],
): Promise<string[]> {
  const katas = chosen.filter(({ kind }) => kind === 'test');
  if (katas.length === 0) return [];
  return [
    ...katas.flatMap((kata) => countProblems(kata, specNamesOf(kata))),
    ...typeErrors(new Map(katas.flatMap(sourcesOf))),
    ...(await stockJestProblems(claims)),
  ];
}
