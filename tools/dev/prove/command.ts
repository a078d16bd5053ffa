import os from 'node:os';
import { parseArgs } from 'node:util';
import { type Answer, readAnswer } from '../../harness/course/answers';
import { details, failureInFull } from '../../harness/views/terminal';
import { folders, type Kata, katas, requireKata, titleOf } from '../../harness/course/katas';
import { countPassed, failedSpecs, type Verdict } from '../../harness/course/verdict';
import { Engine, specsOf } from '../../harness/engine/engine';
import { inParallel } from '../../harness/jobs';
import { mistakesOf, stylesOf } from './bank';
import { lessonProblems } from './lessons';

interface Claim {
  answer: Answer;
  name: string;
  /** Says what is wrong with the verdict, if anything. */
  objection(verdict: Verdict): string | false;
}

function claimsAbout(kata: Kata): Claim[] {
  const mustPass = (verdict: Verdict): string | false =>
    verdict.status !== 'passed' && `should pass.\n\n${details(kata, verdict)}`;
  return [
    { name: 'the reference', answer: readAnswer(kata, folders.solutions), objection: mustPass },
    {
      name: 'the stub',
      answer: readAnswer(kata, folders.stubs),
      objection: (verdict) =>
        verdict.status !== 'not-started' &&
        `should load and fail every spec, but is "${verdict.status}" with ${countPassed(verdict)} passed.`,
    },
    ...stylesOf(kata).map((answer) => ({
      name: `the style ${answer.name}`,
      answer,
      objection: mustPass,
    })),
    ...mistakesOf(kata).map((answer) => ({
      name: `the mistake "${answer.name}"`,
      answer,
      objection(verdict: Verdict) {
        const first = failedSpecs(verdict).at(0);
        if (first?.name === answer.failsFirst && first.fault !== 'unusable') return false;
        return `should fail first at "${answer.failsFirst}".\n\n${first ? failureInFull(kata, first) : 'It passes.'}`;
      },
    })),
  ];
}

/** Proves the specs: right answers pass, stubs fail everywhere, and each mistake is caught. */
export async function run(args: string[]): Promise<void> {
  const { values, positionals } = parseArgs({
    args,
    allowPositionals: true,
    options: { show: { type: 'boolean' } },
  });
  const chosen = positionals.length > 0 ? positionals.map(requireKata) : katas;
  const claims = chosen.flatMap(claimsAbout);
  const engine = await Engine.start(specsOf(chosen), { reusesProcesses: true });
  const verdicts = await inParallel(
    claims,
    os.availableParallelism(),
    async ({ answer }) => (await engine.judge([answer]))[0],
  );
  engine.close();

  const problems = claims.flatMap((claim, index) => {
    const { kata } = claim.answer;
    const [first] = failedSpecs(verdicts[index]);
    if (values.show && first) {
      const score = `${countPassed(verdicts[index])}/${verdicts[index].specs.length} specs`;
      console.log(`── ${claim.name} (${score})\n${failureInFull(kata, first)}\n`);
    }
    const objection = claim.objection(verdicts[index]);
    return objection ? [`${titleOf(kata)}: ${claim.name} ${objection}`] : [];
  });
  problems.push(...(await lessonProblems(chosen)));

  for (const problem of problems) console.error(`${problem}\n`);
  const count = (list: (kata: Kata) => unknown[]): number => chosen.flatMap(list).length;
  console.log(
    `Judged ${chosen.length} references, ${chosen.length} stubs, ${count(stylesOf)} other right answers ` +
      `and ${count(mistakesOf)} mistakes, and checked the lessons: ${problems.length} problems.`,
  );
  if (problems.length > 0) process.exitCode = 1;
}
