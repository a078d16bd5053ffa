// The main module of a judge process: jest-circus and the referee, without the rest of Jest.
import type { Circus } from '@jest/types';
import { addEventHandler, getState, removeEventHandler, resetState, run } from 'jest-circus';
import { realMs } from '../referee/real';
import { nameOf, Referee } from '../referee/referee';
import { jest } from './jest-globals';
import { lockDown } from '../referee/lock-down';
import type { Report, Request } from './protocol';
import { watchForTampering } from './tamper-check';

/** For each kata, functions that declare its specs. */
type SpecFiles = Record<string, (() => void)[]>;

const send = process.send?.bind(process) as (report: Report) => void;
let lastPulseAt = 0;

function pulse(): void {
  if (realMs() - lastPulseAt < 200) return;
  lastPulseAt = realMs();
  send({ type: 'pulse' });
}

function specNames(block: Circus.DescribeBlock): string[] {
  return block.children.flatMap((child) =>
    child.type === 'test' ? nameOf(child) : specNames(child),
  );
}

async function runSpecFile(
  declare: () => void,
  { program, depth }: Request,
  workerScript: string,
): Promise<void> {
  const { handleEvent } = new Referee({
    program,
    depth,
    globals: globalThis,
    workerScript: () => workerScript,
    onPulse: pulse,
    onLine: (line) => send({ type: 'line', line }),
    onResult: (result) => send({ type: 'result', result }),
  });
  declareSpecs(declare);
  addEventHandler(handleEvent);
  await run();
  removeEventHandler(handleEvent);
  jest.restoreAllMocks();
  jest.useRealTimers();
}

function declareSpecs(declare: () => void): Circus.DescribeBlock {
  resetState();
  getState().testTimeout = 2 ** 30; // The engine sets the limits.
  declare();
  return getState().rootDescribeBlock;
}

export function serve(specFiles: SpecFiles, workerScript: string): void {
  lockDown();
  const isTampered = watchForTampering();
  const judge = async (request: Request): Promise<void> => {
    const files = specFiles[request.kataId];
    const names = files.map((declare) => specNames(declareSpecs(declare)));
    send({ type: 'planned', names: names.flat(), publicCount: names[0].length });
    for (const declare of files) await runSpecFile(declare, request, workerScript);
    send({ type: 'done', isTampered: isTampered() });
  };
  process.on('message', (request: Request) => {
    judge(request).catch((error: Error) => {
      console.error(error.message);
      process.exit(1);
    });
  });
  process.on('disconnect', () => process.exit());
}
