// What the machine does to a judge must never become a verdict on the answer.
import { execFileSync, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, jest, test } from '@jest/globals';
import { poolThatFirst, rightPool } from '../../dev/testing/pools';
import { startCli } from '../../dev/testing/processes';
import { fileOf, newStarter, write } from '../../dev/testing/workspace';
import { readAnswer } from '../course/answers';
import { course } from '../course/course';
import { folders, projectRoot } from '../project';
import { Engine, specsOf } from './engine';
import { NotJudged } from './judge-process';

const pool = course().require('4');
const reference = readAnswer(pool, folders.solutions);

function judgesOf(parent: number) {
  const { stdout } = spawnSync('pgrep', ['-P', String(parent), '-f', 'judge\\.cjs'], {
    encoding: 'utf8',
  });
  return stdout.split('\n').filter(Boolean).map(Number);
}

function signalJudges(signal: NodeJS.Signals) {
  for (const pid of judgesOf(process.pid)) process.kill(pid, signal);
}

async function until(holds: () => boolean) {
  while (!holds()) await sleep(50);
}

test('a folder that cannot be removed loses no result', async () => {
  const engine = await Engine.start(specsOf([pool]));
  const remove = jest.spyOn(fs, 'rmSync').mockImplementationOnce(() => {
    throw Object.assign(new Error('busy'), { code: 'EBUSY' });
  });

  const [{ status }] = await engine.judge([reference]).finally(engine.close);

  expect([status, remove.mock.results[0].type]).toEqual(['passed', 'throw']);
  engine.close();
});

(process.platform === 'win32' ? describe.skip : describe)('with signals', () => {
  test('a judge that is killed from outside is tried again, and then not judged', async () => {
    const engine = await Engine.start(specsOf([pool]));
    const once = engine.judge([reference]);
    signalJudges('SIGKILL');
    expect(await once).toMatchObject([{ status: 'passed' }]);

    const stuck = { ...reference, source: poolThatFirst('/^(a+)+$/.test("a".repeat(60) + "b");') };
    const killer = setInterval(
      () => spawnSync('pkill', ['-9', '-P', String(process.pid), '-f', 'judge']),
      50,
    );
    await expect(engine.judge([stuck]).finally(() => clearInterval(killer))).rejects.toThrow(
      NotJudged,
    );
    engine.close();
  });

  test('a judge that gets no time for a while, threads and all, gives the same verdict', async () => {
    const kata = course().require('worker-offload');
    const engine = await Engine.start(specsOf([kata]));
    let isOver = false;
    const judging = engine
      .judge([readAnswer(kata, folders.solutions)])
      .finally(() => (isOver = true));
    for (const pauseMs of [4000, 500, 500, 500]) {
      await sleep(150);
      if (isOver) break;
      signalJudges('SIGSTOP');
      await sleep(pauseMs);
      signalJudges('SIGCONT');
    }

    expect(await judging.finally(engine.close)).toMatchObject([{ status: 'passed' }]);
  });

  test('a stuck judge ends by itself when its parent is killed', async () => {
    const starter = newStarter(['bounded-pool']);
    write(starter, fileOf('4'), `/^(a+)+$/.test("a".repeat(60) + "b");\n${rightPool}`);
    const { child } = startCli(starter, ['start']);
    const cpuOf = (pid: number) =>
      execFileSync('ps', ['-o', 'time=', '-p', String(pid)]).toString();
    await until(() => judgesOf(child.pid ?? 0).some((pid) => /:0[1-9]/.test(cpuOf(pid))));
    const [judge] = judgesOf(child.pid ?? 0);

    child.kill('SIGKILL');

    const stateOf = () => spawnSync('ps', ['-o', 'stat=', '-p', String(judge)]).stdout.toString();
    await until(() => !stateOf().startsWith('R'));
    expect(stateOf()).toMatch(/^(Z|$)/);
  });
});

(process.platform === 'win32' ? test.skip : test)(
  'a signal ends a process with two engines',
  () => {
    const script = `require('./tools/harness/load-typescript.cjs').enableTypeScript();
    const { Engine } = require('./tools/harness/engine/engine.ts');
    Promise.all([Engine.start({}), Engine.start({})]).then(() => {
      process.kill(process.pid, 'SIGTERM');
      setTimeout(() => {}, 5000);
    });`;

    expect(spawnSync(process.execPath, ['-e', script], { cwd: projectRoot }).status).toBe(143);
  },
);
