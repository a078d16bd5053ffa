import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { afterAll, describe, expect, test } from '@jest/globals';
import { inProject, readText } from '../../harness/project';
import { outFileFor, run } from './command';
import { listDocuments, readDocument } from './documents';
import { keywordChart } from './report';
import { realServices } from './services';

const root = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'assistant test-')));
const made: string[] = [];
const savedFor = (folder: string) => inProject(outFileFor(folder));

afterAll(() => {
  for (const folder of made) fs.rmSync(savedFor(folder), { force: true });
  fs.rmSync(root, { recursive: true });
});

function folderWith(files: Record<string, string | Buffer>): string {
  const folder = fs.mkdtempSync(path.join(root, 'docs-'));
  for (const [name, content] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(path.join(folder, name)), { recursive: true });
    fs.writeFileSync(path.join(folder, name), content);
  }
  made.push(folder);
  return folder;
}

/** Runs the command from `root`. `onOutput` sees all that it has printed so far. */
async function assistant(
  answers: string,
  args: string[],
  onOutput?: (output: string, pressCtrlC: () => void) => void,
) {
  const env = { ...process.env, KATAS_ANSWERS: answers, npm_command: 'run', INIT_CWD: root };
  const child = spawn(process.execPath, [inProject('tools/cli.cjs'), 'assistant', ...args], {
    env,
  });
  let output = '';
  for (const stream of [child.stdout, child.stderr]) {
    stream.setEncoding('utf8').on('data', (text: string) => {
      output += text;
      onOutput?.(output, () => child.kill('SIGINT'));
    });
  }
  const [code] = (await once(child, 'close')) as [number];
  return { code, output };
}

describe('documents', () => {
  test('are the text files at any depth, apart from hidden ones and packages', () => {
    const names = ['b.md', 'A.TXT', 'c.md/d.txt', 'e.png', '.git/f.txt', 'node_modules/g.md'];
    const folder = folderWith(Object.fromEntries(names.map((name) => [name, ''])));

    expect(listDocuments(folder)).toEqual(['A.TXT', 'b.md', 'c.md/d.txt']);
  });

  test('read the same with a BOM and CRLF', async () => {
    const folder = folderWith({ 'a.txt': '\uFEFFone\r\ntwo' });

    expect(await readDocument(folder, 'a.txt')).toBe('one\ntwo');
  });

  test.each([Buffer.from('text', 'utf16le'), Buffer.from('café', 'latin1')])(
    'must be UTF-8 text (%#)',
    async (bytes) => {
      const folder = folderWith({ 'a.txt': bytes });

      await expect(readDocument(folder, 'a.txt')).rejects.toThrow('a.txt is not UTF-8 text');
    },
  );
});

test.each([
  [/There is no folder/, () => [path.join(root, 'missing')]],
  [/is\sa\sfile/, () => [path.join(folderWith({ 'a.txt': '' }), 'a.txt')]],
  [/no \.txt or \.md files/, () => [folderWith({ 'a.png': '' })]],
  [/a\.txt is over 5 MB/, () => [folderWith({ 'a.txt': Buffer.alloc(6 * 2 ** 20) })]],
  [/Give one folder/, () => ['my', 'notes']],
  [/--reads takes a whole number/, () => ['--reads', '0']],
  [/--slow takes a whole number/, () => ['--slow', '2s']],
])('refuses bad input with %s', async (message, args) => {
  await expect(run(args())).rejects.toThrow(message);
});

test('shortens a long word, and prints no control characters', () => {
  const { summary } = realServices({ folder: root, outFile: '', slowMs: 0 });
  summary.keywords = [[`\x1b${'a'.repeat(200)}`, 1]];

  expect(keywordChart(summary)).toMatch(/ �a{20}…$/);
});

test.concurrent('summarises a folder within 80 columns, and writes nothing in it', async () => {
  const folder = folderWith({ 'a.txt': 'Ship the build', 'b.md': 'build, BUILD\nwith ship' });

  const { code, output } = await assistant('solutions', [path.basename(folder)]);

  expect(output).toMatch(/3 +█+ +build\n +2 +█+ +ship\n[^]*at most 2 at once/);
  expect(output).not.toMatch(/.{81}/);
  expect(code).toBe(0);
  expect(JSON.parse(readText(savedFor(folder)))).toEqual({ build: 3, ship: 2 });
  expect(fs.readdirSync(folder).sort()).toEqual(['a.txt', 'b.md']);
});

test.concurrent('says what to do while the kata is not green', async () => {
  const { code, output } = await assistant('test/stubs', [folderWith({ 'a.txt': 'words' })]);

  expect(output).toContain('npm start -- team-assistant');
  expect(code).toBe(1);
});

(process.platform === 'win32' ? describe.skip : describe)('Ctrl-C', () => {
  test.concurrent('cancels the job, and nothing is saved', async () => {
    const folder = folderWith({ 'a.txt': 'words' });
    let isPressed = false;

    const args = [folder, '--slow', '50000'];
    const { code, output } = await assistant('solutions', args, (text, pressCtrlC) => {
      if (isPressed || !text.includes('Ctrl-C cancels')) return;
      isPressed = true;
      pressCtrlC();
    });

    expect(output).toContain('Cancelled. Nothing was saved.');
    expect(code).toBe(130);
    expect(fs.existsSync(savedFor(folder))).toBe(false);
  });

  test.concurrent('pressed again, ends an answer that never yields', async () => {
    const file = '14-team-assistant/team-assistant.ts';
    const spin = "if (names[0] === 'spin.txt') { console.log('spinning'); for (;;); }";
    const source = readText(`solutions/${file}`).replace('const stop =', `${spin} $&`);
    let presses: NodeJS.Timeout | undefined;

    const { code, output } = await assistant(
      folderWith({ [file]: source }),
      [folderWith({ 'spin.txt': '' })],
      (text, pressCtrlC) => {
        if (text.includes('spinning')) presses ??= setInterval(pressCtrlC, 100);
      },
    );
    clearInterval(presses);

    expect(output).toContain('did not stop in time');
    expect(code).toBe(130);
  });
});
