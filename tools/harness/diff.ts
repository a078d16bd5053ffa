import { UserError } from './user-error';

interface MarkedLine {
  text: string;
  isFaulty: boolean;
}

export function linesOf(code: string, reference: string): MarkedLine[] {
  return code.split('\n').map((text) => ({ text, isFaulty: !reference.includes(text.trim()) }));
}

/** Applies one hunk. Indentation is ignored, and its old lines must stand in exactly one place. */
export function applyDiff(lines: MarkedLine[], diff: string, where: string): MarkedLine[] {
  const hunk = diff.trimEnd().split('\n');
  const before = hunk.filter((line) => line[0] !== '+').map((line) => line.slice(1));
  const places = [...lines.keys()].filter((at) =>
    before.every((line, offset) => lines[at + offset]?.text.trim() === line.trim()),
  );
  if (places.length !== 1) {
    throw new UserError(
      `${where}: the diff fits ${places.length} places in the reference, not one.`,
    );
  }
  const after = hunk
    .filter((line) => line[0] !== '-')
    .map((line) => ({ text: line.slice(1), isFaulty: line[0] === '+' }));
  const result = lines.toSpliced(places[0], before.length, ...after);
  if (after.some(({ isFaulty }) => isFaulty)) return result;
  const gap = places[0] + hunk.findIndex((line) => line[0] === '-');
  return result.map((line, at) =>
    at === gap - 1 || at === gap ? { ...line, isFaulty: true } : line,
  );
}
