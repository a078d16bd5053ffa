import { expect } from '@jest/globals';
import { browserTest, openPage } from '../../dev/testing/browser';
import { course } from '../../harness/course/course';
import { Room } from './room';
import { boardPage, partsOf, type View } from './views';

/** The page as it is drawn with twelve learners at each of the last `count` katas. */
function pageOf(view: View, count: number) {
  const room = new Room(new Map());
  for (const { id: kata } of course().katas.slice(-count)) {
    for (let id = 0; id < 12; id++) {
      const report = { kata, name: 'Ada', passed: 0, total: 1, green: [], needsHelp: false };
      room.hear({ ...report, id: `${kata} ${id}` });
    }
  }
  return boardPage(view, 'secret', 'join')
    .replace(/<script[^]*<\/script>/, '')
    .replace('<div id="katas">', `$&${partsOf(room, view, 'secret').katas}`);
}

browserTest.each([
  ['teacher', 21],
  ['projector', 6],
  ['projector', 12],
  ['projector', 21],
] as [View, number][])(
  'at 1280 by 720, the %s sees %i katas with whole titles',
  async (view, count) => {
    const page = await openPage(pageOf(view, count), { viewport: { width: 1280, height: 720 } });
    const cut = `[...document.querySelectorAll('.cell span')]
    .filter((title) => title.scrollWidth > title.clientWidth).map((title) => title.innerText)`;

    expect(await page.locator('#katas li').count()).toBe(count);
    expect(await page.evaluate(cut)).toEqual([]);
    if (view === 'projector') expect(await page.evaluate('document.body.scrollHeight')).toBe(720);
  },
);
