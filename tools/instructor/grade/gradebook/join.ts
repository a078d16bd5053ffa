// Finds each submission's row in the gradebook. Where there is any doubt, it finds none.
import { UserError } from '../../../harness/user-error';
import type { Override } from '../overrides';
import type { ReviewItem } from '../review';
import { moodleFeedbackPath, type Person, type Platform } from '../submissions/layouts';
import type { Roster, Submission } from '../submissions/roster';
import type { Gradebook } from './gradebook';
import type { Row } from './platforms';

interface Joined {
  /** Whose mark each row takes. */
  owners: Map<Row, Submission>;
  review: ReviewItem[];
}

/** The same for `Okafor, Adá` and `ada_okafor`. */
function wordsOf(name: string): string[] {
  const plain = name.normalize('NFKD').replace(/(?<=\p{Script=Latin})\p{M}+|['’]/gu, '');
  return (
    plain
      .toLowerCase()
      .match(/[\p{L}\p{M}\p{N}]+/gu)
      ?.sort() ?? []
  );
}

/** Brightspace's download has ids too, but not those of its gradebook. */
function sharesIds(platform: Platform | undefined, gradebook: Gradebook): boolean {
  return platform === gradebook.platform && platform !== 'Brightspace';
}

/** Gives back the names that Moodle's zip garbled. Their ids are whole. */
export function mendNames({ platform, submissions }: Roster, gradebook: Gradebook): void {
  if (platform !== 'Moodle' || !sharesIds(platform, gradebook)) return;
  for (const submission of submissions.filter(({ mayBeGarbled }) => mayBeGarbled)) {
    const row = gradebook.rows.find(({ id }) => id === submission.id);
    // A name of ASCII alone is never garbled, so that row is someone else's.
    if (!row || !/\P{ASCII}/u.test(row.name)) continue;
    const feedbackPath = moodleFeedbackPath(row.name, row.id);
    Object.assign(submission, { name: row.name, mayBeGarbled: false, feedbackPath });
  }
}

/** Moodle numbers groups and students apart, so the name must bear the number out. */
function moodleRows({ name, id }: Submission, rows: readonly Row[]): Row[] {
  const words = wordsOf(name);
  const members = rows.filter(({ keys }) => keys.includes(name));
  const own = rows.filter(
    (row) =>
      row.id === id && wordsOf(`${row.name} ${row.alias}`).some((word) => words.includes(word)),
  );
  return members.length > 0 ? members : own;
}

export function join(
  { platform, submissions }: Roster,
  gradebook: Gradebook,
  overrides: ReadonlyMap<Submission, Override[]>,
): Joined {
  const { rows, column } = gradebook;
  const known = rows.map((row) => ({
    row,
    keys: row.keys.map((key) => key.toLowerCase()),
    name: wordsOf(row.name).join(' '),
  }));
  const withKey = (key: string): Row[] =>
    known.filter(({ keys }) => keys.includes(key.toLowerCase())).map(({ row }) => row);
  const rowsOf = ({ name, keys }: Person): Row[] => {
    const sought = wordsOf(name).join(' ');
    const byKey = keys.map(withKey).find(({ length }) => length > 0);
    return byKey ?? known.filter((each) => sought && each.name === sought).map(({ row }) => row);
  };

  /** For each person in the submission, the rows that could be theirs. */
  function candidatesOf(submission: Submission): Row[][] {
    const { name, id, people = [{ name, keys: [] }] } = submission;
    const override = overrides.get(submission)?.find((each) => each.rows);
    if (override?.rows) {
      return override.rows.map((key) => {
        const named = withKey(key.replace(/^#/, ''));
        if (named.length === 1) return named;
        throw new UserError(
          `${override.where}: ${named.length} rows of the gradebook have the id "${key}".`,
        );
      });
    }
    if (!id || !sharesIds(platform, gradebook)) return people.map(rowsOf);
    if (platform !== 'Moodle') {
      return [rows.filter((row) => row.id.toLowerCase() === id.toLowerCase())];
    }
    const found = moodleRows(submission, rows);
    return found.length > 0 ? found.map((row) => [row]) : [[]];
  }

  const claims = submissions.flatMap((submission) =>
    candidatesOf(submission).map((candidates) => ({ submission, candidates })),
  );
  const byId = platform === 'Moodle' ? 'both this id and this name' : 'this id';
  const sought = sharesIds(platform, gradebook) ? byId : 'this name';
  const joined: Joined = { owners: new Map(), review: [] };
  for (const { submission, candidates } of claims) {
    const [row] = candidates;
    const rival = claims.find(
      (other) =>
        other.submission !== submission &&
        other.candidates.length === 1 &&
        other.candidates[0] === row,
    );
    const problem =
      (!row && `No row of the gradebook has ${sought}`) ||
      (candidates.length > 1 &&
        `${candidates.length} rows fit: ${candidates.map(({ id }) => id).join(', ')}`) ||
      (rival && `Row ${row.id} also fits ${rival.submission.name} ${rival.submission.id}`.trim()) ||
      (row.cells[column.index]?.trim().toUpperCase() === 'EX' &&
        'The gradebook has them as excused');
    const { name, id } = submission;
    if (problem) {
      joined.review.push({
        kind: 'gradebook',
        name,
        id,
        reason: `${problem}. The mark was not filled in.`,
      });
    } else joined.owners.set(row, submission);
  }

  const claimed = new Set(claims.flatMap(({ candidates }) => candidates));
  for (const { name, id } of rows.filter((row) => !claimed.has(row))) {
    joined.review.push({
      kind: 'absent',
      name,
      id,
      reason: 'No work of theirs was found. Their cell is as it was.',
    });
  }
  return joined;
}
