import { execFile } from 'node:child_process';
import { readdirSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from '@jest/globals';
import { inProject } from '../harness/project';

const names = readdirSync(inProject('labs'))
  .filter((file) => file.endsWith('.ts'))
  .map((file) => path.basename(file, '.ts'));
const timeoutMs = 120_000;

/** Standard input stays open and silent, so a lab that waited for it would never end. */
function lab(...args: string[]): Promise<{ code: number | null; stdout: string; stderr: string }> {
  return new Promise((resolve) => {
    const child = execFile(
      process.execPath,
      [inProject('tools/cli.cjs'), 'lab', ...args],
      { timeout: timeoutMs },
      (_, stdout, stderr) => resolve({ code: child.exitCode, stdout, stderr }),
    );
  });
}

const tooWide = (text: string) => text.split('\n').filter(({ length }) => length > 80);
const listed = (text: string) => [...text.matchAll(/^ {2}(\S+) {2,}\S/gm)].map(([, name]) => name);

test.each(names)(
  'the %s lab shows what it claims, without a terminal',
  async (name) => {
    const { code, stdout, stderr } = await lab(name);

    expect(stdout).not.toContain('✗');
    expect({ code, stderr }).toEqual({ code: 0, stderr: '' });
    expect(stdout).toContain(`Lab: ${name}  (Node ${process.version}, CommonJS)`);
    expect(stdout).toMatch(/^✓ [^]*^The answer is [a-h]\) /m);
    expect(stdout).not.toMatch(/Your prediction|undefined|NaN/);
    expect(tooWide(stdout)).toEqual([]);
  },
  timeoutMs,
);

test(
  "the order lab's moral tells how this Node starts an ES module",
  async () => {
    const { stdout } = await lab('order');

    const [, first] = /top of an ES module +(\w+),/.exec(stdout) ?? [];
    const named: Record<string, string> = {
      20: 'promise',
      22: 'promise',
      24: 'promise',
      26: 'nextTick',
    };
    expect(first).toMatch(named[process.versions.node.split('.')[0]] ?? /^(promise|nextTick)$/);
  },
  timeoutMs,
);

test(
  'with no name, lists every lab on a line of its own',
  async () => {
    const { code, stdout } = await lab();

    expect(code).toBe(0);
    expect(listed(stdout)).toEqual(names.toSorted());
    expect(tooWide(stdout)).toEqual([]);
  },
  timeoutMs,
);

test.each(['ordr', 'support/table'])(
  'refuses the name %s, and lists the right ones',
  async (name) => {
    const { code, stdout, stderr } = await lab(name);

    expect({ code, stdout }).toEqual({ code: 1, stdout: '' });
    expect(stderr).toContain(`There is no lab named "${name}".`);
    expect(listed(stderr)).toEqual(names.toSorted());
  },
  timeoutMs,
);
