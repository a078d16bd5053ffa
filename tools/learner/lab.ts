import { readdirSync } from 'node:fs';
import { createInterface } from 'node:readline';
import type { Findings, Lab } from '../../labs/support/lab';
import { inProject } from '../harness/project';
import { indent, paragraphs, wrap } from '../harness/text';
import { UserError } from '../harness/user-error';
import { paint } from '../harness/views/terminal';

const letters = [...'abcdefgh'];

/** A lab exists when it has a file. Editors' hidden files and backups do not count. */
function labNames(): string[] {
  return readdirSync(inProject('labs'))
    .flatMap((file) => /^([a-z][a-z\d-]*)\.ts$/.exec(file)?.[1] ?? [])
    .sort();
}

async function load(name: string): Promise<Lab> {
  return ((await import(inProject('labs', `${name}.ts`))) as { lab: Lab }).lab;
}

async function listing(): Promise<string> {
  const names = labNames();
  const width = Math.max(...names.map(({ length }) => length));
  const lines = await Promise.all(
    names.map(async (name) => `  ${name.padEnd(width)}  ${(await load(name)).summary}`),
  );
  return `The labs are:\n${lines.join('\n')}\n\nRun one with: npm run lab -- <name>`;
}

function introduction(name: string, { question, choices }: Lab): string {
  return paragraphs(
    `${paint('bold', `Lab: ${name}`)}  (Node ${process.version}, CommonJS)`,
    wrap(question),
    indent(choices.map((choice, index) => `${letters[index]}) ${choice}`).join('\n')),
  );
}

/** Resolves with the index of a choice, or says that the learner skipped the question or left. */
async function askForPrediction({ choices }: Lab): Promise<number | 'skipped' | 'left'> {
  if (!process.stdin.isTTY || !process.stdout.isTTY) return 'skipped';
  const offered = letters.slice(0, choices.length);
  const terminal = createInterface({
    input: process.stdin,
    output: process.stdout,
    prompt: `Your prediction (${offered.join(', ')}, or Enter to skip): `,
  });
  terminal.on('SIGINT', () => {
    process.exitCode = 130;
    terminal.close();
  });
  try {
    terminal.prompt();
    for await (const line of terminal) {
      const reply = line.trim().toLowerCase().replace(/\)$/, '');
      if (reply === '' || offered.includes(reply)) {
        console.log();
        return reply === '' ? 'skipped' : offered.indexOf(reply);
      }
      terminal.prompt();
    }
    console.log();
    return 'left';
  } finally {
    terminal.close();
  }
}

function observations({ seen, checks }: Findings): string {
  const lines = checks.map(
    ([claim, holds]) => `${holds ? paint('green', '✓') : paint('red', '✗')} ${claim}`,
  );
  return paragraphs(indent(seen), lines.join('\n'));
}

function conclusion({ answer, choices, moral }: Lab, prediction: number | 'skipped'): string {
  const lead =
    prediction === 'skipped'
      ? ''
      : prediction === answer
        ? 'You were right. '
        : `You chose ${letters[prediction]}. `;
  return wrap(paragraphs(`${lead}The answer is ${letters[answer]}) ${choices[answer]}.`, moral));
}

/** Runs one lab, or lists them all. */
export async function run(args: string[]): Promise<void> {
  const given = args.join(' ');
  if (['', '--help', '-h'].includes(given)) return console.log(await listing());
  const name = given.trim().toLowerCase();
  if (!labNames().includes(name)) {
    throw new UserError(`There is no lab named ${JSON.stringify(given)}. ${await listing()}`);
  }

  const lab = await load(name);
  console.log(`${introduction(name, lab)}\n`);
  const prediction = await askForPrediction(lab);
  if (prediction === 'left') return;

  const findings = await lab.run();
  console.log(`${observations(findings)}\n`);
  if (!findings.checks.every(([, holds]) => holds)) {
    throw new UserError(
      wrap(
        'This run did not show what the lab expects. Your katas have no part in that. If the machine is very busy, try again when it is quieter.',
      ),
    );
  }
  console.log(conclusion(lab, prediction));
}
