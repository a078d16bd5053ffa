import { randomBytes } from 'node:crypto';
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { zipSync } from 'fflate';
import { readArguments } from '../harness/arguments';
import { findAnswerFile, isUntouched } from '../harness/course/answers';
import { course } from '../harness/course/course';
import type { Kata } from '../harness/course/kata';
import { progressOf } from '../harness/course/progress';
import { failedSpecs } from '../harness/course/verdict';
import { nameLimits } from '../harness/limits';
import { folders, inProject, projectVersion } from '../harness/project';
import { indent, paragraphs, printable, wrap } from '../harness/text';
import { UserError } from '../harness/user-error';
import { markOf, summaryLine, titleWidth } from '../harness/views/terminal';
import { verdictNow } from './current';
import { chooseName, recallOwn, rememberOwn } from './name';

const folder = 'hand-in';

/** The tag keeps apart the zips of two learners with one name, when they land in one folder. */
function zipPath(name: string, tag: string): string {
  const words = name.match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];
  const stem = [...words.join('-')].slice(0, nameLimits.inFileName).join('');
  return `${folder}/${stem}-${tag}.zip`;
}

function zipOfAnswers(name: string): Uint8Array {
  const about = JSON.stringify({ name, version: projectVersion() }, null, 2);
  const files: Record<string, Uint8Array> = { 'hand-in.json': Buffer.from(`${about}\n`) };
  for (const kata of course().katas) {
    const file = findAnswerFile(kata, folders.learner);
    if (file) files[kata.answerPath()] = readFileSync(file);
  }
  return zipSync(files);
}

async function standingOf(kata: Kata): Promise<{ isGreen: boolean; text: string }> {
  const width = titleWidth(course().katas);
  const unjudged = (why: string): { isGreen: boolean; text: string } => ({
    isGreen: false,
    text: `${markOf(undefined)} ${kata.title.padEnd(width)}  ${why}`,
  });
  if (isUntouched(kata)) return unjudged('not started');
  if (!findAnswerFile(kata, folders.learner)) return unjudged(`${kata.answerPath()} is missing`);
  try {
    const verdict = await verdictNow(kata);
    const line = summaryLine(kata, progressOf(verdict), width);
    if (verdict.status !== 'error') return { isGreen: verdict.status === 'passed', text: line };
    const cause = failedSpecs(verdict).find(({ fault }) => fault === 'unusable')?.failure?.cause;
    const why = indent(wrap(printable(cause ?? '').split('\n\n')[0]));
    return { isGreen: false, text: `${line}  would not load\n${why}` };
  } catch (error) {
    // Broken specs must not keep anyone from handing in.
    if (!(error instanceof UserError)) throw error;
    return unjudged('could not be checked: "npm test" says why');
  }
}

export async function run(args: string[]): Promise<void> {
  const { values, positionals } = readArguments(args, { name: { type: 'string' } });
  if (positionals.length > 0) {
    throw new UserError('Give a name like this: npm run hand-in -- --name "Your Name"');
  }
  const last = recallOwn('hand-in.json');
  const name = await chooseName(values.name, last.name, 'Your name, as your instructor knows it: ');
  const tag = /^[\da-f]{4}$/.exec(String(last.tag))?.[0] ?? randomBytes(2).toString('hex');
  const zip = zipPath(name, tag);

  mkdirSync(inProject(folder), { recursive: true });
  // The folder ignores itself, whatever the learner has made of the project's .gitignore.
  writeFileSync(inProject(folder, '.gitignore'), '*\n');
  const bytes = zipOfAnswers(name);
  if (typeof last.name === 'string') rmSync(inProject(zipPath(last.name, tag)), { force: true });
  writeFileSync(inProject(zip), bytes);
  rememberOwn('hand-in.json', { name, tag });

  let notGreen = 0;
  for (const kata of course().katas) {
    const { isGreen, text } = await standingOf(kata);
    console.log(text);
    if (!isGreen) notGreen++;
  }
  console.log(
    `\n${paragraphs(
      notGreen === 0
        ? 'Every kata is green.'
        : `Not green: ${notGreen} of ${course().katas.length}. You can hand in all the same.`,
      `Send this file to your instructor. It holds your answers, as ${name}.\n  ${inProject(zip)}`,
      'Run this again after any change. For another name: npm run hand-in -- --name "…"',
    )}`,
  );
}
