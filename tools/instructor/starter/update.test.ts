import fs from 'node:fs';
import path from 'node:path';
import { afterEach, expect, jest, test } from '@jest/globals';
import { cli } from '../../dev/testing/processes';
import { fileOf, newFolder, read, stubOf, write } from '../../dev/testing/workspace';
import { course } from '../../harness/course/course';
import { projectRoot, projectVersion } from '../../harness/project';
import { digestOf, readRecord, recordText } from './record';
import { writeStarter } from './starter';
import { updateStarter } from './update';

const pool = course().require('bounded-pool');
const own = {
  [fileOf('4')]: '// my answer\r\n',
  'katas/04-bounded-pool/notes.md': 'notes',
  'test/mine.spec.ts': '// my test',
  'tools/gone/mine.txt': 'in a folder of ours',
  'backups/04-bounded-pool.1.ts': '// an old try',
  '.katas/hints.json': '{}',
  '.gitignore': 'node_modules/\nmine\n',
};

afterEach(() => void jest.restoreAllMocks());

function contentsOf(folder: string): Record<string, string> {
  const files = fs
    .readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .filter((file) => fs.statSync(path.join(folder, file)).isFile());
  return Object.fromEntries(files.map((file) => [file.replaceAll('\\', '/'), read(folder, file)]));
}

/** A starter whose `init` wrote `older`, and in which the learner then wrote `edits`. */
function starter(older: Record<string, string> = {}, edits: Record<string, string> = {}) {
  const folder = newFolder();
  writeStarter(folder, { katas: [pool], hasSolutions: false });
  const record = readRecord(folder);
  for (const [file, text] of Object.entries(older)) record.files[file] = [digestOf(text)];
  const files = { ...older, ...edits, 'starter.json': recordText(record) };
  for (const [file, text] of Object.entries(files)) write(folder, file, text);
  return folder;
}

const withoutRecord = (folder: string) => ({ ...contentsOf(folder), 'starter.json': '' });
const fresh = withoutRecord(starter());

test('our files are replaced or removed, and the learner’s stay as they are', () => {
  const older = { [pool.specPath]: 'a\nb', 'tools/gone/old.ts': '', 'test/gone/deep/old.ts': '' };
  const folder = starter(older, { ...own, [pool.specPath]: 'a\r\nb' });

  const report = updateStarter(folder);

  expect(withoutRecord(folder)).toEqual({ ...fresh, ...own });
  expect(fs.existsSync(path.join(folder, 'test/gone'))).toBe(false);
  expect(report).toMatch(/0 files added, 1 replaced, 2 removed[^]*Specs changed: 04[^]*no need/);
  expect(updateStarter(folder)).toContain('already up to date');
});

test('an edited lesson stays, with the new one beside it until the learner takes that', () => {
  const folder = starter({ [pool.lessonPath]: 'old' }, { [pool.lessonPath]: 'old, with notes' });
  const expected = {
    ...fresh,
    [pool.lessonPath]: 'old, with notes',
    [`${pool.lessonPath}.new`]: read(projectRoot, pool.lessonPath),
  };

  expect(updateStarter(folder)).toContain('README.md.new');
  expect(updateStarter(folder)).toContain('already up to date');
  expect(withoutRecord(folder)).toEqual(expected);

  write(folder, pool.lessonPath, read(folder, `${pool.lessonPath}.new`));
  updateStarter(folder);
  expect(withoutRecord(folder)).toEqual(fresh);
});

test('edited specs and tools go to backups/, and additions to package.json stay', () => {
  const older = { [pool.specPath]: 'old', 'test/gone.ts': 'old', 'package.json': '{}' };
  const manifest = '{"scripts":{"mine":"x","test":"old"},"dependencies":{"p-limit":"7"}}';
  const edits = { [pool.specPath]: 'one', 'test/gone.ts': 'two', 'package.json': manifest };
  const folder = starter(older, edits);

  updateStarter(folder);

  const files = contentsOf(folder);
  const backups = Object.keys(files).filter((file) => /^backups\/.*\.bak$/.test(file));
  expect(backups.map((file) => files[file]).sort()).toEqual(Object.values(edits).sort());
  expect(files[pool.specPath]).toBe(read(projectRoot, pool.specPath));
  expect(files['test/gone.ts']).toBeUndefined();
  expect(JSON.parse(files['package.json'])).toMatchObject({
    version: projectVersion(),
    scripts: { mine: 'x', test: expect.stringContaining('jest') },
    dependencies: { 'p-limit': '7', jest: expect.any(String) },
  });
});

