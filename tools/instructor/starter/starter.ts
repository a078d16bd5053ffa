import { mkdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import type { Kata } from '../../harness/course/kata';
import { folders, readText } from '../../harness/project';
import { type Files, forJudging, projectFiles } from './files';
import { manifestFiles } from './manifest';

const learnerScripts = ['test', 'start', 'hint', 'solution', 'reset', 'trace', 'lab', 'assistant'];
const devContainer = '.devcontainer/devcontainer.json';
const instructorPackages = [
  'csv-parse',
  'csv-stringify',
  'fflate',
  'tar',
  'whatwg-encoding',
  'yaml',
  'yauzl',
];

export interface StarterOptions {
  katas: readonly Kata[];
  hasSolutions: boolean;
}

function starterFiles({ katas, hasSolutions }: StarterOptions): Files {
  const list = katas.map((kata) => `- [${kata.title}](${kata.lessonPath})`).join('\n');
  return {
    ...projectFiles(katas, [
      ...forJudging,
      ...['jest.config.ts', '.vscode', 'labs', 'tools/learner'],
      ...['docs/learning.md', 'docs/testing-async-code.md'],
      // Not the whole of katas/: in a checkout it holds the instructor's own answers.
      ...katas.flatMap((kata) => [kata.lessonPath, kata.hintsPath]),
      ...(hasSolutions ? [folders.solutions] : []),
    ]),
    ...Object.fromEntries(
      katas.map((kata) => [kata.answerPath(), readText(kata.answerPath(folders.stubs))]),
    ),
    ...manifestFiles([...learnerScripts, hasSolutions ? 'test:solutions' : ''], instructorPackages),
    'README.md': `${readText('tools/instructor/starter/starter-readme.md')}\n${list}\n`,
    [devContainer]: readText(devContainer).replace(/katas\/.+?\.md/g, katas[0].lessonPath),
    '.gitignore': 'node_modules/\n.katas/\nbackups/\n',
  };
}

export function writeStarter(folder: string, options: StarterOptions): void {
  for (const [name, contents] of Object.entries(starterFiles(options))) {
    const file = path.join(folder, name);
    mkdirSync(path.dirname(file), { recursive: true });
    writeFileSync(file, contents, { flag: 'wx' });
  }
}
