import type { KeyedQueue } from 'katas/11-lost-update/lost-update';
import {
  afterThisTurn,
  callingLine,
  expectFailure,
  expectNothingLeft,
  introduced,
  isOnTime,
  mentionOf,
  nextStatement,
  observe,
  type Outcome,
  type Played,
  resultOf,
  type Row,
  rule,
  show,
  Slots,
  Timeline,
  unrecorded,
  type Where,
} from '../support';
import {
  Arrivals,
  describeArrivals,
  failureOf,
  isFailing,
  type QueuedWork,
  valueOf,
} from './fake-work';

/** What one task does, and its key. */
export interface Plan extends QueuedWork {
  key: string;
}

interface TaskRecord {
  name: string;
  plan: Plan;
  call: Outcome<unknown>;
  /** `run` threw, and so returned no promise. */
  hasThrown?: boolean;
  starts: number;
  endedAt?: number;
  /** Where `run` began for it, where it was called, and what the queue did when it had ended. */
  intake?: Where;
  calling?: Where;
  ending?: Where;
  /** The same, for the last task to end before this one came. */
  endingBefore?: Where;
}

/** The first breach of one rule. */
interface Breach {
  seen: string;
  where?: Where;
}

export interface QueueRun {
  played: Played<unknown>;
  /** In the order that they were handed to the queue. */
  tasks: TaskRecord[];
  overlap?: Breach;
  overtaking?: Breach;
  idling?: Breach;
  wrongSize?: Breach;
}

/** For a task that started too soon or too late: the two lines between which it waits. */
export function startOf({
  intake,
  calling,
}: Pick<TaskRecord, 'intake' | 'calling'>): Where | undefined {
  return calling
    ? introduced('Your code took that task in, and called it, here:', intake, calling)
    : intake;
}

/** Hands tasks named A, B, C and so on to the queue, and records what it did with them. */
export async function runTasks(queue: KeyedQueue, plans: readonly Plan[]): Promise<QueueRun> {
  const timeline = new Timeline(
    `each task with its key; dots are time spent waiting${describeArrivals(plans, 'calls run for')}`,
  );
  const run: Omit<QueueRun, 'played'> = { tasks: [] };
  /** For each busy key, the tasks that have not ended. */
  const lines = new Map<string, TaskRecord[]>();
  const slots = new Slots(timeline, Infinity, () =>
    [...lines.values()]
      .filter((line) => line.every(({ starts }) => starts === 0))
      .map(([first]) => first.name),
  );

  let isInspectionDue = false;
  const inspectSize = (): void => {
    isInspectionDue = false;
    // Caught, so that an unwritten `size` fails only the specs that ask about it.
    try {
      const size = unrecorded(() => queue.size);
      if (size !== lines.size) {
        const seen = `At ${timeline.now()} ms size should be ${lines.size}. It is ${show(size)}.`;
        const removal =
          arrivals.lastEnding && mentionOf('delete', 'Your code deletes an entry here:');
        const ending = size > lines.size ? (removal ?? arrivals.lastEnding) : arrivals.lastEnding;
        run.wrongSize ??= { seen, where: ending ?? run.tasks.at(-1)?.intake };
      }
    } catch (error) {
      run.wrongSize ??= { seen: `Reading size threw ${show(error)}.`, where: error as Error };
    }
  };

  const inspectSizeAfterThisTurn = (): void => {
    if (!isInspectionDue) afterThisTurn(inspectSize);
    isInspectionDue = true;
  };

  const start = (record: TaskRecord, row: Row): Promise<unknown> => {
    const { name, plan } = record;
    const line = lines.get(plan.key) ?? [];
    const running = line.find((other) => other !== record && other.starts > 0);
    record.calling = callingLine();
    if (running) {
      const seen = `Task ${name} started while ${running.name} held the same key.`;
      // If a task had ended before this one came, the key was probably let go then.
      run.overlap ??= { seen, where: record.endingBefore ?? startOf(record) };
    }
    if (line.indexOf(record) > 0) {
      const seen = `Task ${name} started before ${line[0].name} had run.`;
      run.overtaking ??= { seen, where: startOf(record) };
    }
    record.starts++;
    slots.take();
    return arrivals.perform(name, plan, row, () => {
      record.endedAt = timeline.now();
      record.ending = arrivals.lastEnding;
      const rest = lines.get(plan.key)?.filter((other) => other !== record) ?? [];
      if (rest.length > 0) lines.set(plan.key, rest);
      else lines.delete(plan.key);
      slots.free();
      inspectSizeAfterThisTurn();
    });
  };

  const arrive = (plan: Plan, name: string): Promise<unknown> => {
    const record: TaskRecord = { name, plan, call: { status: 'pending' }, starts: 0 };
    run.tasks.push(record);
    lines.set(plan.key, [...(lines.get(plan.key) ?? []), record]);
    const row = arrivals.mark(`${name} ${show(plan.key)}`);
    const task = arrivals.functionFor(name, plan, () => start(record, row));
    record.endingBefore = arrivals.lastEnding;
    record.intake = nextStatement('Your code took that task in here:');
    let call: unknown;
    record.call = observe(() => (call = queue.run(plan.key, task)));
    record.hasThrown = call === undefined && record.call.status === 'rejected';
    slots.lookAfterThisTurn();
    inspectSizeAfterThisTurn();
    return Promise.resolve(call);
  };

  const arrivals = new Arrivals(timeline, plans, arrive);
  const played = await arrivals.play(
    'Is the key passed on whenever a task ends, however it ends? Can a task join a line that nothing serves any more?',
  );
  const { idle } = slots;
  const idler = run.tasks.find(({ name }) => name === idle?.waiting);
  const idling = idle && {
    seen: `Task ${idle.waiting}'s key was free at ${idle.at} ms, and it did not start in that turn.`,
    where: idler && startOf(idler),
  };
  return { ...run, idling, played };
}

