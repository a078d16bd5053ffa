import { cpSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from '@jest/globals';
import { inProject, projectRoot } from '../../harness/project';
import { rightPool, unorderedPool } from '../testing/pools';
import { cli } from '../testing/processes';
import { newFolder, newStarter, read, write } from '../testing/workspace';

test('prove fails on each kind of false claim', async () => {
  const copy = newStarter(['bounded-pool']);
  cpSync(inProject('tools/dev/prove'), path.join(copy, 'tools/dev/prove'), { recursive: true });
  const mistake = (name: string, claim: string, source: string) =>
    `## ${name}\n\n${claim}\n\n\`\`\`ts\n${source}\`\`\`\n`;
  write(copy, 'solutions/04-bounded-pool/styles/wrong.ts', unorderedPool);
  write(
    copy,
    'solutions/04-bounded-pool/mistakes.md',
    mistake('Is right', 'Fails first: `a spec`', rightPool) +
      mistake(
        'Earns more',
        'Fails first: `gives the results in input order, not in finishing order`\n\nEarns: under half',
        unorderedPool,
      ) +
      mistake('Fails elsewhere', 'Fails first: `a spec`', unorderedPool),
  );

  write(copy, 'test/stubs/04-bounded-pool/kata.json', '{ "steps": ["the pool", "b", "c"] }');
  const lesson = 'katas/04-bounded-pool/README.md';
  write(copy, lesson, read(copy, lesson).replace('## The contract', `$&\n${'word '.repeat(99)}`));

  const { code, output } = await cli(copy, 'prove');

  expect(code).toBe(1);
  expect(output).toContain('"Earns more" should earn under half, not most');
  expect(output).toContain('"Is right" needs an "Earns:" line');
  expect(output).toContain('but kata.json says "step 1, the pool", "step 2, b"');
  expect(output).toMatch(/its contract has \d+ words/);
  expect(output).toContain('the style wrong.ts should pass');
  expect(output).toMatch(/"Is right" should fail first at "a spec".\s+It passes/);
  expect(output).toMatch(/"Fails elsewhere" should fail first at "a spec".\s+✗/);
});

test('a round is judged against the labels in its file names', async () => {
  const round = newFolder({
    'bounded-pool/right-a.ts': rightPool,
    'bounded-pool/wrong-a.ts': unorderedPool.replace(/results\.push.*/, '$& // fault'),
    'bounded-pool/wrong-b.ts': rightPool,
  });

  expect(await cli(projectRoot, 'prove', '--round', round)).toEqual({
    code: 1,
    output: expect.stringMatching(
      /wrong-b\.ts should fail[^]*Of 1 mistakes, 1 are shown a line, and 1 a line[^]*3 answers, of which 2 pass: 1 problem\./,
    ),
  });
});
