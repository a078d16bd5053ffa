import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import os from 'node:os';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import vm from 'node:vm';
import { traceLimits } from '../../harness/limits';
import { shorten, show } from '../../harness/text';
import { Recorder } from '../../harness/trace/recorder';
import type { Script } from './script';

const { scriptSteps, scriptSeconds } = traceLimits;

function runAsCommonJs({ code, file }: Script): void {
  const module = { exports: {} };
  const scope = {
    module,
    exports: module.exports,
    require: createRequire(file),
    __filename: file,
    __dirname: path.dirname(file),
  };
  Reflect.apply(
    vm.compileFunction(code, Object.keys(scope), { filename: file }),
    undefined,
    Object.values(scope),
  );
}

function runAsModule({ code }: Script): void {
  const folder = mkdtempSync(path.join(os.tmpdir(), 'async-katas-'));
  process.on('exit', () => rmSync(folder, { recursive: true, force: true }));
  const file = path.join(folder, 'script.mjs');
  writeFileSync(file, code);
  // This file's own import() has been compiled to require().
  const importModuleDynamically = vm.constants.USE_MAIN_CONTEXT_DEFAULT_LOADER;
  void vm.runInThisContext(`import(${JSON.stringify(pathToFileURL(file).href)})`, {
    importModuleDynamically,
  });
}

/** Reads a script from standard input, runs it, and writes its steps to descriptor 3. */
export function runScript(): void {
  const script = JSON.parse(readFileSync(0, 'utf8')) as Script;
  const recorder = new Recorder({ sites: script.sites });
  const stop = (limit: string): never => {
    recorder.note('event', `The script was stopped after ${limit}.`);
    process.exit();
  };
  const __guard = (): void => {
    if (recorder.count > scriptSteps) stop(`${scriptSteps} steps`);
    if (process.uptime() > scriptSeconds) stop(`${scriptSeconds} seconds`);
  };
  const write = (text: unknown): boolean => {
    for (const line of String(text).replace(/\n$/, '').split('\n', 100)) {
      recorder.note('output', shorten(line, 200));
    }
    return true;
  };
  Object.assign(globalThis, { __guard, __probe: recorder.probes });
  process.stdout.write = process.stderr.write = write;
  process.removeAllListeners('warning');
  process.on('uncaughtExceptionMonitor', (error) =>
    recorder.note('event', `Node crashes with ${show(error)}`),
  );
  process.on('exit', () =>
    writeFileSync(3, JSON.stringify({ calls: recorder.calls, steps: recorder.steps })),
  );
  setTimeout(() => stop(`${scriptSeconds} seconds`), scriptSeconds * 1000).unref();

  recorder.isOn = true;
  (script.isModule ? runAsModule : runAsCommonJs)(script);
}
