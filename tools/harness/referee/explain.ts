import { stripVTControlCharacters, types } from 'node:util';
import { viewLimits } from '../limits';
import { isError, paragraphs, shorten, show } from '../text';
import type { Attempt } from './attempt';
import type { Failure, Line } from './results';

interface MatcherError extends Error {
  matcherResult: { name?: string; pass: boolean; actual?: unknown; expected?: unknown };
}

/** What learners reach for, and the oldest supported Node lacks. */
const fromNode22 = /\b(Promise\.withResolvers|Array\.fromAsync|(Object|Map)\.groupBy) is not a/;

function isMatcherError(error: unknown): error is MatcherError {
  return isError(error) && 'matcherResult' in error && Boolean(error.matcherResult);
}

/** Two short lines for an equality, which the cause refers to. Jest's own words come after it. */
function comparison({ matcherResult, message }: MatcherError, cause: string | undefined): string {
  const { name = '', pass, expected, actual } = matcherResult;
  if (!pass && ['toBe', 'toEqual', 'toStrictEqual'].includes(name)) {
    return paragraphs(`Expected: ${show(expected)}\nReceived: ${show(actual)}`, cause);
  }
  const words = stripVTControlCharacters(message).replace(/^expect\(.*\n+|(?<=\n)\n+/g, '');
  return paragraphs(cause, shorten(words, viewLimits.matcherCharacters));
}

function account(attempt: Attempt, error: unknown): Failure {
  const isPlain = !types.isProxy(error);
  if (isPlain && isError(error) && ['Fault', 'BrokenRule'].includes(error.name)) {
    return { cause: error.message, lines: (error as { lines?: Line[] }).lines ?? [] };
  }
  if (isPlain && isMatcherError(error)) {
    const lines = attempt.origin(error.matcherResult.actual);
    return { cause: comparison(error, attempt.diagnosis), lines };
  }
  const lines = attempt.origin(error);
  const lead = lines.length > 0 ? 'Your code threw' : 'The spec could not go on:';
  return { cause: `${lead} ${show(error)}`, lines };
}

/** Says why a spec failed: the facts and their likely cause, the lines, and a picture. */
export function explain(attempt: Attempt, error: unknown): Failure {
  const { fault, remark, strayRejection, evidence } = attempt;
  const { cause, lines } = account(attempt, fault ?? error);
  const stray =
    strayRejection &&
    !attempt.isStrayTheFault &&
    `A promise also rejected with nothing awaiting it: ${show(strayRejection.reason)}`;
  const text = paragraphs(remark?.cause, cause.trim(), stray);
  const [, missing] = fromNode22.exec(text) ?? [];
  if (missing) {
    const cause = `${missing} needs Node 22, and this is Node ${process.versions.node}. Write it by hand, or use a newer Node.`;
    return { cause, lines: lines.length > 0 ? lines : attempt.origin(strayRejection?.reason) };
  }
  const picture = fault?.kind === 'unusable' ? undefined : evidence?.depict();
  return { cause: text, lines: remark?.lines ?? lines, picture };
}
