import { once } from 'node:events';
import { get, type IncomingMessage } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { course } from '../../harness/course/course';
import { Engine, specsOf } from '../../harness/engine/engine';
import { type Report, sendReport } from '../../learner/watch/board-client';
import { newTeachersCopy, startBoard } from '../testing/board';
import { write } from '../testing/workspace';
import { ms, printRow } from './measure';

const learners = 300;
const saveEveryMs = 3000;
const periods = 4;
const periodMs = 30_000;

/** Loaded into the board. For each line of input it prints its memory, once garbage is collected. */
const memoryProbe = `if (process.argv[2] === 'board') {
  require('node:v8').setFlagsFromString('--expose-gc');
  const collectGarbage = require('node:vm').runInNewContext('gc');
  process.stdin.on('data', () => {
    collectGarbage();
    const { heapUsed, rss } = process.memoryUsage();
    console.log('memory', (heapUsed / 2 ** 20).toFixed(1), (rss / 2 ** 20).toFixed(0));
  });
}`;

/** Times each save until it is in the events that the teacher's page draws. */
export async function benchBoard(): Promise<void> {
  const { katas } = course();
  const engine = await Engine.start(specsOf(katas));
  const specNames: string[][] = [];
  for (const kata of katas) specNames.push(await engine.specNames(kata));
  engine.close();

  const folder = newTeachersCopy(katas.map(({ id }) => id));
  write(folder, 'probe.cjs', memoryProbe);
  const board = await startBoard(folder, ['--port', '0'], {
    NODE_OPTIONS: '--require ./probe.cjs',
  });
  const watch = async (page: string): Promise<IncomingMessage> =>
    ((await once(get(`${page}/events`), 'response')) as [IncomingMessage])[0].on('error', () => {});
  const [projector, teacher] = [await watch(board.projector), await watch(board.teacher)];
  projector.resume();

  // Each save goes under a new name, by which it is known when it comes back.
  const sentAt = new Map<string, number>();
  const delays: number[] = [];
  teacher.setEncoding('utf8');
  let rest = '';
  teacher.on('data', (text: string) => {
    const events = (rest + text).split('\n\n');
    rest = events.pop() ?? '';
    for (const [name] of events.join('').matchAll(/learner \d+ save \d+/g)) {
      const at = sentAt.get(name);
      if (at !== undefined) delays.push(performance.now() - at);
      sentAt.delete(name);
    }
  });

  let isOver = false;
  // Or the learners of a board that has crashed would keep this process alive.
  void board.finished.then(() => (isOver = true));
  const work = async (learner: number): Promise<void> => {
    await sleep((learner / learners) * saveEveryMs);
    for (let save = 0; !isOver; save++) {
      const at = (learner + (save >> 3)) % katas.length;
      const passed = (learner + save) % specNames[at].length;
      const report: Report = {
        id: String(learner),
        name: `learner ${learner} save ${save}`,
        kata: katas[at].id,
        passed,
        total: specNames[at].length,
        failing: specNames[at][passed],
        green: katas.slice(0, at).map(({ id }) => id),
        needsHelp: learner % 10 === 0,
      };
      sentAt.set(report.name, performance.now());
      await sendReport(new URL(`http://${board.join}`), report);
      await sleep(saveEveryMs);
    }
  };
  const working = Promise.all(Array.from({ length: learners }, (_, learner) => work(learner)));

  printRow(`Board, ${learners} learners`, 'saves', 'save to page', 'slowest', 'heap', 'resident');
  for (let period = 1; period <= periods; period++) {
    await sleep(periodMs);
    const seen = delays.splice(0);
    board.child.stdin.write('\n');
    const [, heap, resident] = (await board.until(/memory .*\n/)).trim().split(' ');
    const times = [ms(seen), ms([Math.max(...seen)])];
    printRow(
      `to ${(period * periodMs) / 1000} s`,
      String(seen.length),
      ...times,
      `${heap} MiB`,
      `${resident} MiB`,
    );
  }
  isOver = true;
  await working;
  board.child.kill();
  if (sentAt.size > 0) throw new Error(`${sentAt.size} saves never reached the page.`);
}
