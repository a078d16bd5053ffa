import { type ChildProcess, fork } from 'node:child_process';
import os from 'node:os';
import path from 'node:path';
import type { Answer } from '../../harness/course/answers';
import { judgeLimits } from '../../harness/limits';
import { inProject } from '../../harness/project';

/** Type-checks answers in a process of its own, at low priority, so that no verdict waits. */
export class TypeNotes {
  #checker: ChildProcess | undefined;
  #running: Answer | undefined;
  #waiting: Answer | undefined;
  #limit: NodeJS.Timeout | undefined;

  constructor(private readonly onErrors: (answer: Answer, errors: string[]) => void) {
    process.on('exit', () => this.#checker?.kill('SIGKILL'));
  }

  /** Of the answers that arrive during a check, only the last is checked. */
  check(answer: Answer): void {
    this.#waiting = answer;
    if (!this.#running) this.#next();
  }

  #next(): void {
    clearTimeout(this.#limit);
    [this.#running, this.#waiting] = [this.#waiting, undefined];
    if (!this.#running) return;
    const checker = (this.#checker ??= this.#start());
    checker.send([inProject(this.#running.file), this.#running.source ?? '']);
    this.#limit = setTimeout(() => checker.kill('SIGKILL'), judgeLimits.typeCheckSeconds * 1000);
  }

  #start(): ChildProcess {
    const checker = fork(path.join(__dirname, 'type-checker.cjs'), {
      stdio: 'ignore',
      execArgv: ['--max-old-space-size=400'],
    });
    checker.on('spawn', () =>
      os.setPriority(checker.pid as number, os.constants.priority.PRIORITY_LOW),
    );
    checker.on('message', (errors: string[]) => {
      if (this.#running) this.onErrors(this.#running, errors);
      this.#next();
    });
    // A note is a courtesy: if the checker dies, the next save gets a new one.
    checker.on('error', () => {});
    checker.on('exit', () => {
      this.#checker = undefined;
      this.#next();
    });
    return checker;
  }
}
