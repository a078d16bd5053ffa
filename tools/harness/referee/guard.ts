import { answerLimits } from '../limits';
import { linesAt, type Program } from './program';
import { cpuMs, realMs, realImmediate } from './real';
import { Fault } from './results';

const lookEveryMs = 20;
/** To read the clock costs more than all the rest of a step. */
const stepsPerReading = 4;

interface Place {
  line: number;
  column: number;
  isLoop: boolean;
  visits: number;
}

export interface GuardOptions {
  program: Program;
  /** The share of each budget that the code gets. */
  share: number;
  onFault: (fault: Fault) => void;
  /** Called now and then while the code runs, to show that the guard is still in control. */
  onPulse?: () => void;
}

/**
 * Stops code that never gives the event loop back. It counts CPU time, so neither a busy machine
 * nor a pause at a breakpoint uses up the budget.
 */
export class Guard {
  /** Grows whenever the learner's code does anything. */
  steps = 0;
  #stoppedBy: Fault | undefined;
  #nextLookAt = realMs() + lookEveryMs;
  #turn: { cpuMs: number; bytes: number; places: Map<number, Place> } | undefined;

  constructor(private readonly options: GuardOptions) {}

  /** Once stopped, every step throws, since the code may well catch the first error. */
  stop(fault: Fault): void {
    this.#stoppedBy ??= fault;
  }

  /** Called at the top of each of the learner's loops and functions. */
  readonly step = (line: number, column: number, isLoop: boolean): void => {
    if (this.#stoppedBy) throw this.#stoppedBy;
    this.steps++;
    if (this.#turn) {
      const key = line * 10_000 + column;
      const place = this.#turn.places.get(key);
      if (place) place.visits++;
      else this.#turn.places.set(key, { line, column, isLoop, visits: 1 });
    }
    if (this.steps % stepsPerReading === 0 && realMs() >= this.#nextLookAt) this.#look();
  };

  #look(): void {
    this.#nextLookAt = realMs() + lookEveryMs;
    this.options.onPulse?.();
    if (!this.#turn) {
      this.#turn = { cpuMs: cpuMs(), bytes: process.memoryUsage.rss(), places: new Map() };
      realImmediate(() => (this.#turn = undefined));
      return;
    }
    const isGreedy =
      process.memoryUsage.rss() - this.#turn.bytes > answerLimits.turnGrowthMb * 2 ** 20;
    const budgetMs = answerLimits.turnCpuMs * this.options.share;
    if (!isGreedy && cpuMs() - this.#turn.cpuMs < budgetMs) return;
    const fault = this.#blame([...this.#turn.places.values()]);
    this.stop(fault);
    this.options.onFault(fault);
    throw fault;
  }

  /** Of the places that kept repeating, the outermost loop is the one visited least. */
  #blame(places: Place[]): Fault {
    places.sort((a, b) => a.visits - b.visits);
    const repeating = places.filter(
      ({ visits }) => visits > places[places.length - 1].visits / 1000,
    );
    const { line, column, isLoop } = repeating.find((place) => place.isLoop) ?? repeating[0];
    const what = isLoop ? 'This loop does not end' : 'This function is called again without end';
    const lines = linesAt(this.options.program, line, column);
    const why = lines.some(({ text }) => /\bnow\(|hrtime|new Date/.test(text))
      ? 'It reads a clock, but the specs use a virtual one, which stands still while your code ' +
        'runs. To let time pass, await a timer.'
      : 'Timers and I/O cannot run meanwhile, even if it awaits a promise that has already ' +
        'settled. What would make it finish?';
    return new Fault(`${what}, so it was stopped. ${why}`, 'runaway', lines);
  }
}
