import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { once } from 'node:events';
import path from 'node:path';

const children: ChildProcessWithoutNullStreams[] = [];

/** Less than a test may take, so that one that waits in vain shows what was printed. */
const patienceSeconds = 100;

export interface Finished {
  code: number | null;
  output: string;
}

export interface Running {
  child: ChildProcessWithoutNullStreams;
  finished: Promise<Finished>;
  /** Resolves with the output since the last call, once it matches. */
  until(pattern: RegExp): Promise<string>;
}

export function start(cwd: string, command: string, args: string[], env: object = {}): Running {
  // Under `npm run`, INIT_CWD would tell the command that its user stands in this project.
  const child = spawn(command, args, {
    cwd,
    env: { ...process.env, CI: '', INIT_CWD: cwd, ...env },
  });
  children.push(child);
  let output = '';
  let seen = 0;
  for (const stream of [child.stdout, child.stderr]) {
    stream.setEncoding('utf8').on('data', (text: string) => {
      output += text;
      child.emit('output');
    });
  }
  const finished = once(child, 'close').then(([code]) => ({ code: code as number | null, output }));
  const until = async (pattern: RegExp): Promise<string> => {
    const signal = AbortSignal.timeout(patienceSeconds * 1000);
    while (!pattern.test(output.slice(seen))) {
      const trouble = await Promise.race([
        once(child, 'output', { signal }).then(
          () => undefined,
          () => `${patienceSeconds} s passed`,
        ),
        finished.then(() => 'It ended'),
      ]);
      if (trouble) throw new Error(`${trouble} before it printed ${pattern}:\n${output}`);
    }
    const fresh = output.slice(seen);
    seen = output.length;
    return fresh;
  };
  return { child, finished, until };
}

export function startCli(folder: string, args: string[], env: object = {}): Running {
  return start(folder, process.execPath, [path.join('tools', 'cli.cjs'), ...args], env);
}

export function cli(folder: string, ...args: string[]): Promise<Finished> {
  return startCli(folder, args).finished;
}

export function startJest(folder: string, args: string[], env: object = {}): Running {
  return start(folder, process.execPath, [require.resolve('jest/bin/jest'), ...args], env);
}

/** What `npm test` runs. */
export function npmTest(folder: string, ...args: string[]): Promise<Finished> {
  return startJest(folder, args).finished;
}

export function stopAll(): void {
  for (const child of children.splice(0)) child.kill();
}
