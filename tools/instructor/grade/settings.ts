// Reads the YAML files that an instructor writes. Every error says where the problem is.
import { existsSync, readFileSync } from 'node:fs';
import { parse } from 'yaml';
import { UserError } from '../../harness/user-error';
import { decodeSaved } from './submissions/tree';

/** Every value comes as text, so that an id such as 007 or a name such as No stays as typed. */
export function readYaml(file: string): unknown {
  if (!existsSync(file)) throw new UserError(`${file} does not exist.`);
  try {
    return parse(decodeSaved(readFileSync(file)), { schema: 'failsafe' });
  } catch (error) {
    throw new UserError(`${file} could not be read. ${(error as Error).message}`);
  }
}

export function isMap(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** A misspelt setting is refused, since to pass over it would change marks in silence. */
export function fieldsOf<Key extends string>(
  value: unknown,
  keys: readonly Key[],
  where: string,
): Partial<Record<Key, unknown>> {
  const unknown = Object.keys(value ?? {}).find((key) => !keys.includes(key as Key));
  if (isMap(value) && unknown === undefined) return value as Partial<Record<Key, unknown>>;
  const problem = isMap(value) ? `has no setting "${unknown}"` : 'needs lines of "setting: value"';
  throw new UserError(`${where} ${problem}. The settings are ${keys.join(', ')}.`);
}

export function textIn(value: unknown, where: string): string {
  if (typeof value === 'string' && value.trim()) return value.trim();
  throw new UserError(`${where} needs one value.`);
}

export function numberIn(value: unknown, min: number, max: number, where: string): number {
  const number = typeof value === 'string' && value.trim() ? Number(value) : NaN;
  if (number >= min && number <= max) return number;
  throw new UserError(`${where} must be a number from ${min} to ${max}.`);
}

/** The last moment of the day or minute that is named, in this computer's zone unless it has one. */
export function deadlineIn(value: unknown, where: string): number {
  const form = /^(\d{4}-\d\d-(\d\d))(?:[ T](\d\d:\d\d)(:\d\d)?)? ?(Z|[+-]\d\d:\d\d)?$/;
  const [, date, day, clock = '23:59', seconds = ':59', zone = ''] =
    form.exec(textIn(value, where)) ?? [];
  const time = Date.parse(`${date}T${clock}${seconds}.999${zone}`);
  if (time && new Date(date).getUTCDate() === Number(day)) return time;
  throw new UserError(`${where} must be a date and time such as 2026-03-03 23:59.`);
}
