import { mkdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import type { Kata } from '../../harness/course/kata';
import { folders, projectVersion, readText } from '../../harness/project';
import { type Files, forJudging, projectFiles } from './files';
import { manifestFiles } from './manifest';
import { digestOf, recordFile, recordText } from './record';

const learnerScripts = [
  'test',
  'start',
  'hint',
  'solution',
  'reset',
  'hand-in',
  'trace',
  'lab',
  'assistant',
];
const learnerDocs = [
  'learning.md',
  'glossary.md',
  'testing-async-code.md',
  'tracing.md',
  'trace-page.png',
];
const devContainer = '.devcontainer/devcontainer.json';
const instructorPackages = [
  'csv-parse',
  'csv-stringify',
  'tar',
  'whatwg-encoding',
  'yaml',
  'yauzl',
];

interface StarterOptions {
  katas: readonly Kata[];
  hasSolutions: boolean;
}

/** All but the answers. */
export function starterFiles({ katas, hasSolutions }: StarterOptions): Files {
  const list = katas.map((kata) => `- [${kata.title}](${kata.lessonPath})`).join('\n');
  return {
    ...projectFiles(katas, [
      ...forJudging,
      ...['jest.config.ts', '.vscode', 'labs', 'tools/learner'],
      ...learnerDocs.map((name) => `docs/${name}`),
      // Not the whole of katas/: in a checkout it holds the instructor's own answers.
      ...katas.flatMap((kata) => [kata.lessonPath, kata.hintsPath]),
      ...(hasSolutions ? [folders.solutions] : []),
    ]),
    ...Object.fromEntries(
      katas
        .filter(({ kind }) => kind === 'test')
        .map((kata) => [kata.codePath(), readText(kata.codePath(folders.stubs))]),
    ),
    ...manifestFiles([...learnerScripts, hasSolutions ? 'test:solutions' : ''], instructorPackages),
    'README.md': `${readText('tools/instructor/starter/starter-readme.md')}\n${list}\n`,
    [devContainer]: readText(devContainer).replace(/katas\/.+?\.md/g, katas[0].lessonPath),
    '.gitignore': 'node_modules/\n.katas/\nbackups/\n',
  };
}

/** The answers, as they are before anyone starts. */
export function stubsFor(katas: readonly Kata[]): Files {
  return Object.fromEntries(
    katas.map((kata) => [kata.answerPath(), readText(kata.answerPath(folders.stubs))]),
  );
}

export function writeStarter(folder: string, options: StarterOptions): void {
  const ours = starterFiles(options);
  const katas = options.katas.map(({ id }) => id);
  const record = recordText({
    version: projectVersion(),
    katas,
    solutions: options.hasSolutions ? katas : [],
    files: Object.fromEntries(Object.entries(ours).map(([name, text]) => [name, [digestOf(text)]])),
  });
  const files = { [recordFile]: record, ...ours, ...stubsFor(options.katas) };
  for (const [name, contents] of Object.entries(files)) {
    const file = path.join(folder, name);
    mkdirSync(path.dirname(file), { recursive: true });
    writeFileSync(file, contents, { flag: 'wx' });
  }
}
