import { causeOf, type KataGrade, type StudentGrade, wasAttempted } from './student';

/** Most urgent first. */
const kinds = ['no mark', 'gradebook', 'who', 'zero', 'timeout', 'note', 'absent'] as const;

/** Something that a person should look at before the marks go out. */
export interface ReviewItem {
  /**
   * `gradebook`: the mark is not in it. `who`: the row may not be one student. `absent`: a student
   * of the gradebook with no work in the download.
   */
  kind: (typeof kinds)[number];
  name: string;
  id: string;
  /** A slug, if it concerns one kata. */
  kata?: string;
  reason: string;
}

export function byUrgency(a: ReviewItem, b: ReviewItem): number {
  return kinds.indexOf(a.kind) - kinds.indexOf(b.kind);
}

function doubtAbout(grade: KataGrade, hasNotes: boolean): string | false {
  const { status } = grade.verdict;
  if (status === 'missing') return 'No file was found.';
  if (status === 'not-started') return hasNotes && 'The file is the untouched stub.';
  if (status === 'timeout') return 'The code had to be stopped.';
  return (status === 'error' || grade.score === 0) && causeOf(grade);
}

/** Every zero and timeout that a person might overturn and has not yet marked, then the notes. */
export function reviewOf(student: StudentGrade): ReviewItem[] {
  const { name, id, katas, adjustments, notes: onFiles } = student;
  const isMarked = (slug?: string): boolean =>
    adjustments.some(({ kind, kata }) => kind === 'mark' && (!kata || kata === slug));
  const notes = new Set(onFiles);
  const items: ReviewItem[] = [];

  if (!katas.some(wasAttempted) && !adjustments.some(({ kind }) => kind === 'mark')) {
    const stubs = katas.some(({ path }) => path) ? ['Only untouched stubs were found.'] : [];
    return [{ kind: 'zero', name, id, reason: [...stubs, ...notes].join(' ') }];
  }
  for (const grade of katas) {
    const kata = grade.kata.slug;
    const own = onFiles.filter((note) => note.startsWith(`${kata}: `));
    // A note on no kata may be about a file or a branch that holds this one's work.
    const hasNotes = own.length > 0 || onFiles.some((note) => !/^[a-z\d-]+: /.test(note));
    const late = adjustments.find((each) => each.kind === 'late' && each.kata === kata);
    const doubt =
      !isMarked(kata) && (late?.to === 0 ? `It was ${late.reason}.` : doubtAbout(grade, hasNotes));
    if (!doubt) continue;
    for (const note of own) notes.delete(note);
    const reason = [doubt, ...own.map((note) => `Note: ${note.slice(kata.length + 2)}`)].join(' ');
    const kind =
      grade.score === 0 ? 'zero' : grade.verdict.status === 'timeout' ? 'timeout' : 'note';
    items.push({ kind, name, id, kata, reason });
  }
  return [...items, ...[...notes].map((reason) => ({ kind: 'note' as const, name, id, reason }))];
}
