import { expect, test } from '@jest/globals';
import { course } from '../../harness/course/course';
import { boardLimits } from '../../harness/limits';
import { Room } from './room';
import { publicOrigins, type Settings } from './settings';
import { partsOf } from './views';

const pool = course().require('bounded-pool');
const specs = ['step 1, a › first rule', 'step 2, b › second rule'];
const ada = {
  id: 'a',
  name: 'Ada',
  kata: pool.id,
  passed: 0,
  total: 2,
  green: [],
  needsHelp: false,
};

function newRoom() {
  const clock = { seconds: 0 };
  const room = new Room(new Map([[pool, specs]]), () => clock.seconds * 1000);
  const words = (part: string) => {
    const parts = partsOf(room, 'teacher', 'secret');
    return parts[part].replace(/(<[^>]+>|\s)+/g, ' ').trim();
  };
  return { room, clock, words };
}

test('it counts learners by step, and ranks the specs at which they are stuck', () => {
  const { room, words } = newRoom();

  room.hear({ ...ada, id: '1', failing: specs[0] });
  room.hear({ ...ada, id: '2', failing: specs[1] });
  room.hear({ ...ada, id: '3', failing: specs[1] });
  room.hear({ ...ada, id: '4', green: [pool.id] });
  room.hear({ ...ada, id: '5', failing: 'words for the projector' });

  expect(words('katas')).toMatch(
    new RegExp(`^${pool.title} 1 ${pool.steps[0]} 2 ${pool.steps[1]} .* 1 green$`),
  );
  expect(words('stuck')).toBe(`2 second rule ${pool.title} 1 first rule ${pool.title}`);
});

test('only a new best is progress, and help is given in the order of asking', () => {
  const { room, clock, words } = newRoom();
  const ben = { ...ada, id: 'b', name: 'Ben' };
  room.hear(ben);
  room.hear({ ...ada, passed: 1, needsHelp: true });

  clock.seconds = 120;
  room.hear({ ...ada, passed: 0, needsHelp: true });
  room.hear({ ...ben, passed: 1, needsHelp: true });
  clock.seconds = 300;
  room.hear({ ...ben, passed: 1, needsHelp: true });
  room.hear({ ...ada, passed: 1, needsHelp: true });

  expect(words('slow')).toMatch(/^5 min Ada .* 3 min Ben/);
  expect(words('help')).toMatch(/^5 min Ada .* 3 min Ben/);
});

test('a full board takes a newcomer only in the place of one who has left', () => {
  const { room, clock } = newRoom();
  for (let id = 0; id < boardLimits.learners; id++) room.hear({ ...ada, id: String(id) });

  expect(room.hear(ada)).toBe('too many');
  expect(room.hear({ ...ada, id: '7' })).toBe('taken');
  clock.seconds = boardLimits.silentSeconds + 1;
  expect(room.hear(ada)).toBe('taken');
  expect(room.present).toHaveLength(1);
});

test('one learner’s flood is refused, and costs the others nothing', () => {
  const { room, clock } = newRoom();

  const answers = Array.from({ length: 3000 }, () => room.hear(ada));

  expect(answers.filter((answer) => answer === 'taken')).toHaveLength(boardLimits.reportsPerSecond);
  expect(room.hear({ ...ada, id: 'b' })).toBe('taken');
  clock.seconds = 1;
  expect(room.hear(ada)).toBe('taken');
});

test.each([
  null,
  'text',
  { name: 7 },
  { name: 'a'.repeat(101) },
  { kata: '99' },
  { passed: -1 },
  { green: 1 },
])('a report with %j is malformed', (fault) => {
  const report = fault && typeof fault === 'object' ? { ...ada, ...fault } : fault;
  expect(newRoom().room.hear(report)).toBe('malformed');
});

test('the address for learners is that of a real network, or of the tunnel', () => {
  const at = (address: string, internal = false) => [
    { address, internal, family: 'IPv4' as const, netmask: '', mac: '', cidr: null },
  ];
  const interfaces = { lo: at('127.0.0.1', true), docker0: at('192.0.2.1'), en0: at('192.0.2.2') };
  const settings = { host: '0.0.0.0', port: 80 } as Settings;

  expect(publicOrigins(settings, interfaces)).toEqual([
    'http://192.0.2.2:80',
    'http://192.0.2.1:80',
  ]);
  expect(publicOrigins({ ...settings, via: 'https://a.test' }, interfaces)).toEqual([
    'https://a.test',
  ]);
});
