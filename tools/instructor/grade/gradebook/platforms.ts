// How each platform lays out the gradebook that it exports.
import type { Platform } from '../submissions/layouts';

/** A column that can take the marks. */
export interface Column {
  index: number;
  title: string;
  /** As it is written in the file. */
  maximum: string;
}

/** A student's row. */
export interface Row {
  cells: string[];
  name: string;
  /** On Canvas, Moodle and Blackboard, the same as in the download. */
  id: string;
  /** The id, and others such as a user name or an address. */
  keys: string[];
  /** Moodle's word before the id. Under blind marking it is everyone's name. */
  alias?: string;
}

export interface Sheet {
  platform: Platform;
  columns: Column[];
  rows: Row[];
}

type Reader = (header: string[], body: string[][]) => Sheet | undefined;

/** The cell without the spaces round it. */
const at = (cells: string[], index: number): string => cells[index]?.trim() ?? '';

function indexesOf(header: string[], pattern: RegExp): number[] {
  return [...header.keys()].filter((index) => pattern.test(header[index]));
}

/** The columns whose header fits, with its first group as the title and its second as the maximum. */
function columnsOf(header: string[], pattern: RegExp): Column[] {
  return indexesOf(header, pattern).map((index) => {
    const [, title, maximum = ''] = pattern.exec(header[index]) ?? [];
    return { index, title, maximum };
  });
}

function rowOf(cells: string[], names: number[], keyColumns: number[]): Row {
  const keys = keyColumns.map((index) => at(cells, index).replace(/^#/, '')).filter(Boolean);
  return {
    cells,
    name: names
      .map((index) => at(cells, index))
      .join(' ')
      .trim(),
    id: keys[0] ?? '',
    keys,
  };
}

const canvas: Reader = (header, body) => {
  const [id] = indexesOf(header, /^ID$/i);
  const columns = columnsOf(header, /^(.+) \(\d+\)$/s);
  if (!id || columns.length === 0) return undefined;
  // "Points Possible" is the one row without an id that has numbers.
  const maximumOf = (index: number): string =>
    at(body.find((cells) => !at(cells, id) && /\d/.test(at(cells, index))) ?? [], index);
  const names = indexesOf(header, /^(Student|(Last|First) ?Name)$/i);
  const keys = [id, ...indexesOf(header, /^SIS /i)];
  return {
    platform: 'Canvas',
    columns: columns.map((column) => ({ ...column, maximum: maximumOf(column.index) })),
    rows: body
      .filter((cells) => at(cells, id))
      .map((cells) => rowOf(cells, names.length > 0 ? names : [0], keys)),
  };
};

const brightspace: Reader = (header, body) => {
  const columns = columnsOf(header, /^(.+) Points Grade(?: <.*MaxPoints:([\d.,]+).*>)?$/is);
  const keys = indexesOf(header, /^(OrgDefinedId|Username)$/i);
  if (columns.length === 0 || keys.length === 0) return undefined;
  keys.push(...indexesOf(header, /^Email$/i));
  const names = [/^First Name$/i, /^Last Name$/i].flatMap((name) => indexesOf(header, name));
  return { platform: 'Brightspace', columns, rows: body.map((cells) => rowOf(cells, names, keys)) };
};

const blackboard: Reader = (header, body) => {
  // A total that is worked out says "up to 100", and so does not fit.
  const columns = columnsOf(header, /^(.+) \[[^:]+: *([\d.,]+)\b.*\] *\|\d+$/s);
  if (columns.length === 0) return undefined;
  // Where the headers are translated, the names come first, and then the user name.
  const [userName = 2] = indexesOf(header, /^Username$/i);
  const named = [/^First Name$/i, /^Last Name$/i].flatMap((name) => indexesOf(header, name));
  const names = named.length > 0 || userName !== 2 ? named : [1, 0];
  const keys = [userName, ...indexesOf(header, /^Student ID$/i)];
  return { platform: 'Blackboard', columns, rows: body.map((cells) => rowOf(cells, names, keys)) };
};

/** Its headers are translated, so the columns are known by what they hold. */
const moodle: Reader = (header, body) => {
  const [first = 0] = indexesOf(header, /^Identifier$/i);
  const identifier = (cells: string[]): string[] => /^(\D+?)\s*(\d+)$/.exec(at(cells, first)) ?? [];
  const students = body.filter((cells) => identifier(cells).length > 0);
  if (students.length === 0 || students[0] !== body[0] || identifier(header).length > 0) {
    return undefined;
  }
  // The maximum is the last column with one number in every row. The grade stands before it.
  const last = header.findLastIndex((_, index) =>
    students.every(
      (cells) => /^[\d.,]+$/.test(at(cells, index)) && at(cells, index) === at(students[0], index),
    ),
  );
  const [gradeColumn = last - 1] = indexesOf(header, /^Grade$/i);
  const [maximumColumn = last] = indexesOf(header, /^Maximum Grade$/i);
  if (gradeColumn < 1 || maximumColumn < 1) return undefined;
  const [name = 1] = indexesOf(header, /^Full name$/i);
  return {
    platform: 'Moodle',
    columns: [
      { index: gradeColumn, title: header[gradeColumn], maximum: at(students[0], maximumColumn) },
    ],
    rows: students.map((cells) => {
      const [, alias, id] = identifier(cells);
      // Before the grade stand the address, the school's id and the group, where the site shows them.
      const others = cells.slice(name + 1, gradeColumn).map((cell) => cell.trim());
      return { cells, name: at(cells, name), id, alias, keys: [id, ...others.filter(Boolean)] };
    }),
  };
};

export const readers: Reader[] = [canvas, brightspace, blackboard, moodle];
