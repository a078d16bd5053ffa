// What run_autograder runs, inside Gradescope's container.
import { mkdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { readText } from '../../harness/project';
import { paragraphs } from '../../harness/text';
import { failureText } from '../../harness/views/failure';
import { Engine } from '../../harness/engine/engine';
import { readAssignment, specFilesOf } from '../grade/assignment';
import { missedPointNote } from '../grade/output/feedback';
import { missedPointShare, missesThePoint } from '../grade/score';
import { gradeStudent, type KataGrade, wasAttempted } from '../grade/student';
import { onDisk } from '../grade/submissions/tree';

const rounded = (points: number): number => Number(points.toFixed(3));

function testsOf(grade: KataGrade): object[] {
  const { kata, verdict, maxScore } = grade;
  const each = maxScore / verdict.specs.length;
  const excuse =
    verdict.status === 'missing'
      ? `No ${kata.slug}.ts was found in your submission.`
      : 'This is the untouched stub.';
  return verdict.specs.map(({ name, failure, logs, isPrivate }, index) => ({
    number: `${Number(kata.number)}.${index + 1}`,
    name: `${kata.title} › ${name}`,
    status: failure === undefined ? 'passed' : 'failed',
    score:
      failure === undefined ? rounded(missesThePoint(verdict) ? each * missedPointShare : each) : 0,
    max_score: rounded(each),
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
  const student = await gradeStudent(submission, assignment, engine).finally(engine.close);

  const isReduced = student.katas.some(
    ({ score, verdict }) => score > 0 && missesThePoint(verdict),
  );
  const results = {
    score: student.score,
    execution_time: Math.ceil(process.uptime()),
    output: paragraphs(...student.notes, isReduced && missedPointNote),
    output_format: 'text',
    visibility: 'visible',
    stdout_visibility: 'hidden',
    tests: student.katas.flatMap(testsOf),
  };
  mkdirSync(path.join(root, 'results'), { recursive: true });
  writeFileSync(path.join(root, 'results', 'results.json'), JSON.stringify(results, null, 2));
}
