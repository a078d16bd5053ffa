import { existsSync, readFileSync, statSync } from 'node:fs';
import path from 'node:path';
import { parse } from 'csv-parse/sync';
import { stringify } from 'csv-stringify/sync';
import { gradingLimits } from '../../../harness/limits';
import { plural } from '../../../harness/text';
import { UserError } from '../../../harness/user-error';
import type { StudentGrade } from '../student';
import type { Platform } from '../submissions/layouts';
import type { Submission } from '../submissions/roster';
import { decodeSaved } from '../submissions/tree';
import { type Column, readers, type Row, type Sheet } from './platforms';

export interface Gradebook extends Sheet {
  /** The header and all below it. The rows' cells are among these. */
  table: string[][];
  delimiter: string;
  hasByteOrderMark: boolean;
  /** The assignment's. */
  column: Column;
  maximum: number;
}

/** `wanted` is the title of the assignment's column, or a part of it. */
export function readGradebook(file: string, wanted?: string): Gradebook {
  if (!existsSync(file) || !statSync(file).isFile()) {
    throw new UserError(`There is no file ${file}.`);
  }
  const name = path.basename(file);
  const bytes = readFileSync(file);
  const text = decodeSaved(bytes);
  if (/[\0\uFFFD]/.test(text)) {
    throw new UserError(
      `${name} is not UTF-8 text, so names would be garbled. Use the file as it was exported, or save it as "CSV UTF-8".`,
    );
  }
  const sheet = sheetIn(text, name);
  const column = chooseColumn(sheet, name, wanted);
  // "1,000" and "1.000" could each be one or a thousand, and so are refused.
  const digits = column.maximum.replace(/,(?=\d{3}\.)|\.(?=\d{3},)/, '').replace(',', '.');
  const maximum = Number(digits);
  if (!(maximum > 0) || /^\d{1,3}\.\d{3}$/.test(digits)) {
    throw new UserError(
      `The maximum of "${column.title}" in ${name} is "${column.maximum}". To scale the marks, it must be a plain number above 0, such as 100 or 12.5.`,
    );
  }
  return { ...sheet, column, maximum, hasByteOrderMark: bytes[0] >= 0xef };
}

type Reading = Sheet & Pick<Gradebook, 'table' | 'delimiter'>;

/** The table from the first line that is some platform's header. */
function readingOf(text: string, delimiter: string): Reading | undefined {
  const lines = parse(text, {
    delimiter,
    record_delimiter: ['\r\n', '\n', '\r'],
    relax_column_count: true,
    relax_quotes: true,
    skip_records_with_empty_values: true,
  });
  for (const [top, cells] of lines.slice(0, gradingLimits.linesAboveHeader).entries()) {
    const [header, body] = [cells.map((cell) => cell.trim()), lines.slice(top + 1)];
    const sheet = readers.map((read) => read(header, body)).find(Boolean);
    if (sheet) return { ...sheet, table: lines.slice(top), delimiter };
  }
  return undefined;
}

/** The delimiter is the one that gives the widest header. */
function sheetIn(text: string, name: string): Reading {
  let problem = `is not a gradebook of Canvas, Brightspace or Blackboard with its ids and a column for points, nor Moodle's grading worksheet. Export it again, and keep its headers.`;
  const readings = [',', ';', '\t'].flatMap((delimiter) => {
    try {
      const reading = readingOf(text, delimiter);
      return reading && reading.table[0].length > 1 ? reading : [];
    } catch (error) {
      problem = `could not be read. ${(error as Error).message}`;
      return [];
    }
  });
  const sheet = readings.sort((a, b) => b.table[0].length - a.table[0].length).at(0);
  if (!sheet) throw new UserError(`${name} ${problem}`);
  const shifted = sheet.rows.find(({ cells }) =>
    cells.slice(sheet.table[0].length).join('').trim(),
  );
  if (shifted) {
    throw new UserError(
      `In ${name}, the row that starts with "${shifted.cells[0]}" has more cells than the header.`,
    );
  }
  return sheet;
}

function chooseColumn({ columns, table }: Reading, name: string, wanted: string = ''): Column {
  const headerOf = ({ index }: Column): string => table[0][index].trim();
  const sought = wanted.trim().toLowerCase();
  const exact = columns.filter(({ title }) => title.toLowerCase() === sought);
  const fitting =
    exact.length > 0
      ? exact
      : columns.filter((each) => headerOf(each).toLowerCase().includes(sought));
  if (fitting.length === 1) return fitting[0];
  const list = (fitting.length > 0 ? fitting : columns).map((each) => `  ${headerOf(each)}`);
  throw new UserError(
    `Which column of ${name} takes the marks? Name one of these with --column "<title>":\n${list.join('\n')}`,
  );
}

/** Only these take semicolons and decimal commas. */
const takeLocalForms: Platform[] = ['Canvas', 'Moodle'];

/** As the file's other numbers have it. If none shows, semicolons go with decimal commas. */
function decimalMarkOf({ platform, column, rows, delimiter }: Gradebook): string {
  if (!takeLocalForms.includes(platform)) return '.';
  const marks = [column.maximum, ...rows.flatMap(({ cells }) => cells)].flatMap(
    (cell) => /^[\d,]*\d([.,])\d\d?$/.exec(cell)?.[1] ?? [],
  );
  return marks[0] ?? (delimiter === ';' ? ',' : '.');
}

/** The gradebook with the marks scaled and filled in, and every other cell as it was. */
export function fillIn(
  gradebook: Gradebook,
  owners: ReadonlyMap<Row, Submission>,
  grades: ReadonlyMap<Submission, Pick<StudentGrade, 'score' | 'maxScore'>>,
): { csv: string; note: string } {
  const { platform, table, delimiter, column, maximum, rows } = gradebook;
  const decimalMark = decimalMarkOf(gradebook);
  const filled = new Map<string[], string[]>();
  let replaced = 0;
  for (const [{ cells }, submission] of owners) {
    const grade = grades.get(submission);
    if (!grade) continue;
    const scaled = Math.round((grade.score / grade.maxScore) * maximum * 100) / 100;
    const mark = Math.min(maximum, scaled);
    const before = cells[column.index] ?? '';
    if (/\d/.test(before) && Number(before.replace(',', '.')) !== mark) replaced++;
    const text = String(mark).replace('.', decimalMark);
    filled.set(cells, Object.assign([...cells], { [column.index]: text }));
  }
  const csv = stringify(
    table.map((cells) => filled.get(cells) ?? cells),
    {
      bom: gradebook.hasByteOrderMark,
      delimiter: delimiter === ';' && takeLocalForms.includes(platform) ? ';' : ',',
      record_delimiter: 'windows',
      quoted_match: /[\r\n]/,
    },
  );
  const note =
    `In gradebook.csv, for ${platform}, ${filled.size} of ${plural(rows.length, 'row')} got a mark in "${column.title}", out of ${maximum}.` +
    (replaced > 0 ? ` In ${replaced} of them it replaces a different one.` : '');
  return { csv, note };
}
