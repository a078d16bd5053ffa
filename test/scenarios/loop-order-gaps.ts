import { play, plural, resultOf, rule, show, showOnFailure, sleep, timersFired } from '../support';
import { logFromIoCallback } from './loop-order';
import { callAt } from './repeated-calls';

export const steps = ['first', 'second', 'third', 'fourth', 'fifth'] as const;
type Step = (typeof steps)[number];
type Arrange = (steps: Record<Step, () => void>) => unknown;

/** Each step belongs just before the landmark with its index, and after the one before that. */
const landmarks = [
  "the caller's last line",
  "the caller's promise callback",
  "the caller's early immediate",
  "the caller's late immediate",
  "the caller's timer",
];

function stepsThat(run: (step: Step) => void, keyOrder: readonly Step[]): Parameters<Arrange>[0] {
  const callbacks = keyOrder.map((step) => [step, () => run(step)]);
  return Object.fromEntries(callbacks) as Parameters<Arrange>[0];
}

/** Plays the caller that the lesson describes, with one call of `arrange` for each suffix. */
export async function arrangeAmongLandmarks(
  arrange: Arrange,
  suffixes: readonly string[] = [''],
  keyOrder: readonly Step[] = steps,
): Promise<string[]> {
  const [lastLine, promise, earlyImmediate, lateImmediate, timer] = landmarks;
  const seen = await logFromIoCallback((log) => {
    setTimeout(() => log(timer), 0);
    setImmediate(() => log(earlyImmediate));
    void Promise.resolve().then(() => log(promise));
    for (const suffix of suffixes) arrange(stepsThat((step) => log(step + suffix), keyOrder));
    setImmediate(() => log(lateImmediate));
    log(lastLine);
    spinUntilTimerIsDue();
  });
  const wanted = steps.flatMap((step, index) => [
    ...suffixes.map((suffix) => step + suffix),
    landmarks[index],
  ]);
  showOnFailure(() => sideBySide(['Wanted', ...wanted], ['What ran', ...seen]));
  return seen;
}

/** On the virtual clock, calls `arrange` with one object at each time, and runs every timer. */
export async function expectOnceForEachCall(arrange: Arrange, callTimes: number[]): Promise<void> {
  const runs: { step: Step; at: number }[] = [];
  const given = stepsThat((step) => void runs.push({ step, at: performance.now() }), steps);
  showOnFailure(() => `arrange is called at ${callTimes.join(', ')} ms, always with one object`);

  const call = await play(
    async () => {
      await Promise.all(callTimes.map((ms) => callAt(ms, () => void arrange(given))));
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
    );
  }
}

/** Otherwise a step that is put off until the next turn would beat the timer, or not, by chance. */
function spinUntilTimerIsDue(): void {
  const start = performance.now();
  while (performance.now() - start < 3);
}

function sideBySide(left: string[], right: string[]): string {
  const cell = (label: string = ''): string => (landmarks.includes(label) ? `  ${label}` : label);
  const length = Math.min(Math.max(left.length, right.length), left.length + 5);
  return Array.from({ length }, (_, row) =>
    (cell(left[row]).padEnd(36) + cell(right[row])).trimEnd(),
  ).join('\n');
}

interface Causes {
  ifEarly?: string;
  ifLate?: string;
}

/** The step ran exactly once, in its gap. Where the other steps ran makes no difference. */
export function expectInItsGap(seen: string[], label: string, causes: Causes = {}): void {
  const count = seen.filter((other) => other === label).length;
  rule(
    count > 0,
    `${label} had not run by the end. Is it ever called or queued? If it is on a timer, that comes too late.`,
  );
  rule(count === 1, `${label} ran ${count} times. Each step runs once.`);

  const gap = steps.findIndex((step) => label.startsWith(step));
  const passed = seen.slice(0, seen.indexOf(label)).filter((other) => landmarks.includes(other));
  const isCalledOnTheSpot = passed.length === 0;
  const ifEarly = isCalledOnTheSpot
    ? `It ran inside arrange itself. To queue a function, hand it over with no () after its name.`
    : causes.ifEarly;
  rule(
    passed.length >= gap,
    `${label} ran too early: it must come after ${landmarks[gap - 1]}.\n\n${ifEarly ?? ''}`,
  );
  rule(
    passed.length <= gap,
    `${label} ran too late: it must come before ${landmarks[gap]}.\n\n${causes.ifLate ?? ''}`,
  );
}
