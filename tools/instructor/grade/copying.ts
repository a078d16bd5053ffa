// Finds answers that match but for names, comments and layout. It changes no score.
import { tokenizer, tokTypes } from 'acorn';
import { readAnswer } from '../../harness/course/answers';
import { type KnownAnswer, mistakesOf, stylesOf } from '../../harness/course/bank';
import type { Kata } from '../../harness/course/kata';
import { answerLimits, copyingLimits } from '../../harness/limits';
import { folders } from '../../harness/project';
import type { StudentGrade } from './student';

export interface Match {
  kata: Kata;
  /** Their places in the list of answers. */
  students: number[];
  /** Where the answer that they match is published. */
  published?: string;
  /** So many handed it in that it may be the obvious answer, and nobody is noted for it. */
  isCommon: boolean;
}

/** What a formatter adds or takes away, and text, in which a renaming may change words too. */
const layout = new Set(['(', ')', '{', '}', ',', ';', '`', 'template']);
/** The tokenizer calls these names, but nobody can rename them. */
const words = new Set(['async', 'await', 'yield', 'let', 'of']);

/** The code's tokens, with every name alike. Empty if it is not code. */
function shapeOf(source: string): string[] {
  const shape: string[] = [];
  try {
    const tokens = tokenizer(source, { ecmaVersion: 'latest' });
    for (let token = tokens.getToken(); token.type !== tokTypes.eof; token = tokens.getToken()) {
      const { label } = token.type;
      const text = source.slice(token.start, token.end);
      const isAlike =
        label === 'string' || label === 'privateId' || (label === 'name' && !words.has(text));
      if (!layout.has(label)) shape.push(isAlike ? label : text);
    }
    return shape;
  } catch {
    return [];
  }
}

/** The run of tokens that starts at each place. */
function runsOf(shape: readonly string[]): string[] {
  return shape.map((_, at) => shape.slice(at, at + copyingLimits.run).join(' '));
}

/** How much of it the student wrote. Strings do not count: right predictions are all alike. */
function ownTokens(shape: readonly string[], stubRuns: ReadonlySet<string>): number {
  const own = [...shape];
  for (const [at, run] of runsOf(shape).entries()) {
    if (stubRuns.has(run)) own.fill('string', at, at + copyingLimits.run);
  }
  return own.filter((token) => token !== 'string').length;
}

/** An instructor's own kata may have no bank, and that must not cost a class its marks. */
function listed(bankOf: (kata: Kata) => KnownAnswer[], kata: Kata): KnownAnswer[] {
  try {
    return bankOf(kata);
  } catch {
    return [];
  }
}

/** Where each is published, by shape. */
function publishedAnswers(kata: Kata): Map<string, string> {
  const folder = `${folders.solutions}/${kata.id}`;
  const answers = [
    ...listed(mistakesOf, kata).map(({ name, source }) => ({
      source,
      file: `${folder}/mistakes.md, "${name}"`,
    })),
    ...listed(stylesOf, kata).map(({ name, source }) => ({
      source,
      file: `${folder}/styles/${name}`,
    })),
    // Last, so that it keeps a shape that a mistake shares with it.
    readAnswer(kata, folders.solutions),
  ];
  return new Map(answers.map(({ source = '', file }) => [shapeOf(source).join(' '), file]));
}

/** Reads each answer once, and compares no pairs: equal shapes meet in a map. */
export function findMatches(kata: Kata, sources: readonly (string | undefined)[]): Match[] {
  const groups = new Map<string, { shape: string[]; students: number[] }>();
  for (const [student, source] of sources.entries()) {
    if (source === undefined || source.length > answerLimits.characters) continue;
    const shape = shapeOf(source);
    const key = shape.join(' ');
    if (!groups.has(key)) groups.set(key, { shape, students: [] });
    groups.get(key)?.students.push(student);
  }
  const answers = publishedAnswers(kata);
  const stubRuns = new Set(runsOf(shapeOf(readAnswer(kata, folders.stubs).source ?? '')));
  return [...groups].flatMap(([key, { shape, students }]) => {
    const published = answers.get(key);
    if (!published && students.length === 1) return [];
    if (ownTokens(shape, stubRuns) < copyingLimits.ownTokens) return [];
    const isCommon = !published && students.length > copyingLimits.students;
    return { kata, students, published, isCommon };
  });
}

export function matchesAmong(students: readonly StudentGrade[]): Match[] {
  return (students.at(0)?.katas ?? []).flatMap(({ kata }, column) =>
    findMatches(
      kata,
      students.map(({ katas }) => katas[column].source),
    ),
  );
}
