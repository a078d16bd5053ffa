import {
  here,
  introduced,
  pendingTimer,
  play,
  plural,
  resultOf,
  rule,
  show,
  showOnFailure,
  sleep,
  timersFired,
  type Where,
} from '../support';
import { fromIoCallback, fromTwoIoCallbacks, type Log } from './loop-order';
import { withQueueingLines } from './loop-order-lines';
import { callAt, expectNestedCallAfresh } from './repeated-calls';

export const steps = ['first', 'second', 'third', 'fourth', 'fifth'] as const;
type Step = (typeof steps)[number];
type Steps = Record<Step, () => void>;
type Arrange = (steps: Steps) => unknown;

/** Each step belongs just before the landmark with its index, and after the one before that. */
const landmarks = [
  "the caller's last line",
  "the caller's promise callback",
  "the caller's early immediate",
  "the caller's late immediate",
  "the caller's timer",
];

function stepsThat(run: (step: Step) => void, keyOrder: readonly Step[] = steps): Steps {
  const callbacks = keyOrder.map((step) => [step, () => run(step)]);
  return Object.fromEntries(callbacks) as Steps;
}

const between = ['a promise between the calls', 'an immediate between the calls'];

/** The steps and the landmarks in the order that they ran, and the line behind each step. */
type Seen = string[] & { lines?: Map<string, Where | undefined> };

interface Caller {
  /** Logs a landmark. */
  log: Log;
  /** Logs a step. */
  ran: Log;
}

const oneCall = steps.flatMap((step, index) => [step, landmarks[index]]);

/** Plays the caller that the lesson describes. `makeCalls` stands where it calls `arrange`. */
async function amongLandmarks(
  makeCalls: (caller: Caller) => unknown,
  wanted: string[] = oneCall,
): Promise<Seen> {
  const [seen] = await playCallers(makeCalls, fromIoCallback);
  showBeside(wanted, seen);
  return seen;
}

/** Each I/O callback that `fromIo` makes is a caller, with landmarks and a record of its own. */
async function playCallers(
  makeCalls: (caller: Caller) => unknown,
  fromIo: (code: () => void) => Promise<void>,
): Promise<Seen[]> {
  const [lastLine, promise, earlyImmediate, lateImmediate, timer] = landmarks;
  const records: Seen[] = [];
  await withQueueingLines((whereQueued) =>
    fromIo(() => {
      const lines = new Map<string, Where | undefined>();
      const seen: Seen = Object.assign([], { lines });
      records.push(seen);
      const log: Log = (label) => void seen.push(label);
      let isCalling = true;
      const ran: Log = (label) => {
        lines.set(
          label,
          isCalling ? introduced(`Your code called ${label} here:`, here()) : whereQueued(label),
        );
        log(label);
      };

      setTimeout(() => log(timer), 0);
      setImmediate(() => log(earlyImmediate));
      void Promise.resolve().then(() => log(promise));
      makeCalls({ log, ran });
      isCalling = false;
      setImmediate(() => log(lateImmediate));
      log(lastLine);
      spinUntilTimerIsDue();
    }),
  );
  return records;
}

function showBeside(wanted: string[], seen: Seen): void {
  showOnFailure(() => sideBySide(['Wanted', ...wanted], ['What ran', ...seen]));
}

/** The second caller comes when the first one's microtasks have run, and its immediates have not. */
export async function expectEachCallerInItsGaps(arrange: Arrange): Promise<void> {
  const records = await playCallers(({ ran }) => arrange(stepsThat(ran)), fromTwoIoCallbacks);

  for (const [index, seen] of records.entries()) {
    const cause = `That is caller ${index + 1} of two in one poll phase. Does each call queue its own steps, with no state outside the function?`;
    showBeside(oneCall, seen);
    for (const step of steps) {
      expectInItsGap(seen, step, { ifEarly: cause, ifLate: cause, where: 'shared state' });
    }
  }
}

/** One call of `arrange` for each suffix, one straight after the other. */
export function arrangeAmongLandmarks(
  arrange: Arrange,
  suffixes: readonly string[] = [''],
  keyOrder: readonly Step[] = steps,
): Promise<Seen> {
  return amongLandmarks(
    ({ ran }) =>
      suffixes.map((suffix) => arrange(stepsThat((step) => ran(step + suffix), keyOrder))),
    steps.flatMap((step, index) => [...suffixes.map((suffix) => step + suffix), landmarks[index]]),
  );
}

/** One function is given as all five steps, so it should run once in each gap. */
export function arrangeOneFunction(arrange: Arrange): Promise<Seen> {
  return amongLandmarks(({ ran }) => {
    let count = 0;
    const next = (): void => ran(steps[count++ % steps.length]);
    arrange({ first: next, second: next, third: next, fourth: next, fifth: next });
  });
}

