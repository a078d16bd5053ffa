// The main module of a judge process: jest-circus and the referee, without the rest of Jest.
import type { Circus } from '@jest/types';
import { addEventHandler, getState, removeEventHandler, resetState, run } from 'jest-circus';
import { lockDown } from '../referee/lock-down';
import type { Program } from '../referee/program';
import { realMs } from '../referee/real';
import { bridgeForSpecs } from '../referee/realm';
import { nameOf, noTimeout } from '../referee/referee';
import { refereeFor } from '../trial/trial-referee';
import { countAssertions, jest } from './jest-globals';
import type { Report, Request } from './protocol';
import { watchForTampering } from './tamper-check';

/** For each kata, functions that declare its specs. */
type SpecFiles = Record<string, (() => void)[]>;

const send = process.send?.bind(process) as (report: Report) => void;
let lastPulseAt = 0;

function pulse(): void {
  if (realMs() - lastPulseAt < 100) return;
  lastPulseAt = realMs();
  send({ type: 'pulse' });
}

function specNames(block: Circus.DescribeBlock): string[] {
  return block.children.flatMap((child) => {
    if (child.type !== 'test') return specNames(child);
    if (child.concurrent) throw new Error('test.concurrent is not available: specs run in turn.');
    return nameOf(child);
  });
}

async function runDeclared(
  program: Program,
  { depth, probing }: Request,
  workerScript?: string,
): Promise<void> {
  const referee = refereeFor({
    program,
    depth,
    probing,
    globals: globalThis,
    workerScript: workerScript === undefined ? undefined : () => workerScript,
    onPulse: pulse,
    onLine: (line) => send({ type: 'line', line }),
    onResult: (result) => send({ type: 'result', result }),
  });
  const handlers = [countAssertions, referee.handleEvent];
  handlers.forEach(addEventHandler);
  const { unhandledErrors } = await run();
  handlers.forEach(removeEventHandler);
  jest.restoreAllMocks();
  jest.useRealTimers();
  if (unhandledErrors.length > 0) throw new Error(unhandledErrors[0].split('\n')[0]);
}

export function serve(specFiles: SpecFiles, workerScript: string): void {
  bridgeForSpecs.runInThisContext();
  let hasTriedToTamper = false;
  lockDown(() => (hasTriedToTamper = true));
  const isTampered = watchForTampering();
  const mayStartThreads = process.execArgv.includes('--allow-worker');

  const judge = async (request: Request): Promise<void> => {
    const { kataId, file, program, namePattern } = request;
    resetState();
    getState().testTimeout = noTimeout; // The referee sets the limits.
    if (namePattern) getState().testNamePattern = new RegExp(namePattern, 'i');
    specFiles[kataId][file]();
    send({ type: 'planned', names: specNames(getState().rootDescribeBlock) });
    if (program) await runDeclared(program, request, mayStartThreads ? workerScript : undefined);
    send({ type: 'done', isTampered: hasTriedToTamper || isTampered() });
  };
  process.on('message', (request: Request) => {
    judge(request).catch(({ message }: Error) => send({ type: 'broken', message }));
  });
  process.on('disconnect', () => process.exit());
}