/** Each call settled as its own task did. */
export function expectOwnOutcomes({ tasks }: QueueRun, likelyCause: string): void {
  for (const { name, plan, call, hasThrown, calling } of tasks) {
    const cause = `That is the call for task ${name}. ${likelyCause}`;
    if (isFailing(plan)) {
      expectFailure(call, failureOf(plan), cause);
      rule(
        !hasThrown,
        `Task ${name} threw, and so did run. It should return a promise that rejects.`,
        calling,
      );
    } else {
      const value = valueOf(plan, name);
      rule(
        Object.is(resultOf(call, cause), value),
        () => `The value should be ${show(value)}. It is ${show(call.value)}. ${cause}`,
      );
    }
  }
}

/** The run has no such breach. */
export function expectNo(breach: Breach | undefined, likelyCause: string): void {
  rule(breach === undefined, () => `${breach?.seen} ${likelyCause}`, breach?.where);
}

/** Every rule of part 1 that one run can break. */
export function expectQueueContractKept(run: QueueRun): void {
  expectOwnOutcomes(run, 'Each caller gets the outcome of its own task, whatever that is.');
  expectNo(run.overlap, 'Can the key look free while a task is running, or about to start?');
  expectNo(run.overtaking, "Is a task's place in line fixed as soon as run is called?");
  expectNo(run.idling, 'A task waits only for earlier tasks with its key, and for no timer.');
  expectNo(run.wrongSize, 'A key counts from its first task until its last has ended.');
  for (const { name, starts, call, endedAt = 0, calling, ending } of run.tasks) {
    rule(starts === 1, () => `Task ${name} was called ${starts} times, not once.`, calling);
    rule(
      isOnTime(call.at, endedAt),
      () => `Task ${name} ended at ${endedAt} ms, and its call settled at ${call.at} ms.`,
      ending,
    );
  }
  expectNothingLeft(run.played);
}
