import { EventEmitter } from 'node:events';
import { course } from '../../harness/course/course';
import type { Kata } from '../../harness/course/kata';
import { type Answer, readAnswer } from '../../harness/course/answers';
import {
  type Progress,
  progressOf,
  recallProgress,
  rememberProgress,
} from '../../harness/course/progress';
import type { Verdict } from '../../harness/course/verdict';
import type { Engine } from '../../harness/engine/engine';
import { isUntouched } from '../current';
import { TypeNotes } from './type-notes';

interface Events {
  /** A run of the open kata has begun. */
  judging: [];
  verdict: [];
  typeErrors: [];
  /** Another kata's progress is now known. */
  progress: [];
}

/** What `npm start` knows: the open kata, its last verdict, and how far the course has come. */
export class Session extends EventEmitter<Events> {
  kata: Kata = course().katas[0];
  verdict: Verdict | undefined;
  typeErrors: string[] = [];
  isJudging = false;
  readonly progress = new Map<Kata, Progress>();
  #answer: Answer | undefined;
  #run = new AbortController();
  readonly #typeNotes = new TypeNotes((answer, errors) => {
    if (answer !== this.#answer) return;
    this.typeErrors = errors;
    if (errors.length > 0) this.emit('typeErrors');
  });

  constructor(private readonly engine: Engine) {
    super();
  }

  isGreen(kata: Kata): boolean {
    return this.progress.get(kata)?.status === 'passed';
  }

  /** The next kata that is not green, going round from the open one. */
  get nextKata(): Kata | undefined {
    const index = course().katas.indexOf(this.kata);
    return [...course().katas.slice(index + 1), ...course().katas.slice(0, index)].find(
      (kata) => !this.isGreen(kata),
    );
  }

  /** Opens the named kata, or else the first that is not green. */
  async begin(named: Kata | undefined): Promise<void> {
    for (const kata of course().katas) {
      const known = recallProgress(readAnswer(kata));
      if (known) this.progress.set(kata, known);
    }
    const { signal } = this.#run;
    const first = named ?? (await this.#firstUnfinished());
    // A save may have opened a kata meanwhile.
    if (!signal.aborted) await this.open(first);
    await this.survey(course().katas.filter((kata) => !this.progress.has(kata)));
  }

  async #firstUnfinished(): Promise<Kata> {
    for (const kata of course().katas) {
      if (!this.progress.has(kata) && !isUntouched(kata)) await this.survey([kata]);
      if (!this.isGreen(kata)) return kata;
    }
    return course().katas[course().katas.length - 1];
  }

  /** Judges a kata and shows it. A run that is still under way is superseded. */
  async open(kata: Kata): Promise<void> {
    this.#run.abort();
    const { signal } = (this.#run = new AbortController());
    if (kata !== this.kata) this.verdict = undefined;
    const answer = readAnswer(kata);
    [this.kata, this.#answer, this.typeErrors, this.isJudging] = [kata, answer, [], true];
    this.emit('judging');
    try {
      [this.verdict] = await this.engine.judge([answer], signal);
    } catch (error) {
      if (signal.aborted) return;
      throw error;
    }
    this.isJudging = false;
    this.progress.set(kata, progressOf(this.verdict));
    this.emit('verdict');
    rememberProgress(answer, this.verdict);
    this.engine.keepReady(2);
    if (['passed', 'failed', 'timeout'].includes(this.verdict.status)) {
      this.#typeNotes.check(answer);
    }
  }

  /** Brings the progress of katas up to date without showing them. */
  async survey(others: readonly Kata[]): Promise<void> {
    for (const kata of others) {
      const answer = readAnswer(kata);
      const [verdict] = await this.engine.judge([answer]);
      if (readAnswer(kata).source !== answer.source) continue;
      this.progress.set(kata, progressOf(verdict));
      rememberProgress(answer, verdict);
      this.emit('progress');
    }
  }

  /** Follows the learner to the kata that they saved. Many at once is a checkout, not a move. */
  async onSave(saved: readonly Kata[]): Promise<void> {
    const shown = saved.length === 1 ? saved[0] : this.kata;
    const left = this.isJudging ? [this.kata] : [];
    await this.open(shown);
    await this.survey([...saved, ...left].filter((kata) => kata !== shown));
  }
}
