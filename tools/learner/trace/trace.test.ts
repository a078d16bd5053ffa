import path from 'node:path';
import { expect, test } from '@jest/globals';
import { transformSync } from 'esbuild';
import { unorderedPool } from '../../dev/testing/pools';
import { cli, start, startCli } from '../../dev/testing/processes';
import { fileOf, newStarter, read, write } from '../../dev/testing/workspace';

const starter = newStarter(['bounded-pool']);

const script = `import { stat } from 'node:fs';
const say = (label: string) => () => console.log(label);
const ready = Promise.resolve();
async function returns() { return ready; }
async function awaits() { return await ready; }
async function* numbers() { yield 1; yield Promise.resolve(2); }
stat('.', () => {
  setTimeout(say('timer'), 20);
  setImmediate(say('immediate'));
  returns().then(say('return promise'));
  awaits().then(say('return await'));
  Promise.resolve({ then: (go: () => void) => go() }).then(say('thenable'));
  (async () => { for await (const number of numbers()) console.log('item', number); })();
  ready.then(say('1')).then(say('2')).then(say('3')).then(say('4')).then(say('5')).then(say('6'));
  process.nextTick(say('tick'));
});
`;

test.each([
  ['CommonJS', script],
  ['an ES module', `${script}await 0;`],
])(
  "a script as %s prints in Node's own order, with what woke each callback",
  async (kind, source) => {
    write(starter, 'scratch.ts', source);
    write(starter, 'plain.mjs', transformSync(source, { loader: 'ts' }).code);

    const { output } = await cli(starter, 'trace', 'scratch.ts');

    const plain = await start(starter, process.execPath, ['plain.mjs']).finished;
    expect(output).toContain(`as ${kind}`);
    expect(output.match(/(?<= prints ).*/g)).toEqual(plain.output.trim().split('\n'));
    expect(output.match(/(?<=starts from ).*/g)).toEqual([
      'a message or I/O',
      'nextTick',
      'an immediate',
      'a timer',
    ]);
  },
);

test('a script that never ends is stopped, and one that crashes says so', async () => {
  write(starter, 'endless.ts', 'for (let count = 0; ; count++) await count;');
  write(
    starter,
    'crash.ts',
    'setTimeout(() => { throw new Error("\\x1b[2J" + "boom".repeat(30)); });',
  );

  expect((await cli(starter, 'trace', 'endless.ts')).output).toContain('stopped after 2000 steps');
  expect((await cli(starter, 'trace', 'crash.ts')).output).toContain(
    `Node crashes with Error: �[2J${'boom'.repeat(30)}`,
  );
});

test('a script runs in the folder where the command was typed, and takes no spec', async () => {
  write(starter, 'mine/read.ts', "console.log(require('node:fs').readFileSync('a.txt', 'utf8'));");
  write(starter, 'mine/a.txt', 'found');
  const env = { npm_command: 'run', INIT_CWD: path.join(starter, 'mine') };

  const { output } = await startCli(starter, ['trace', 'read.ts'], env).finished;

  expect(output).toContain('prints found');
  expect((await cli(starter, 'trace', 'mine/read.ts', '--spec', 'a')).output).toContain(
    'are for a kata',
  );
});

test('traces the kata that was saved last, or a known mistake, and lists those when none fits', async () => {
  write(starter, fileOf('4'), unorderedPool);

  expect((await cli(starter, 'trace')).output).toMatch(/worker #2 +\d+ +resumes[^]*\n✗ /);
  expect((await cli(starter, 'trace', '4', '--mistake', 'fixed groups')).output).toContain(
    'Promise.all(group',
  );
  expect(await cli(starter, 'trace', '4', '--mistake', 'nothing')).toEqual({
    code: 1,
    output: expect.stringContaining('Runs fixed groups'),
  });
});

test('--out writes a page, again and again, but never over another file', async () => {
  write(starter, 'mine.html', 'my own');

  for (const time of [1, 2]) {
    expect([time, (await cli(starter, 'trace', '4', '--out', 'page.html')).code]).toEqual([
      time,
      0,
    ]);
  }

  expect(read(starter, 'page.html')).toContain('Predict');
  expect(await cli(starter, 'trace', '4', '--out', 'mine.html')).toMatchObject({ code: 1 });
  expect(read(starter, 'mine.html')).toBe('my own');
});
