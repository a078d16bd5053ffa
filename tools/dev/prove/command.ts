import os from 'node:os';
import { readArguments } from '../../harness/arguments';
import { bandOf } from '../../harness/course/bands';
import type { Mistake } from '../../harness/course/bank';
import { course } from '../../harness/course/course';
import type { Kata } from '../../harness/course/kata';
import { scoreOf } from '../../harness/course/score';
import { countPassed, failedSpecs, type Verdict } from '../../harness/course/verdict';
import { Engine, specsOf } from '../../harness/engine/engine';
import { inParallel } from '../../harness/jobs';
import { plural } from '../../harness/text';
import { userPath } from '../../harness/user-path';
import { details, failureInFull } from '../../harness/views/terminal';
import { bankClaims, type Claim, roundClaims } from './claims';
import { lessonProblems } from './lessons';
import { lineReport } from './lines';
import { shapeProblems } from './shape';
import { testKataProblems } from './test-katas';

const options = {
  show: { type: 'boolean' },
  deep: { type: 'boolean' },
  lines: { type: 'boolean' },
  round: { type: 'string' },
} as const;

/** How many times the everyday number of schedules `--deep` tries. */
const deep = 100;

async function judge(claims: Claim[], chosen: readonly Kata[], depth: number): Promise<Verdict[]> {
  const probing = depth === 1 ? 'check' : 'none';
  const engine = await Engine.start(specsOf(chosen), { reusesProcesses: true, depth, probing });
  const judgeOne = async ({ answer }: Claim): Promise<Verdict> => (await engine.judge([answer]))[0];
  return inParallel(claims, os.availableParallelism(), judgeOne).finally(engine.close);
}

function describe({ answer, name }: Claim): string {
  return `${answer.kata.title}: ${name}`;
}

/** Whatever the everyday specs pass must pass on many more schedules too. */
async function deepProblems(passing: Claim[], chosen: readonly Kata[]): Promise<string[]> {
  const verdicts = await judge(passing, chosen, deep);
  return passing.flatMap((claim, index) =>
    verdicts[index].status === 'passed'
      ? []
      : `${describe(claim)} turns red in deep mode.\n\n${details(claim.answer.kata, verdicts[index])}`,
  );
}

/** Proves the specs: right answers pass, stubs fail everywhere, and each mistake is caught. */
export async function run(args: string[]): Promise<void> {
  const { values, positionals } = readArguments(args, options);
  const { round } = values;
  const chosen = course().choose(positionals);
  const claims = chosen.flatMap((kata) =>
    round === undefined ? bankClaims(kata) : roundClaims(userPath(round), kata),
  );
  const verdicts = await judge(claims, chosen, 1);

  const problems = claims.flatMap((claim, index) => {
    const [first] = failedSpecs(verdicts[index]);
    if (values.show && first) {
      const score = `${countPassed(verdicts[index])}/${verdicts[index].specs.length} specs`;
      const { points } = scoreOf(claim.answer.kata, verdicts[index]);
      console.log(
        `── ${claim.name} (${score}, ${points} points: ${bandOf(points)})\n${failureInFull(claim.answer.kata, first)}\n`,
      );
    }
    const changed =
      round === undefined &&
      verdicts[index].specs.find(({ isChangedByProbes }) => isChangedByProbes);
    const objection =
      claim.objection(verdicts[index]) ||
      (changed && `runs differently with probes, in "${changed.name}".`);
    return objection ? [`${describe(claim)} ${objection}`] : [];
  });
  const passing = claims.filter((_, index) => verdicts[index].status === 'passed');
  if (values.deep) problems.push(...(await deepProblems(passing, chosen)));
  if (round === undefined) {
    const specNamesOf = (kata: Kata): string[] =>
      verdicts[claims.findIndex(({ answer }) => answer.kata === kata)].specs.map(
        ({ name }) => name,
      );
    problems.push(...chosen.flatMap((kata) => shapeProblems(kata, specNamesOf(kata))));
    problems.push(...(await testKataProblems(chosen, claims, specNamesOf)));
    problems.push(...(await lessonProblems(chosen)));
  }
  if (claims.length === 0) problems.push(`${round} holds no folder that is named after a kata.`);

  for (const problem of problems) console.error(`${problem}\n`);
  const mistakes = claims.flatMap(({ answer }, index): [Mistake, Verdict][] =>
    (answer as Partial<Mistake>).faultLines?.length && answer.kata.kind !== 'test'
      ? [[answer as Mistake, verdicts[index]]]
      : [],
  );
  if (mistakes.length > 0) console.log(lineReport(mistakes, values.lines ?? false));
  console.log(
    `Judged ${plural(claims.length, 'answer')}, of which ${passing.length} pass: ${plural(problems.length, 'problem')}.`,
  );
  if (problems.length > 0) process.exitCode = 1;
}
