import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { readArguments } from '../../harness/arguments';
import { type Answer, lastSavedKata, readAnswer } from '../../harness/course/answers';
import { type Mistake, mistakesOf } from '../../harness/course/bank';
import type { Kata } from '../../harness/course/kata';
import { Engine } from '../../harness/engine/engine';
import { traceOf } from '../../harness/engine/trace-of';
import type { Trace } from '../../harness/trace/trace';
import { UserError } from '../../harness/user-error';
import { userPath } from '../../harness/user-path';
import { pageMark } from '../../harness/views/page';
import { tracePage } from '../../harness/views/trace-page';
import { traceText } from '../../harness/views/trace-text';
import { namedKata } from '../current';
import { hasSolution } from '../solution';
import { traceScript } from './script';

const options = {
  out: { type: 'string' },
  spec: { type: 'string' },
  mistake: { type: 'string' },
} as const;

function mistakeNamed(kata: Kata, words: string): Mistake {
  if (!hasSolution(kata)) throw new UserError('This starter was made without the known mistakes.');
  const mistakes = mistakesOf(kata);
  const found = mistakes.find(({ name }) => name.toLowerCase().includes(words.toLowerCase()));
  if (found) return found;
  const list = mistakes.map(({ name }) => `  ${name}`).join('\n');
  throw new UserError(
    `No mistake's name holds ${JSON.stringify(words)}. Those of ${kata.title} are:\n${list}`,
  );
}

async function traceKata(
  kata: Kata,
  { spec, mistake }: { spec?: string; mistake?: string },
): Promise<Trace> {
  const answer: Answer & Partial<Mistake> =
    mistake === undefined ? readAnswer(kata) : mistakeNamed(kata, mistake);
  const engine = await Engine.forLearner();
  return traceOf(engine, answer, spec ?? answer.failsFirst).finally(engine.close);
}

/** An earlier page may be replaced, but no other file: a slip here must not cost anyone their code. */
function checkFreeForPage(file: string): void {
  if (!/\.html?$/i.test(file)) {
    throw new UserError('--out names the page to write, as in --out trace.html.');
  }
  if (existsSync(file) && !readFileSync(file, 'utf8').includes(pageMark)) {
    throw new UserError(`${file} exists, and is no trace page. Choose another --out.`);
  }
}

export async function run(args: string[]): Promise<void> {
  const { values, positionals } = readArguments(args, options);
  const out = values.out === undefined ? undefined : userPath(values.out);
  if (out) checkFreeForPage(out);
  const isScript = positionals.length === 1 && /\.[cm]?[jt]s$/i.test(positionals[0]);
  if (isScript && (values.spec ?? values.mistake) !== undefined) {
    throw new UserError('--spec and --mistake are for a kata. Name one, as in npm run trace -- 4');
  }
  const trace = isScript
    ? traceScript(positionals[0])
    : await traceKata(namedKata(positionals) ?? lastSavedKata(), values);

  if (!out) return console.log(traceText(trace, process.stdout.columns || 100));
  writeFileSync(out, tracePage(trace));
  console.log(`Wrote ${out}\nOpen it in a browser to step through the run.`);
}