/** The caller queues more between two calls, and the second call's first step makes a third. */
export async function expectEachCallInItsGaps(arrange: Arrange): Promise<void> {
  const [promise, immediate] = between;
  const suffixes = [' of call 1', ' of call 2', ' of call 3'];
  const wanted = steps.flatMap((step, index) => [
    step + suffixes[0],
    ...({ third: [promise], fourth: [immediate] }[step as string] ?? []),
    ...suffixes.slice(1).map((suffix) => step + suffix),
    landmarks[index],
  ]);
  const cause = 'Does each call queue its own steps, with no state outside the function?';

  let [hasInnerRun, isInnerLate] = [false, false];
  const seen = await amongLandmarks(({ log, ran }) => {
    const call = (index: number): unknown =>
      arrange(
        stepsThat((step) => {
          ran(step + suffixes[index]);
          if (index === 2 && step === 'first') hasInnerRun = true;
          if (index !== 1 || step !== 'first') return;
          call(2);
          isInnerLate = !hasInnerRun;
        }),
      );
    call(0);
    void Promise.resolve().then(() => log(promise));
    setImmediate(() => log(immediate));
    call(1);
  }, wanted);

  for (const step of steps) {
    for (const suffix of suffixes) {
      expectInItsGap(seen, step + suffix, { ifEarly: cause, ifLate: cause, where: 'shared state' });
    }
  }
  rule(
    !isInnerLate,
    `first of call 2 made call 3, whose own first had not run when that call returned. ${cause}`,
    'shared state',
  );
  const pairs = suffixes.slice(1).flatMap((suffix) => [
    [promise, `third${suffix}`],
    [immediate, `fourth${suffix}`],
  ]);
  for (const [sooner, later] of [['fourth of call 1', immediate], ...pairs]) {
    rule(
      seen.indexOf(sooner) < seen.indexOf(later),
      `${sooner} must run before ${later}. What is early for one call can be late for another.\n\n${cause}`,
      seen.lines?.get(later) ?? seen.lines?.get(sooner),
    );
  }
}

/** On the virtual clock, calls `arrange` with one object at each time, and runs every timer. */
export async function expectOnceForEachCall(arrange: Arrange, callTimes: number[]): Promise<void> {
  const runs: { step: Step; at: number }[] = [];
  const given = stepsThat((step) => void runs.push({ step, at: performance.now() }));
  let timerOrigin: Where | undefined;
  showOnFailure(() => `arrange is called at ${callTimes.join(', ')} ms, always with one object`);

  const call = await play(
    async () => {
      await Promise.all(callTimes.map((ms) => callAt(ms, () => void arrange(given))));
      // What is still set after this is no mere yield.
      await sleep(2);
      timerOrigin = pendingTimer();
      // An interval is only run while the call lasts. A few of its rounds are enough.
      const { count } = timersFired();
      for (let ms = 10; ms < 2 ** 31 && timersFired().count < count + 20; ms *= 10) await sleep(ms);
    },
    { label: '' },
  );

  resultOf(call);
  for (const step of steps) {
    const times = runs.filter((run) => run.step === step).map(({ at }) => at);
    rule(
      times.length === callTimes.length,
      `${step} ran ${plural(times.length, 'time')} for ${plural(callTimes.length, 'call')}, at ${show(times.slice(0, 4))} ms. Each call runs each step once.`,
      (times.length > callTimes.length && timerOrigin) || 'shared state',
    );
  }
}

/** The first step calls `arrange` again, with the very same steps. */
export function expectNestedCallRun(arrange: Arrange): Promise<void> {
  return expectNestedCallAfresh('first', (first) => {
    const given = { ...stepsThat(() => {}), first };
    return () => Promise.resolve(arrange(given));
  });
}

/** Otherwise a step that is put off until the next turn would beat the timer, or not, by chance. */
function spinUntilTimerIsDue(): void {
  const start = performance.now();
  while (performance.now() - start < 3);
}

function sideBySide(left: string[], right: string[]): string {
  const cell = (label: string = ''): string =>
    [...landmarks, ...between].includes(label) ? `  ${label}` : label;
  const length = Math.min(Math.max(left.length, right.length), left.length + 5);
  return Array.from({ length }, (_, row) =>
    (cell(left[row]).padEnd(36) + cell(right[row])).trimEnd(),
  ).join('\n');
}

interface Causes {
  ifEarly?: string;
  ifLate?: string;
  /** By default, the line that queued the step. */
  where?: Where;
}

/** The step ran exactly once, in its gap. Where the other steps ran makes no difference. */
export function expectInItsGap(seen: Seen, label: string, causes: Causes = {}): void {
  const where = causes.where ?? seen.lines?.get(label);
  const count = seen.filter((other) => other === label).length;
  rule(
    count > 0,
    `${label} had not run by the end. Is it ever called or queued? If it is on a timer, that comes too late.`,
    where,
  );
  rule(count === 1, `${label} ran ${count} times. Each step runs once.`, where);

  const gap = steps.findIndex((step) => label.startsWith(step));
  const passed = seen.slice(0, seen.indexOf(label)).filter((other) => landmarks.includes(other));
  const isCalledOnTheSpot = passed.length === 0;
  const ifEarly = isCalledOnTheSpot
    ? `It ran inside arrange itself. To queue a function, hand it over with no () after its name.`
    : causes.ifEarly;
  rule(
    passed.length >= gap,
    `${label} ran too early: it must come after ${landmarks[gap - 1]}.\n\n${ifEarly ?? ''}`,
    where,
  );
  rule(
    passed.length <= gap,
    `${label} ran too late: it must come before ${landmarks[gap]}.\n\n${causes.ifLate ?? ''}`,
    where,
  );
}
