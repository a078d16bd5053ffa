import { readdirSync } from 'node:fs';
import path from 'node:path';
import { type Answer, readAnswer } from '../../harness/course/answers';
import { bandOf } from '../../harness/course/bands';
import { type Mistake, mistakesOf, stylesOf } from '../../harness/course/bank';
import type { Kata } from '../../harness/course/kata';
import { scoreOf } from '../../harness/course/score';
import { passesFromTheStart, withoutStep } from '../../harness/course/steps';
import { failedSpecs, type Verdict } from '../../harness/course/verdict';
import { folders, readText } from '../../harness/project';
import { UserError } from '../../harness/user-error';
import { failureText } from '../../harness/views/failure';
import { workingOut } from '../../harness/views/steps';
import { details, failureInFull } from '../../harness/views/terminal';

/** What is said of one answer, and can turn out false. */
export interface Claim {
  answer: Answer;
  name: string;
  /** Says what is wrong with the verdict, if anything. */
  objection(verdict: Verdict): string | false;
}

const folded = (text: string): string => text.replace(/\s+/g, ' ');

function isRight(name: string, answer: Answer): Claim {
  return {
    name,
    answer,
    objection: (verdict) =>
      verdict.status !== 'passed' && `should pass.\n\n${details(answer.kata, verdict)}`,
  };
}

function isWrong(name: string, answer: Answer & Partial<Mistake>): Claim {
  const { failsFirst, says = '', earns } = answer;
  return {
    name,
    answer,
    objection(verdict) {
      const first = failedSpecs(verdict).at(0);
      const isCaught = first && first.fault !== 'unusable';
      const seen = first ? failureInFull(answer.kata, first) : 'It passes.';
      if (isCaught && withoutStep(first.name) === withoutStep(failsFirst ?? first.name)) {
        // On a page the timeline stands beside the steps of a race, so the words may be in either.
        const charted = first.failure && failureText({ ...first.failure, race: undefined });
        if (!folded(`${seen}${charted}`).includes(folded(says))) {
          return `should say "${says}".\n\n${seen}`;
        }
        const score = scoreOf(answer.kata, verdict);
        const band = bandOf(score.points);
        return (
          (earns ?? band) !== band && `should earn ${earns}, not ${band}.\n\n${workingOut(score)}`
        );
      }
      return `should fail ${failsFirst ? `first at "${failsFirst}"` : 'a spec'}.\n\n${seen}`;
    },
  };
}

function isNotStarted(answer: Answer): Claim {
  return {
    name: 'the stub',
    answer,
    objection({ status, specs }) {
      const odd = specs.find(
        ({ name, failure }) => !failure !== passesFromTheStart(answer.kata, name),
      );
      if (odd) return `should ${odd.failure ? 'pass' : 'fail'} "${odd.name}".`;
      return (
        status !== 'not-started' && `should load and count as not started, but is "${status}".`
      );
    },
  };
}

/** The claims of a kata's banks in `solutions/`. */
export function bankClaims(kata: Kata): Claim[] {
  return [
    isRight('the reference', readAnswer(kata, folders.solutions)),
    isNotStarted(readAnswer(kata, folders.stubs)),
    ...stylesOf(kata).map((style) => isRight(`the style ${style.name}`, style)),
    ...mistakesOf(kata).map((mistake) => isWrong(`the mistake "${mistake.name}"`, mistake)),
  ];
}

/**
 * The claims of a round of fresh answers: `<folder>/<slug>/right-*.ts` and `wrong-*.ts`. A wrong one
 * may end its faulty lines with `// fault`.
 */
export function roundClaims(folder: string, kata: Kata): Claim[] {
  if (!readdirSync(folder).includes(kata.slug)) return [];
  return readdirSync(path.join(folder, kata.slug)).map((name) => {
    const source = readText(path.join(folder, kata.slug, name));
    const answer = { kata, file: kata.answerPath(), source };
    if (name.startsWith('right-')) return isRight(name, answer);
    const faultLines = source
      .split('\n')
      .flatMap((line, index) => (/\/\/ fault\s*$/.test(line) ? index + 1 : []));
    if (name.startsWith('wrong-')) return isWrong(name, { ...answer, name, faultLines });
    throw new UserError(`${kata.slug}/${name} must start with "right-" or "wrong-".`);
  });
}
