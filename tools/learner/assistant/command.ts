import { createHash } from 'node:crypto';
import { readArguments } from '../../harness/arguments';
import { findAnswerFile, folderUnderTest, readAnswer } from '../../harness/course/answers';
import { course } from '../../harness/course/course';
import type { Kata } from '../../harness/course/kata';
import { progressOf } from '../../harness/course/progress';
import { judgeOnce } from '../../harness/engine/engine';
import { folders, inProject } from '../../harness/project';
import { paragraphs, plural, wrap } from '../../harness/text';
import { UserError } from '../../harness/user-error';
import { userPath } from '../../harness/user-path';
import { summaryLine, whereToWork } from '../../harness/views/terminal';
import { listDocuments, showPath } from './documents';
import { keywordChart, timingTable } from './report';
import { type Ending, type Job, runOnThread } from './thread';

const slug = 'team-assistant';
const interruptedCode = 130;
/** npm passes a Ctrl-C on, so one press can arrive twice. A clean stop needs far less than this. */
const graceMs = 1000;
/** The longest delay that a timer takes. */
const maxNumber = 2 ** 31 - 1;

const usage = `Usage: npm run assistant -- [folder] [options]

Runs your answer to kata 14 on a folder's .txt and .md files, or on the lessons.

  --reads <n>      how many reads may run at once (4)
  --slice <ms>     how long the counting may keep the thread (5)
  --deadline <ms>  how long the reading and counting may take (60000)
  --slow <ms>      a delay for every read, to leave time for Ctrl-C (0)`;

/** Where the counts for a folder are saved. */
export function outFileFor(folder: string): string {
  const id = createHash('sha1').update(folder).digest('hex').slice(0, 8);
  return `.katas/summaries/${id}.json`;
}

export async function run(args: string[]): Promise<void> {
  const { values, positionals } = readArguments(args, {
    reads: { type: 'string', default: '4' },
    slice: { type: 'string', default: '5' },
    deadline: { type: 'string', default: '60000' },
    slow: { type: 'string', default: '0' },
    help: { type: 'boolean', short: 'h' },
  });
  if (values.help) return console.log(usage);
  if (positionals.length > 1) {
    throw new UserError(`Give one folder, in quotes if its name has a space.\n\n${usage}`);
  }
  const slowMs = wholeNumber('slow', values.slow, 0);
  const limits = {
    maxReads: wholeNumber('reads', values.reads, 1),
    sliceMs: wholeNumber('slice', values.slice, 1),
    deadlineMs: wholeNumber('deadline', values.deadline, 1),
  };
  const kata = course().find(slug);
  if (!kata) {
    throw new UserError(
      `This command runs your answer to kata 14, ${slug}, which this starter\n` +
        'does not have. Ask whoever made the starter for one that includes it.',
    );
  }
  const { folder, names } = chooseDocuments(positionals.at(0));

  await withCtrlC(async (signal) => {
    const answerFile = await greenAnswerFile(kata, signal);
    const outFile = inProject(outFileFor(folder));
    const job: Job = { answerFile, folder, names, limits, slowMs, outFile };
    console.log(wrap(`Reading ${plural(names.length, 'document')} in ${showPath(folder)}`));
    console.log('Ctrl-C cancels.\n');
    report(await runOnThread(job, signal), job);
  });
}

function wholeNumber(option: string, text: string, least: number): number {
  const number = /^\d+$/.test(text) ? Number(text) : NaN;
  if (number >= least && number <= maxNumber) return number;
  throw new UserError(`--${option} takes a whole number from ${least} to ${maxNumber}.`);
}

function chooseDocuments(given: string | undefined): { folder: string; names: string[] } {
  if (given === undefined) {
    const folder = inProject(folders.learner);
    return { folder, names: listDocuments(folder, /README\.md$/i) };
  }
  const folder = userPath(given);
  return { folder, names: listDocuments(folder) };
}

/** The first Ctrl-C aborts the signal. A second ends the process, whatever the work is doing. */
async function withCtrlC(work: (signal: AbortSignal) => Promise<void>): Promise<void> {
  const controller = new AbortController();
  const forceExit = (): void => {
    console.error('\nYour code did not stop in time, so it was ended.');
    process.exit(interruptedCode);
  };
  // The listener stays to the end, so that npm's late copy of a Ctrl-C cannot cut the output short.
  process.on('SIGINT', () => {
    if (controller.signal.aborted) setTimeout(forceExit, graceMs).unref();
    controller.abort();
  });
  try {
    await work(controller.signal);
  } catch (error) {
    // Ctrl-C also reaches the engine's processes, which then fail in ways of their own.
    if (!controller.signal.aborted) throw error;
    reportCancelled();
  }
}

async function greenAnswerFile(kata: Kata, signal: AbortSignal): Promise<string> {
  const answer = readAnswer(kata, folderUnderTest());
  const verdict = await judgeOnce(answer, signal);
  console.log(summaryLine(kata, progressOf(verdict)));

  const file = findAnswerFile(kata, folderUnderTest());
  if (!file) throw new UserError(`${answer.file} is missing.\nRun "npm run reset -- ${slug}".`);
  if (verdict.status === 'passed') return file;
  throw new UserError(
    paragraphs(
      '\nThe assistant runs your own code, so every spec of this kata must pass first.',
      `${whereToWork(kata)}\n  Run   npm start -- ${slug}`,
    ),
  );
}

function report(ending: Ending, { folder, limits, slowMs }: Job): void {
  switch (ending.status) {
    case 'cancelled':
      return reportCancelled();
    case 'timed-out':
      throw new UserError(
        `The deadline of ${limits.deadlineMs} ms passed, and nothing was saved.\n` +
          'Allow longer with --deadline <ms>.',
      );
    case 'failed':
      throw new UserError(wrap(ending.message));
    case 'done':
      console.log(
        paragraphs(
          keywordChart(ending.summary),
          timingTable(ending.summary, ending.totalMs),
          `Saved to ${outFileFor(folder)}${ending.summary.isNotified ? ', and notify was called' : ''}.`,
          slowMs === 0 &&
            'For time to press Ctrl-C, slow the reads: npm run assistant -- --slow 2000',
        ),
      );
  }
}

function reportCancelled(): void {
  console.error('\nCancelled. Nothing was saved.');
  process.exitCode = interruptedCode;
}
