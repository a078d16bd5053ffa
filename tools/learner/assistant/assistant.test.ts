import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { startCli } from '../../dev/testing/processes';
import { newFolder } from '../../dev/testing/workspace';
import { inProject, projectRoot, readText } from '../../harness/project';
import { outFileFor, run } from './command';
import { listDocuments, readDocument } from './documents';
import { keywordChart } from './report';
import { realServices } from './services';

const savedFor = (folder: string) => inProject(outFileFor(folder));

/** Starts the command as npm would from the folder above, with the answers of `answers`. */
function assistant(answers: string, folder: string, ...args: string[]) {
  const env = { KATAS_ANSWERS: answers, npm_command: 'run', INIT_CWD: path.dirname(folder) };
  return startCli(projectRoot, ['assistant', path.basename(folder), ...args], env);
}

describe('documents', () => {
  test('are the text files at any depth, apart from hidden ones and packages', () => {
    const names = ['b.md', 'A.TXT', 'c.md/d.txt', 'e.png', '.git/f.txt', 'node_modules/g.md'];
    const folder = newFolder(Object.fromEntries(names.map((name) => [name, ''])));

    expect(listDocuments(folder)).toEqual(['A.TXT', 'b.md', 'c.md/d.txt']);
  });

  test('read the same with a BOM and CRLF', async () => {
    const folder = newFolder({ 'a.txt': '\uFEFFone\r\ntwo' });

    expect(await readDocument(folder, 'a.txt')).toBe('one\ntwo');
  });

  test.each([Buffer.from('text', 'utf16le'), Buffer.from('café', 'latin1')])(
    'must be UTF-8 text (%#)',
    async (bytes) => {
      const folder = newFolder({ 'a.txt': bytes });

      await expect(readDocument(folder, 'a.txt')).rejects.toThrow('a.txt is not UTF-8 text');
    },
  );
});

test.each([
  [/There is no folder/, () => [path.join(newFolder(), 'missing')]],
  [/is\sa\sfile/, () => [path.join(newFolder({ 'a.txt': '' }), 'a.txt')]],
  [/no \.txt or \.md files/, () => [newFolder({ 'a.png': '' })]],
  [/a\.txt is over 5 MB/, () => [newFolder({ 'a.txt': Buffer.alloc(6 * 2 ** 20) })]],
  [/Give one folder/, () => ['my', 'notes']],
  [/--reads takes a whole number/, () => ['--reads', '0']],
  [/--slow takes a whole number/, () => ['--slow', '2s']],
])('refuses bad input with %s', async (message, args) => {
  await expect(run(args())).rejects.toThrow(message);
});

test('shortens a long word, and prints no control characters', () => {
  const { summary } = realServices({ folder: '', outFile: '', slowMs: 0 });
  summary.keywords = [[`\x1b${'a'.repeat(200)}`, 1]];

  expect(keywordChart(summary)).toMatch(/ �a{20}…$/);
});

test.concurrent('summarises a folder within 80 columns, and writes nothing in it', async () => {
  const folder = newFolder({ 'a.txt': 'Ship the build', 'b.md': 'build, BUILD\nwith ship' });

  const { code, output } = await assistant('solutions', folder).finished;

  expect(output).toMatch(/3 +█+ +build\n +2 +█+ +ship\n[^]*at most 2 at once/);
  expect(output).not.toMatch(/.{81}/);
  expect(code).toBe(0);
  expect(JSON.parse(readText(savedFor(folder)))).toEqual({ build: 3, ship: 2 });
  fs.rmSync(savedFor(folder));
  expect(fs.readdirSync(folder).sort()).toEqual(['a.txt', 'b.md']);
});

test.concurrent('says what to do while the kata is not green', async () => {
  const { code, output } = await assistant('test/stubs', newFolder({ 'a.txt': 'words' })).finished;

  expect(output).toContain('npm start -- team-assistant');
  expect(code).toBe(1);
});

(process.platform === 'win32' ? describe.skip : describe)('Ctrl-C', () => {
  test.concurrent('cancels the job, and nothing is saved', async () => {
    const folder = newFolder({ 'a.txt': 'words' });
    const running = assistant('solutions', folder, '--slow', '50000');

    await running.until(/Ctrl-C cancels/);
    running.child.kill('SIGINT');
    const { code, output } = await running.finished;

    expect(output).toContain('Cancelled. Nothing was saved.');
    expect(code).toBe(130);
    expect(fs.existsSync(savedFor(folder))).toBe(false);
  });

  test.concurrent('pressed again, ends an answer that never yields', async () => {
    const file = '14-team-assistant/team-assistant.ts';
    const spin = "if (names[0] === 'spin.txt') { console.log('spinning'); for (;;); }";
    const source = readText(`solutions/${file}`).replace('const stop =', `${spin} $&`);
    const running = assistant(newFolder({ [file]: source }), newFolder({ 'spin.txt': '' }));

    await running.until(/spinning/);
    const presses = setInterval(() => running.child.kill('SIGINT'), 100);
    const { code, output } = await running.finished;
    clearInterval(presses);

    expect(output).toContain('did not stop in time');
    expect(code).toBe(130);
  });
});
