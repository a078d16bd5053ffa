// What run_autograder runs, inside Gradescope's container.
import { mkdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { type Score, scoreOf, shareKept } from '../../harness/course/score';
import { Engine } from '../../harness/engine/engine';
import { readText } from '../../harness/project';
import type { SpecResult } from '../../harness/referee/results';
import { paragraphs } from '../../harness/text';
import { failureText } from '../../harness/views/failure';
import { workingOut } from '../../harness/views/steps';
import { readAssignment, specFilesOf } from '../grade/assignment';
import { gradeStudent, type KataGrade, wasAttempted } from '../grade/student';
import { collectWork } from '../grade/submissions/collect';
import { onDisk } from '../grade/submissions/tree';

const rounded = (points: number): number => Number(points.toFixed(3));

/** All that a student sees before grades are published comes from this, so no private result shows. */
function publicScore({ kata, verdict, maxScore }: KataGrade): Score {
  return scoreOf(kata, { specs: verdict.specs.filter(({ isPrivate }) => !isPrivate) }, maxScore);
}

function publicSum(grade: KataGrade): string {
  return `${grade.kata.title}, on the public specs:\n${workingOut(publicScore(grade))}`;
}

/** A spec's share of a score, in Gradescope's words. */
function pointsFor(spec: SpecResult, { parts }: Score): { score: number; max_score: number } {
  let [earned, worth] = [0, 0];
  for (const part of parts) {
    const step = part.steps.find(({ specs }) => specs.includes(spec));
    const each = step ? step.maxPoints / step.specs.length : 0;
    worth += each;
    if (!spec.failure) earned += each * shareKept(part);
  }
  return { score: rounded(earned), max_score: rounded(worth) };
}

/** One hidden row holds all that the private specs change, so that the rows add up. */
function privateSum(grade: KataGrade): object[] {
  const { kata, verdict, score, maxScore } = grade;
  if (!verdict.specs.some(({ isPrivate }) => isPrivate)) return [];
  const row = {
    number: `${Number(kata.number)}.${verdict.specs.length + 1}`,
    name: `${kata.title} › the change that the private specs make`,
    score: rounded(score - publicScore(grade).points),
    max_score: 0,
    output: workingOut(scoreOf(kata, verdict, maxScore)),
    output_format: 'text',
    visibility: 'after_published',
  };
  return [row];
}

function testsOf(grade: KataGrade): object[] {
  const { kata, verdict } = grade;
  const score = publicScore(grade);
  const excuse =
    verdict.status === 'missing'
      ? `No ${path.basename(kata.answerPath())} was found in your submission.`
      : 'This is the untouched stub.';
  return verdict.specs.map(({ name, failure, logs, isPrivate }, index) => ({
    number: `${Number(kata.number)}.${index + 1}`,
    name: `${kata.title} › ${name}`,
    status: failure === undefined ? 'passed' : 'failed',
    ...pointsFor(verdict.specs[index], score),
    output: wasAttempted(grade)
      ? paragraphs(
          failure && failureText(failure),
          logs.length > 0 && `Your output:\n${logs.join('\n')}`,
        )
      : excuse,
    output_format: 'text',
    visibility: isPrivate ? 'after_published' : 'visible',
  }));
}

export async function run([root]: string[]): Promise<void> {
  const assignment = {
    ...readAssignment({}),
    points: JSON.parse(readText('points.json')) as Record<string, number>,
  };
  const engine = await Engine.start(specFilesOf(assignment));
  const submission = { name: 'submission', id: '', items: [onDisk(path.join(root, 'submission'))] };
  const work = await collectWork(submission, assignment.katas);
  const student = await gradeStudent(work, assignment, engine).finally(engine.close);

  const results = {
    score: student.score,
    execution_time: Math.ceil(process.uptime()),
    output: paragraphs(...student.notes, ...student.katas.filter(wasAttempted).map(publicSum)),
    output_format: 'text',
    visibility: 'visible',
    stdout_visibility: 'hidden',
    tests: student.katas.flatMap((grade) => [...testsOf(grade), ...privateSum(grade)]),
  };
  mkdirSync(path.join(root, 'results'), { recursive: true });
  writeFileSync(path.join(root, 'results', 'results.json'), JSON.stringify(results, null, 2));
}
