// A real board, real `npm start` processes and a real browser, on loopback only.
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { afterEach, expect, test } from '@jest/globals';
import { newTeachersCopy, startBoard } from '../../dev/testing/board';
import { browserTest, openAddress, overflowOf } from '../../dev/testing/browser';
import { rightPool, uncappedPool } from '../../dev/testing/pools';
import { cli, startCli, stopAll } from '../../dev/testing/processes';
import { startOnScreen } from '../../dev/testing/screen';
import { fileOf, newStarter, write } from '../../dev/testing/workspace';
import { boardLimits } from '../../harness/limits';

const projectorSize = { viewport: { width: 1280, height: 720 } };
const anyPort = ['--port', '0'];

afterEach(stopAll);

browserTest('a room works, asks for help, sees a mistake, and outlives a restart', async () => {
  const teachers = newTeachersCopy(['4']);
  const board = await startBoard(teachers, anyPort);
  const projector = await openAddress(board.projector, projectorSize);
  const teacher = await openAddress(board.teacher);
  const [adas, bens] = [newStarter(['4'], false), newStarter(['4'], false)];
  const name = '<img src=x> Ada';

  const ada = startOnScreen(adas, ['start', '--join', board.join], { columns: 80, rows: 24 });
  await ada.until(/Never code[^]*A name/);
  expect(await ada.press(`${name}\r`, /On the board as[^]*Never code/)).toContain(name);
  const ben = startCli(bens, ['start', '--join', board.join, '--name', 'Ben']);
  await ben.until(/On the board as Ben.\n.*Never code/);
  write(adas, fileOf('4'), uncappedPool);
  write(bens, fileOf('4'), rightPool);
  await projector.locator('#kata-04 .green b', { hasText: '1' }).waitFor();
  const stuck = projector.getByRole('link', { name: /never runs more tasks/ });
  await stuck.waitFor();
  expect(await projector.locator('#kata-04 .step b').first().innerText()).toBe('1');
  expect(await overflowOf(projector)).toBe(0);

  await ada.press('?', /You have asked for help/);
  await teacher.locator('#help', { hasText: name }).waitFor();
  expect(await teacher.locator('#slow th').allInnerTexts()).toEqual([name]);
  expect(await projector.content()).not.toMatch(/Ada|Ben/);

  const [mistake] = await Promise.all([projector.context().waitForEvent('page'), stuck.click()]);
  await mistake.locator('#picture .timeline').waitFor();
  expect(await mistake.title()).toMatch(/never runs more tasks.*A known mistake: \w/);
  expect(await mistake.locator('#position').innerText()).toMatch(/\d/);

  board.child.kill();
  await projector.locator('#offline').waitFor();
  await ada.shows(/out of reach/);
  write(adas, fileOf('4'), rightPool);
  await ada.shows(/is green/);
  const again = await startBoard(teachers, []);
  expect([again.join, again.teacher]).toEqual([board.join, board.teacher]);
  await projector.locator('#kata-04 .green b', { hasText: '2' }).waitFor();
  await teacher.locator('#count', { hasText: '2 learners' }).waitFor();
  expect(await teacher.locator('#help').innerText()).toBe('Nobody.');
});

test('each secret opens only its own view, and a request without one gets nothing', async () => {
  const teachers = newTeachersCopy(['4']);
  const board = await startBoard(teachers, anyPort);
  const learner = `http://${board.join}`;
  const { origin, port } = new URL(learner);
  const ask = async (address: string, body?: string) => {
    const response = await fetch(address, { method: body ? 'POST' : 'GET', body });
    return [response.status, await response.text()];
  };
  const firstEvent = async (page: string) => {
    let text = '';
    for await (const bytes of (await fetch(`${page}/events`)).body ?? []) {
      if ((text += Buffer.from(bytes as Uint8Array).toString()).endsWith('\n\n')) break;
    }
    return text;
  };
  const folder = newStarter(['4'], false);
  write(folder, fileOf('4'), uncappedPool);
  await startCli(folder, ['start', '--join', board.join, '--name', 'Ada']).until(/On the board/);

  const query = /mistake\?[^\\]+/
    .exec(await firstEvent(board.projector))?.[0]
    .replace('&#38;', '&');
  expect(await ask(`${board.projector}/${query}`)).toEqual([
    200,
    expect.stringContaining('runPool'),
  ]);
  for (const address of [origin, `${origin}/events`, `${learner}x`, `${learner}/${query}`]) {
    expect(await ask(address)).toEqual([404, '']);
  }
  expect(await ask(origin, '{}')).toEqual([404, '']);
  expect(await ask(learner, '{')).toEqual([400, '']);
  expect(await ask(learner, ' '.repeat(boardLimits.reportBytes + 1))).toEqual([413, '']);
  expect(await firstEvent(board.teacher)).toContain('Ada');
  const seenByLearners = `${await firstEvent(learner)} ${(await ask(learner))[1]}`;
  expect(seenByLearners).toContain('never runs more tasks');
  for (const hidden of [
    'Ada',
    new URL(board.projector).pathname,
    new URL(board.teacher).pathname,
  ]) {
    expect(seenByLearners).not.toContain(hidden);
  }

  expect(await cli(teachers, 'board', '--host', '127.0.0.1')).toEqual({
    code: 1,
    output: expect.stringContaining(`Port ${port} is in use`),
  });
  const fresh = await startBoard(teachers, ['--new', ...anyPort]);
  expect(await ask(new URL(new URL(learner).pathname, fresh.teacher).href)).toEqual([404, '']);
});

test('a learner sends just what the screen says, and a board that hangs delays no verdict', async () => {
  const reports: unknown[] = [];
  const silent = createServer((request) => {
    void json(request).then((report) => silent.emit('report', reports.push(report)));
  });
  await once(silent.listen(0, '127.0.0.1'), 'listening');
  const folder = newStarter(['4'], false);
  write(folder, fileOf('4'), uncappedPool);
  const address = `127.0.0.1:${(silent.address() as AddressInfo).port}/secret`;

  try {
    const learner = startCli(folder, ['start', '--join', address, '--name', 'Ada']);
    await once(silent, 'report');
    write(folder, fileOf('4'), rightPool);

    // Had it waited for the board, it would first have said that the board is out of reach.
    expect(await learner.until(/is green/)).not.toContain('out of reach');
    expect(reports[0]).toEqual({
      id: expect.stringMatching(/^[\da-f-]{36}$/),
      name: 'Ada',
      kata: '04-bounded-pool',
      passed: expect.any(Number),
      total: expect.any(Number),
      failing: expect.stringMatching(/never runs more tasks at once than the limit$/),
      green: [],
      needsHelp: false,
    });
  } finally {
    silent.close().closeAllConnections();
  }
});
