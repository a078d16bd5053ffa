import { existsSync } from 'node:fs';
import os from 'node:os';
import { readAnswer } from '../../harness/course/answers';
import { course } from '../../harness/course/course';
import type { Kata } from '../../harness/course/kata';
import { Engine, specsOf } from '../../harness/engine/engine';
import { inParallel } from '../../harness/jobs';
import { folders, inProject, readText } from '../../harness/project';
import { mutantsOf } from './mutants';

/** The mutants that no spec can tell from the reference, each with its reason. */
function equivalentsOf(kata: Kata): Record<string, string> {
  const file = `${folders.solutions}/${kata.id}/equivalent-mutants.json`;
  return existsSync(inProject(file)) ? (JSON.parse(readText(file)) as Record<string, string>) : {};
}

async function mutate(engine: Engine, kata: Kata): Promise<string[]> {
  const reference = readAnswer(kata, folders.solutions);
  const mutants = await mutantsOf(reference.source ?? '');
  const statuses = await inParallel(mutants, os.availableParallelism(), async ({ source }) => {
    const [{ status }] = await engine.judge([{ ...reference, source }]);
    return status;
  });
  const survivors = mutants
    .filter((_, index) => statuses[index] === 'passed')
    .map(({ name }) => name);
  const unloadable = statuses.filter((status) => status === 'error').length;
  const equivalents = equivalentsOf(kata);
  console.log(
    `${kata.title}: ${mutants.length} mutants, ${mutants.length - survivors.length} killed ` +
      `(${unloadable} of them at load), ${survivors.length} survived`,
  );
  return [
    ...survivors
      .filter((name) => !equivalents[name])
      .map((name) => `survived: ${JSON.stringify(name)}`),
    ...Object.keys(equivalents)
      .filter((name) => !survivors.includes(name))
      .map((name) => `listed, but is no survivor: ${JSON.stringify(name)}`),
  ];
}

export async function run(args: string[]): Promise<void> {
  // A test kata's specs judge tests, and its reference is one. Its bugs are its mutants.
  const chosen = course()
    .choose(args)
    .filter(({ kind }) => kind !== 'test');
  const engine = await Engine.start(specsOf(chosen), { reusesProcesses: true, probing: 'none' });
  for (const kata of chosen) {
    for (const problem of await mutate(engine, kata)) {
      console.error(`  ${problem}`);
      process.exitCode = 1;
    }
  }
  engine.close();
}
