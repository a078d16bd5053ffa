import { execFileSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { course } from '../../harness/course/course';
import type { Kata } from '../../harness/course/kata';
import { projectRoot } from '../../harness/project';
import { inParallel } from '../../harness/jobs';
import { gradingLimits } from '../../harness/limits';
import { mistakesOf, stylesOf } from '../../harness/course/bank';
import { startCli, startJest } from '../testing/processes';
import { fileOf, newFolder, solutionOf, write } from '../testing/workspace';
import { edited, plainRunner, solvedStarter } from './baselines';
import { printRow, succeeds, timed } from './measure';

const jobs = Math.min(os.availableParallelism(), gradingLimits.defaultJobs);
/** Jest is timed on this many students, spread evenly through the class. */
const jestSample = 10;

/** Two answers in three are right. No two files are the same. */
function newClass(size: number, set: readonly Kata[]): string {
  const folder = newFolder();
  for (const [column, kata] of set.entries()) {
    const right = [solutionOf(kata.id), ...stylesOf(kata).map(({ source }) => source)];
    const wrong = mistakesOf(kata).map(({ source }) => source);
    for (let student = 0; student < size; student++) {
      const bank = (student + column) % 3 === 0 ? wrong : right;
      write(
        folder,
        `student ${student + 1}/${fileOf(kata.id)}`,
        edited(bank[Math.floor(student / 3) % bank.length]),
      );
    }
  }
  return folder;
}

/** The resident memory of a process and its children. It needs `ps`. */
function megabytesOf(pid: number): number {
  const rows = execFileSync('ps', ['-A', '-o', 'pid=,ppid=,rss='], { encoding: 'utf8' })
    .trim()
    .split('\n');
  const family = rows
    .map((row) => row.trim().split(/\s+/).map(Number))
    .filter(([own, parent]) => own === pid || parent === pid);
  return family.reduce((sum, [, , kilobytes]) => sum + kilobytes, 0) / 1024;
}

/** Verdicts are remembered in `out` and nowhere else, so a run into a new folder is cold. */
async function grade(
  folder: string,
  out: string,
  set: readonly Kata[],
): Promise<{ ms: number; peakMb: number }> {
  const run = startCli(projectRoot, [
    'grade',
    folder,
    '--out',
    out,
    '--katas',
    set.map(({ id }) => id).join(),
  ]);
  let peakMb = 0;
  const sampler = setInterval(
    () => (peakMb = Math.max(peakMb, megabytesOf(run.child.pid ?? 0))),
    1000,
  );
  const ms = await timed(() => succeeds(run.finished)).finally(() => clearInterval(sampler));
  return { ms, peakMb };
}

/** One in-band Jest run for each submission, with a warm cache. Wrong answers need the referee. */
async function jestMsPerStudent(
  folder: string,
  students: string[],
  set: readonly Kata[],
): Promise<number> {
  const starter = solvedStarter();
  const judge = async (student: string): Promise<void> => {
    const env = { KATAS_ANSWERS: path.join(folder, student, 'katas') };
    const { output } = await startJest(starter, [...plainRunner, ...set.map(({ id }) => id)], env)
      .finished;
    if (!new RegExp(`Test Suites: .*${set.length} total`).test(output)) throw new Error(output);
  };
  await judge(students[0]);
  return (await timed(() => inParallel(students, jobs, judge))) / students.length;
}

export async function benchGrade(): Promise<void> {
  const core = course().expand('core');
  const built = course().katas.filter(({ kind }) => kind === 'build');
  printRow(
    'Grading',
    'total',
    'per student',
    'refereed Jest per student',
    'Jest / ours',
    'peak memory',
    'rerun with one more',
    'first / rerun',
  );
  for (const set of [core, built]) {
    for (const size of [30, 300]) {
      const folder = newClass(size, set);
      const sample = readdirSync(folder).filter((_, index) => index % (size / jestSample) === 0);
      // Half before and half after, in case the machine's speed drifts.
      const before = await jestMsPerStudent(folder, sample.slice(0, jestSample / 2), set);
      const out = newFolder();
      const { ms, peakMb } = await grade(folder, out, set);
      for (const { id } of set) write(folder, `latecomer/${fileOf(id)}`, edited(solutionOf(id)));
      const rerun = await grade(folder, out, set);
      const jestMs =
        (before + (await jestMsPerStudent(folder, sample.slice(jestSample / 2), set))) / 2;
      const figures = [
        `${(ms / 1000).toFixed(1)} s`,
        `${(ms / size).toFixed(0)} ms`,
        `${jestMs.toFixed(0)} ms`,
      ];
      printRow(
        `${size} students, ${set.length} katas`,
        ...figures,
        `${((jestMs * size) / ms).toFixed(2)}x`,
        `${peakMb.toFixed(0)} MB`,
        `${(rerun.ms / 1000).toFixed(1)} s`,
        `${(ms / rerun.ms).toFixed(1)}x`,
      );
    }
  }
}
