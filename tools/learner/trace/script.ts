import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import path from 'node:path';
import { type TransformFailure, type TransformResult, transformSync } from 'esbuild';
import { answerLimits, traceLimits } from '../../harness/limits';
import { readText } from '../../harness/project';
import { addProbes, type Probed } from '../../harness/trace/probes';
import type { Trace } from '../../harness/trace/trace';
import { UserError } from '../../harness/user-error';
import { userPath } from '../../harness/user-path';

/** What script-host.cjs is sent. */
export interface Script extends Probed {
  file: string;
  isModule: boolean;
}

/** As CommonJS, like the lessons' samples, unless its name or an await at its top rules that out. */
function compileScript(
  source: string,
  name: string,
  isModule: boolean,
): TransformResult & { isModule: boolean } {
  try {
    const format = isModule ? 'esm' : 'cjs';
    return {
      ...transformSync(source, { loader: 'ts', format, target: 'es2022', sourcemap: true }),
      isModule,
    };
  } catch (error) {
    const [{ text, location }] = (error as TransformFailure).errors;
    if (!isModule && text.startsWith('Top-level await')) return compileScript(source, name, true);
    throw new UserError(`${name}:${location?.line} Syntax error: ${text}`);
  }
}

/** Runs the learner's own script on the real event loop, in a plain Node process. */
export function traceScript(name: string): Trace {
  const file = userPath(name);
  if (!existsSync(file)) throw new UserError(`${file} does not exist.`);
  const source = readText(file);
  if (source.length > answerLimits.characters) {
    throw new UserError(`${name} is too long: the limit is ${answerLimits.characters} characters.`);
  }
  const { code, map, isModule } = compileScript(source, name, /\.m[jt]s$/i.test(file));
  const script: Script = {
    ...addProbes(code, map, { hasVariables: true, isModule }),
    file,
    isModule,
  };
  const { output } = spawnSync(process.execPath, [path.join(__dirname, 'script-host.cjs')], {
    cwd: userPath('.'),
    input: JSON.stringify(script),
    stdio: ['pipe', 'ignore', 'ignore', 'pipe'],
    encoding: 'utf8',
    maxBuffer: Infinity,
    // The host stops the script itself in half this time, unless it is stuck in one call.
    timeout: 2 * traceLimits.scriptSeconds * 1000,
    killSignal: 'SIGKILL',
  });
  if (!output[3]) {
    throw new UserError(`${name} was stuck in one call, or crashed Node, so its steps are lost.`);
  }
  const run = JSON.parse(output[3]) as Pick<Trace, 'calls' | 'steps'>;
  const title = `A script, on the real event loop, as ${isModule ? 'an ES module' : 'CommonJS'}`;
  return { ...run, title, file: name, source, dropped: 0 };
}
