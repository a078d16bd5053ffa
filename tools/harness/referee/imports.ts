import assert from 'node:assert';
import events from 'node:events';
import os from 'node:os';
import perfHooks from 'node:perf_hooks';
import { StringDecoder } from 'node:string_decoder';
import { fileURLToPath, pathToFileURL } from 'node:url';
import util from 'node:util';

/** The parts that the sandbox makes for each answer, in place of Node's own. */
interface OwnParts {
  timers: object;
  promises: object;
  performance: object;
  process: object;
  threads: object;
}

/** All that an answer may import, without `node:`. None of it reaches files or the network. */
export function allowedImports(own: OwnParts): Map<string, unknown> {
  return new Map<string, unknown>([
    ['assert', assert],
    ['assert/strict', assert.strict],
    ['buffer', { Buffer }],
    ['events', events],
    ['os', { availableParallelism: os.availableParallelism, cpus: os.cpus, EOL: os.EOL }],
    ['perf_hooks', { ...perfHooks, performance: own.performance }],
    ['process', own.process],
    ['string_decoder', { StringDecoder }],
    ['timers', { ...own.timers, promises: own.promises }],
    ['timers/promises', own.promises],
    ['url', { URL, fileURLToPath, pathToFileURL }],
    ['util', util],
    ['worker_threads', own.threads],
  ]);
}
