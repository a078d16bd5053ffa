// Where the board is. It is kept in .katas/, so that a restarted board is where it was.
import { randomInt } from 'node:crypto';
import os from 'node:os';
import { readState, writeState } from '../../harness/state';
import { UserError } from '../../harness/user-error';
import { type View, views } from './views';

export interface Settings {
  /** The interface to listen on. */
  host: string;
  port: number;
  /** The address of a tunnel or proxy by which learners reach the board. */
  via?: string;
  secrets: Record<View, string>;
}

interface Given {
  host?: string;
  port?: string;
  via?: string;
  new?: boolean;
}

const everyInterface = '0.0.0.0';

/** It is typed from a projector, so it has no characters that look alike. */
function newSecret(length: number): string {
  const characters = 'abcdefghjkmnpqrstuvwxyz23456789';
  return Array.from({ length }, () => characters[randomInt(characters.length)]).join('');
}

export function settingsFrom(given: Given): Settings {
  const kept: Partial<Settings> = given.new ? {} : readState('board.json');
  if (given.port !== undefined && !(/^\d+$/.test(given.port) && Number(given.port) <= 65535)) {
    throw new UserError('--port takes a number up to 65535, or 0 for any free port.');
  }
  if (
    given.via !== undefined &&
    !(/^https?:\/\/[\w.:-]+\/?$/.test(given.via) && URL.canParse(given.via))
  ) {
    throw new UserError('--via takes an address with no path, as in https://board.example.org');
  }
  if (given.host === '') throw new UserError('--host takes one of this machine’s addresses.');
  const secrets = views.every((view) => kept.secrets?.[view]) ? kept.secrets : undefined;
  return {
    host: given.host ?? kept.host ?? everyInterface,
    port: Number(given.port ?? kept.port ?? 4780),
    via: given.via?.replace(/\/$/, '') ?? kept.via,
    secrets: secrets ?? {
      learner: newSecret(10),
      projector: newSecret(26),
      teacher: newSecret(26),
    },
  };
}

/** Returns whether the settings could be saved. */
export function keepSettings(settings: Settings): boolean {
  return writeState('board.json', settings);
}

function originOf(host: string, port: number): string {
  return `http://${host.includes(':') ? `[${host}]` : host}:${port}`;
}

/** Where the teacher's own browser finds the board. */
export function ownOrigin({ host, port }: Settings): string {
  return originOf(host === everyInterface ? '127.0.0.1' : host, port);
}

/** Where learners may find it, the likeliest first. There are none if it is on no network. */
export function publicOrigins(
  { host, port, via }: Settings,
  interfaces: ReturnType<typeof os.networkInterfaces> = os.networkInterfaces(),
): string[] {
  if (via) return [via];
  if (host !== everyInterface) return [originOf(host, port)];
  const isVirtual = (name: string): number =>
    Number(/docker|^br-|bridge|^v|tun|tap|^wg|tailscale/i.test(name));
  return Object.entries(interfaces)
    .sort(([a], [b]) => isVirtual(a) - isVirtual(b))
    .flatMap(([, addresses]) => addresses ?? [])
    .filter(({ family, internal }) => family === 'IPv4' && !internal)
    .map(({ address }) => originOf(address, port));
}