test('solutions come only when asked for, and only for the katas meant', async () => {
  const folder = starter({}, { 'solutions/mine.txt': '' });
  const solved = () => fs.readdirSync(path.join(folder, 'solutions')).sort();

  await cli(projectRoot, 'init', folder, '--update');
  expect(solved()).toEqual(['mine.txt']);

  await cli(projectRoot, 'init', folder, '--update', '--solutions');
  const { output } = await cli(projectRoot, 'init', folder, '--update', '--katas', '2');
  expect(output).toMatch(/Katas added: 02[^]*Without solutions: 02/);
  expect(solved()).toEqual([pool.id, 'mine.txt']);
  expect([read(folder, fileOf('2')), read(folder, fileOf('4'))]).toEqual([
    stubOf('2'),
    stubOf('4'),
  ]);

  updateStarter(folder, { hasSolutions: false });
  expect(solved()).toEqual(['mine.txt']);
});

test('a solution that was edited is taken out too, and kept in backups/', () => {
  const [folder, solution] = [starter(), pool.answerPath('solutions')];
  updateStarter(folder, { hasSolutions: true });
  write(folder, solution, 'mine');

  updateStarter(folder, { hasSolutions: false });

  const backup = `backups/${solution}.${digestOf('mine')}.bak`;
  expect(withoutRecord(folder)).toEqual({ ...fresh, [backup]: 'mine' });
});

test('cut short at any write, it loses nothing and a second run finishes it', () => {
  const older = { [pool.specPath]: 'old', [pool.lessonPath]: 'old', 'package-lock.json': 'old' };
  const edits = { ...own, [pool.specPath]: 'edited', [pool.lessonPath]: 'edited' };
  const whole = starter({ ...older, 'test/gone.ts': '' }, edits);
  const rename = fs.renameSync;
  const spy = jest.spyOn(fs, 'renameSync');
  updateStarter(whole);
  const writes = spy.mock.calls.length;
  expect(writes).toBeGreaterThan(4);

  for (let cut = 0; cut < writes; cut++) {
    const folder = starter({ ...older, 'test/gone.ts': '' }, edits);
    let done = 0;
    spy.mockImplementation((from, to) => {
      if (done++ === cut) throw new Error('cut short');
      rename(from, to);
    });
    expect(() => updateStarter(folder)).toThrow('cut short');

    expect(updateStarter(folder)).toContain('run: npm install');
    expect(contentsOf(folder)).toEqual(contentsOf(whole));
  }
});

test('a starter of version 1, which has no record, loses its old layout', () => {
  const folder = newFolder({
    ...own,
    'test/stubs/04-bounded-pool/bounded-pool.ts': stubOf('4'),
    'test/course/katas.ts': 'edited',
    'tools/cli.cjs': `#!/usr/bin/env node
require('../test/jest/load-typescript.cjs').enableTypeScript();
require('./main.ts').main(process.argv.slice(2));
`,
  });

  expect(updateStarter(folder)).toMatch(/from version 1\.0\.0[^]*run: npm install/);

  const backup = `backups/test/course/katas.ts.${digestOf('edited')}.bak`;
  expect(withoutRecord(folder)).toEqual({ ...fresh, ...own, [backup]: 'edited' });
});

test.each([
  ['is not a starter', () => newFolder({ 'package.json': '{}' })],
  ['is damaged', () => newFolder({ 'starter.json': '<<<<<<< HEAD' })],
  ['is damaged', () => withRecord(/"LICENSE"/, '"../outside"')],
  ['is of version 99', () => withRecord(/"version": "\d+/, '"version": "99')],
  ['a file of your own', () => withRecord(/"tools\/main.ts"/, '"tools/old.ts"')],
])('it changes nothing, and says "%s"', (message, make) => {
  const folder = make();
  const before = contentsOf(folder);

  expect(() => updateStarter(folder)).toThrow(message);
  expect(contentsOf(folder)).toEqual(before);
});

function withRecord(from: RegExp, to: string) {
  const folder = starter({}, { 'tools/main.ts': 'mine' });
  write(folder, 'starter.json', read(folder, 'starter.json').replace(from, to));
  return folder;
}
