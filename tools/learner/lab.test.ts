import { readdirSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from '@jest/globals';
import { cli } from '../dev/testing/processes';
import { inProject, projectRoot } from '../harness/project';

const names = readdirSync(inProject('labs'))
  .filter((file) => file.endsWith('.ts'))
  .map((file) => path.basename(file, '.ts'));

// Standard input stays open and silent, so a lab that waited for it would never end.
const lab = (...args: string[]) => cli(projectRoot, 'lab', ...args);
const tooWide = (text: string) => text.split('\n').filter(({ length }) => length > 80);
const listed = (text: string) => [...text.matchAll(/^ {2}(\S+) {2,}\S/gm)].map(([, name]) => name);

test.each(names)('the %s lab shows what it claims, without a terminal', async (name) => {
  const { code, output } = await lab(name);

  expect(output).not.toContain('✗');
  expect(code).toBe(0);
  expect(output).toContain(`Lab: ${name}  (Node ${process.version}, CommonJS)`);
  expect(output).toMatch(/^✓ [^]*^The answer is [a-h]\) /m);
  expect(output).not.toMatch(/Your prediction|undefined|NaN|Warning/);
  expect(tooWide(output)).toEqual([]);
});

test("the order lab's moral tells how this Node starts an ES module", async () => {
  const { output } = await lab('order');

  const [, first] = /top of an ES module +(\w+),/.exec(output) ?? [];
  const named: Record<string, string> = {
    20: 'promise',
    22: 'promise',
    24: 'promise',
    26: 'nextTick',
  };
  expect(first).toMatch(named[process.versions.node.split('.')[0]] ?? /^(promise|nextTick)$/);
});

test('with no name, lists every lab on a line of its own', async () => {
  const { code, output } = await lab();

  expect(code).toBe(0);
  expect(listed(output)).toEqual(names.toSorted());
  expect(tooWide(output)).toEqual([]);
});

test.each(['ordr', 'support/table'])(
  'refuses the name %s, and lists the right ones',
  async (name) => {
    const { code, output } = await lab(name);

    expect(code).toBe(1);
    expect(output).toContain(`There is no lab named "${name}".`);
    expect(listed(output)).toEqual(names.toSorted());
  },
);
