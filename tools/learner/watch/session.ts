import { EventEmitter } from 'node:events';
import { type Answer, readAnswer, isUntouched } from '../../harness/course/answers';
import { course, type Route } from '../../harness/course/course';
import type { Kata } from '../../harness/course/kata';
import {
  type Progress,
  progressOf,
  recallVerdict,
  rememberVerdict,
  forgetJudgingDigest,
} from '../../harness/course/progress';
import { failedSpecs, isOnWork, type Verdict } from '../../harness/course/verdict';
import { Engine } from '../../harness/engine/engine';
import { traceOf } from '../../harness/engine/trace-of';
import type { Trace } from '../../harness/trace/trace';
import { UserError } from '../../harness/user-error';
import { TypeNotes } from './type-notes';

interface Events {
  /** A run of the open kata has begun. */
  judging: [];
  verdict: [];
  typeErrors: [];
  /** Another kata's progress is now known. */
  progress: [];
}

interface Save {
  number: number;
  at: Date;
}

/** What `npm start` knows: the open kata, its last verdict, and how far the course has come. */
export class Session extends EventEmitter<Events> {
  kata: Kata = course().katas[0];
  verdict: Verdict | undefined;
  /** Why there is no verdict: the specs are broken, or the machine failed. */
  trouble: string | undefined;
  typeErrors: string[] = [];
  isJudging = false;
  /** The route that the learner is following, if they chose one. */
  route: Route | undefined;
  /** The save that the verdict is on. It tells apart two saves with the same verdict. */
  judgedSave: Save | undefined;
  #lastSave: Save | undefined;
  readonly progress = new Map<Kata, Progress>();
  #engine: Promise<Engine> | undefined;
  #answer: Answer | undefined;
  #run = new AbortController();
  readonly #typeNotes = new TypeNotes((answer, errors) => {
    if (answer !== this.#answer) return;
    this.typeErrors = errors;
    if (errors.length > 0) this.emit('typeErrors');
  });

  isGreen(kata: Kata): boolean {
    return this.progress.get(kata)?.status === 'passed';
  }

  /** The katas of the route, or else of the course. */
  get katas(): readonly Kata[] {
    return (this.route ?? course()).katas;
  }

  /** The next kata that is not green, going round from the open one. */
  get nextKata(): Kata | undefined {
    const index = course().katas.indexOf(this.kata);
    return [...course().katas.slice(index + 1), ...course().katas.slice(0, index)].find(
      (kata) => this.katas.includes(kata) && !this.isGreen(kata),
    );
  }

  /** Opens the named kata, or else the first that is not green. */
  async begin(named: Kata | undefined): Promise<void> {
    for (const kata of course().katas) {
      const known = recallVerdict(readAnswer(kata));
      if (known) this.progress.set(kata, progressOf(known));
    }
    const { signal } = this.#run;
    const first = named ?? (await this.#firstUnfinished());
    // A save may have opened a kata meanwhile.
    if (!signal.aborted) await this.open(first);
    await this.#survey(course().katas.filter((kata) => !this.progress.has(kata)));
  }

  async #firstUnfinished(): Promise<Kata> {
    for (const kata of this.katas) {
      if (!this.progress.has(kata) && !isUntouched(kata)) await this.#survey([kata]);
      if (!this.isGreen(kata)) return kata;
    }
    return this.katas[this.katas.length - 1];
  }

  /** Judges a kata and shows it. A run that is still under way is superseded. */
  async open(kata: Kata, save?: Save): Promise<void> {
    this.#run.abort();
    const { signal } = (this.#run = new AbortController());
    if (kata !== this.kata) this.verdict = this.trouble = this.judgedSave = undefined;
    const answer = readAnswer(kata);
    [this.kata, this.#answer, this.typeErrors, this.isJudging] = [kata, answer, [], true];
    this.emit('judging');
    const verdict = await this.#judge(answer, signal);
    if (signal.aborted) return;
    [this.isJudging, this.judgedSave] = [false, save];
    [this.verdict, this.trouble] = typeof verdict === 'string' ? [undefined, verdict] : [verdict];
    if (this.verdict) this.progress.set(kata, progressOf(this.verdict));
    else this.progress.delete(kata);
    this.emit('verdict');
    if (!this.verdict) return;
    rememberVerdict(answer, this.verdict);
    if (isOnWork(this.verdict)) this.#typeNotes.check(answer);
    (await this.#engine)?.keepReady(2, kata);
  }

  /** The verdict, or else why there is none. */
  async #judge(answer: Answer, signal?: AbortSignal): Promise<Verdict | string> {
    const engine = (this.#engine ??= Engine.forLearner());
    try {
      const [verdict] = await (await engine).judge([answer], signal);
      return engine === this.#engine ? verdict : 'The specs have changed.';
    } catch (error) {
      if (signal?.aborted || error instanceof UserError) return (error as Error).message;
      throw error;
    }
  }

  /** The steps of the open kata's first failure. */
  async trace(): Promise<Trace> {
    const engine = await (this.#engine ??= Engine.forLearner());
    const first = this.verdict && failedSpecs(this.verdict).at(0);
    return traceOf(engine, this.#answer ?? readAnswer(this.kata), first?.name);
  }

  /** Brings the progress of katas up to date without showing them. */
  async #survey(others: readonly Kata[]): Promise<void> {
    for (const kata of others) {
      const answer = readAnswer(kata);
      const verdict = await this.#judge(answer);
      if (typeof verdict === 'string' || readAnswer(kata).source !== answer.source) continue;
      this.progress.set(kata, progressOf(verdict));
      rememberVerdict(answer, verdict);
      this.emit('progress');
    }
  }

  /** Judges everything again, on the specs as they are now. */
  async onSpecsChanged(): Promise<void> {
    const old = this.#engine;
    this.#engine = undefined;
    forgetJudgingDigest();
    this.progress.clear();
    await this.begin(this.kata);
    await old?.then(
      ({ close }) => close(),
      () => {},
    );
  }

  /** Follows the learner to the kata that they saved. Several at once, as from git, open none. */
  async onSave(saved: readonly Kata[]): Promise<void> {
    const shown = saved.length === 1 ? saved[0] : this.kata;
    const left = this.isJudging ? [this.kata] : [];
    this.#lastSave = { number: (this.#lastSave?.number ?? 0) + 1, at: new Date() };
    await this.open(shown, this.#lastSave);
    await this.#survey([...saved, ...left].filter((kata) => kata !== shown));
  }
}
