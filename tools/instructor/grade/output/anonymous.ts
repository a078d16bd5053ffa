// Takes a student's name out of work that the whole class will see.
import { tokenizer, tokTypes } from 'acorn';
import { readAnswer } from '../../../harness/course/answers';
import type { Kata } from '../../../harness/course/kata';
import { folders } from '../../../harness/project';
import type { Failure } from '../../../harness/referee/results';

export interface Work {
  kata: Kata;
  source: string;
  failure: Failure;
}

/** Words, also within `camelCase` and `snake_case`, and numbers long enough to be an id. */
const words = /\p{Lu}?\p{Ll}{2,}|\p{Lu}{2,}(?!\p{Ll})|\p{Lo}+|\d{4,}/gu;

/** Every line keeps its number. Empty if the comments cannot be told from the code. */
function withoutComments(source: string): string {
  let [kept, from] = ['', 0];
  const onComment = (_isBlock: boolean, text: string, start: number, end: number): void => {
    kept += source.slice(from, start) + text.replace(/[^\n]/g, '');
    from = end;
  };
  try {
    const tokens = tokenizer(source, { ecmaVersion: 'latest', onComment });
    while (tokens.getToken().type !== tokTypes.eof);
    return kept + source.slice(from);
  } catch {
    return '';
  }
}

const wordsIn = (text: string): string[] =>
  (text.match(words) ?? []).map((word) => word.toLowerCase());

/** The work without comments, or any word of `identity`. */
export function anonymous({ kata, source, failure }: Work, identity: string): Work {
  // A student called Max does not own `Math.max`.
  const common = wordsIn(withoutComments(readAnswer(kata, folders.solutions).source ?? ''));
  const hidden = new Set(wordsIn(identity).filter((word) => !common.includes(word)));
  const mask = (text: string): string =>
    text.replace(words, (word) => (hidden.has(word.toLowerCase()) ? '…' : word));
  // A quoted line may hold a comment.
  const lines = failure.lines.map(({ number }) => ({ number, file: '', text: '' }));
  const masked = JSON.parse(JSON.stringify({ ...failure, lines }), (_, value: unknown) =>
    typeof value === 'string' ? mask(value) : value,
  ) as Failure;
  return { kata, source: mask(withoutComments(source)), failure: masked };
}
