import assert from 'node:assert';
import events from 'node:events';
import os from 'node:os';
import perfHooks from 'node:perf_hooks';
import stream from 'node:stream';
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

/** These are globals too. */
export const webStreamNames: readonly string[] = [
  ...['ReadableStream', 'WritableStream', 'TransformStream', 'TextEncoderStream'],
  ...['TextDecoderStream', 'CountQueuingStrategy', 'ByteLengthQueuingStrategy'],
];

/** Each is fetched when asked for, since Node is slow to load them. */
function webStreams(): object {
  const getters = webStreamNames.map((name): [string, PropertyDescriptor] => [
    name,
    { get: (): unknown => Reflect.get(globalThis, name), enumerable: true },
  ]);
  return Object.defineProperties({}, Object.fromEntries(getters));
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
    ['stream', { ...stream, promises: { ...stream.promises } }],
    ['stream/promises', { ...stream.promises }],
    ['stream/web', webStreams()],
    ['string_decoder', { StringDecoder }],
    ['timers', { ...own.timers, promises: own.promises }],
    ['timers/promises', own.promises],
    ['url', { URL, fileURLToPath, pathToFileURL }],
    ['util', util],
    ['util/types', util.types],
    ['worker_threads', own.threads],
  ]);
}
