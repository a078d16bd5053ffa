import { pathToFileURL } from 'node:url';
import { type TransformFailure, transformSync } from 'esbuild';
import { answerLimits } from '../limits';
import { addGuardCalls } from './guard-calls';
import { lineOf, type Program } from './program';
import type { Line } from './results';

interface Source {
  file: string;
  source: string | undefined;
}

const topLevelAwait =
  'This await is outside any function, so it would run as your file loads. The specs make the ' +
  'calls themselves: remove it, or move it into an async function.';

/** Turns an answer into guarded JavaScript. `path` is where a debugger will look for it. */
export function compile({ file, source }: Source, path: string): Program {
  const refuse = (cause: string, lines: Line[] = []): Program => ({
    file,
    path,
    source: '',
    code: '',
    plainCode: '',
    map: '',
    problem: { cause, lines },
  });
  if (source === undefined) {
    return refuse(`${file} is missing. "npm run reset" brings the stub back.`);
  }
  if (source.includes('\0')) return refuse(`${file} is not UTF-8 text. Save it as UTF-8.`);
  if (source.length > answerLimits.characters) {
    return refuse(`${file} is too long: the limit is ${answerLimits.characters} characters.`);
  }
  try {
    const url = pathToFileURL(path).href;
    const { code, map } = transformSync(source, {
      loader: 'ts',
      format: 'cjs',
      target: 'es2022',
      supported: { 'dynamic-import': false },
      define: {
        'import.meta.url': JSON.stringify(url),
        'import.meta.filename': JSON.stringify(path),
      },
      tsconfigRaw: { compilerOptions: { alwaysStrict: true } },
      sourcefile: url,
      sourcemap: true,
      sourcesContent: false,
    });
    if (/^("use strict";)?\s*$/.test(code)) {
      return refuse(`${file} holds no code. "npm run reset" brings the stub back.`);
    }
    return { file, path, source, code: addGuardCalls(code), plainCode: code, map };
  } catch (error) {
    const reported = (error as Partial<TransformFailure>).errors?.[0];
    // A failure of the compiler itself must never be blamed on the answer.
    if (!reported && !(error instanceof SyntaxError || error instanceof RangeError)) throw error;
    const lines = reported?.location ? [lineOf({ file, source }, reported.location.line)] : [];
    const text = reported?.text ?? (error as Error).message;
    return refuse(
      text.startsWith('Top-level await') ? topLevelAwait : `Syntax error: ${text}`,
      lines,
    );
  }
}

/** Equal for two files that differ only in comments, white space and types. */
export function fingerprint(source: string): string | undefined {
  if (source.length > answerLimits.characters) return undefined;
  try {
    return transformSync(source, { loader: 'ts', minifyWhitespace: true, legalComments: 'none' })
      .code;
  } catch {
    return undefined;
  }
}
