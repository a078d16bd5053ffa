import { once } from 'node:events';
import type { AddressInfo } from 'node:net';
import { readArguments } from '../../harness/arguments';
import { course } from '../../harness/course/course';
import type { Kata } from '../../harness/course/kata';
import { Engine } from '../../harness/engine/engine';
import { paragraphs } from '../../harness/text';
import { UserError } from '../../harness/user-error';
import { mistakePage } from './mistake-page';
import { Room } from './room';
import { boardServer } from './server';
import { keepSettings, ownOrigin, publicOrigins, type Settings, settingsFrom } from './settings';

const options = {
  host: { type: 'string' },
  port: { type: 'string' },
  via: { type: 'string' },
  new: { type: 'boolean' },
} as const;

function joinCommand(settings: Settings, origin?: string): string {
  const base = origin ?? publicOrigins(settings).at(0) ?? ownOrigin(settings);
  return `npm start -- --join ${base.replace('http://', '')}/${settings.secrets.learner}`;
}

function directions(settings: Settings, isKept: boolean): string {
  const [first, ...others] = publicOrigins(settings);
  return paragraphs(
    `Learners join with:\n  ${joinCommand(settings)}`,
    !first && 'This machine is on no network, so nobody else can reach it yet.',
    others.length > 0 &&
      `Or, from this machine's other networks:\n${others.map((origin) => `  ${joinCommand(settings, origin)}`).join('\n')}`,
    `For the projector:\n  ${ownOrigin(settings)}/${settings.secrets.projector}`,
    `For you alone, with names:\n  ${ownOrigin(settings)}/${settings.secrets.teacher}`,
    isKept
      ? 'Ctrl+C stops the board. It has the same addresses when you start it again.'
      : 'Ctrl+C stops the board. .katas/ cannot be written, so its addresses will change.',
  );
}

/** `npm run board`. It runs until the teacher stops it. */
export async function run(args: string[]): Promise<void> {
  const { values, positionals } = readArguments(args, options);
  if (positionals.length > 0) {
    throw new UserError('board takes only options: [--port n] [--host ip] [--via address] [--new]');
  }
  const settings = settingsFrom(values);
  const engine = await Engine.forLearner();
  const specNames = new Map<Kata, string[]>();
  try {
    for (const kata of course().katas) specNames.set(kata, await engine.specNames(kata));
    const server = boardServer({
      room: new Room(specNames),
      secrets: settings.secrets,
      joinCommand: () => joinCommand(settings),
      mistakePage: (kata, spec) => mistakePage(engine, kata, spec),
    });
    await once(server.listen(settings.port, settings.host), 'listening').catch(
      ({ code }: NodeJS.ErrnoException) => {
        throw new UserError(
          code === 'EADDRINUSE'
            ? `Port ${settings.port} is in use. Is the board already running? If not, choose another with --port.`
            : `The board cannot listen on ${settings.host}, port ${settings.port} (${code}). Choose another --host or --port, or start afresh with --new.`,
        );
      },
    );
    settings.port = (server.address() as AddressInfo).port;
  } catch (error) {
    engine.close();
    throw error;
  }
  console.log(directions(settings, keepSettings(settings)));
}
