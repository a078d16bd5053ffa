import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync, stat, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import type { Lab } from './support/lab';

const twoLines = `Promise.resolve().then(() => console.log('promise'));
process.nextTick(() => console.log('nextTick'));`;

function orderInIoCallback(): Promise<string[]> {
  return new Promise((resolve) => {
    stat(__filename, () => {
      const order: string[] = [];
      const log = (label: string): void => {
        if (order.push(label) === 6) resolve(order);
      };
      setTimeout(() => log('setTimeout'), 0);
      setImmediate(() => log('setImmediate'));
      void Promise.resolve().then(() => log('then'));
      queueMicrotask(() => log('queueMicrotask'));
      process.nextTick(() => log('nextTick'));
      log('log');
    });
  });
}

/** Runs a program in a Node of its own. The file's extension sets the module mode. */
function orderInFile(fileName: string, source: string): string {
  const folder = mkdtempSync(path.join(tmpdir(), 'async-katas-lab-'));
  try {
    const file = path.join(folder, fileName);
    writeFileSync(file, source);
    // A loader named in NODE_OPTIONS would change how the file is started.
    const env = { ...process.env, NODE_OPTIONS: '' };
    return execFileSync(process.execPath, [file], { env, encoding: 'utf8' })
      .trim()
      .split(/\s+/)
      .join(', ');
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

export const lab: Lab = {
  summary: 'which callback runs first, and how an await changes that',
  question: `These two lines are run at the top of a CommonJS file, and then in an async function, just after an await:\n\n${twoLines}\n\nWhich line prints first?`,
  choices: ['nextTick, in both', 'promise, in both', 'It depends on where they run'],
  answer: 2,

  async run() {
    const inIo = (await orderInIoCallback()).join(', ');
    const atTop = orderInFile('program.cjs', twoLines);
    const afterAwait = orderInFile('program.cjs', `(async () => { await null; ${twoLines} })();`);
    // Shown and not checked, since it differs between Node versions.
    const inEsModule = orderInFile('program.mjs', twoLines);
    return {
      seen: [
        'Inside an I/O callback',
        'written    setTimeout, setImmediate, then, queueMicrotask, nextTick, log',
        `ran        ${inIo}`,
        '',
        'The two lines',
        `at the top of a CommonJS file  ${atTop}`,
        `just after an await            ${afterAwait}`,
        `at the top of an ES module     ${inEsModule}  (on this Node)`,
      ].join('\n'),
      checks: [
        [
          'After an I/O callback came nextTick, microtasks, the immediate, the timer.',
          inIo === 'log, nextTick, then, queueMicrotask, setImmediate, setTimeout',
        ],
        ['At the top of a CommonJS file, nextTick came first.', atTop === 'nextTick, promise'],
        ['After an await, the promise came first.', afterAwait === 'promise, nextTick'],
      ],
    };
  },

  moral:
    'The code after an await is itself a microtask, and Node finishes that queue before it looks at nextTick. Node 20, 22 and 24 also run the top of an ES module from a microtask. Node 26 does not, if it is the entry file and has no top-level await. So the same lines can change order when they move, or when Node is upgraded. Where order matters, await it.',
};
