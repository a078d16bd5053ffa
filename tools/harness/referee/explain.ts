import { stripVTControlCharacters } from 'node:util';
import type { Attempt } from './attempt';
import { isError, printable, shorten, show, wrap } from '../text';

interface MatcherError extends Error {
  matcherResult: { name?: string; pass: boolean; actual?: unknown; expected?: unknown };
}

function isMatcherError(error: unknown): error is MatcherError {
  return isError(error) && 'matcherResult' in error && Boolean(error.matcherResult);
}

/** Two short lines for an equality. For other matchers, Jest's words without their heading. */
function comparison({ matcherResult, message }: MatcherError): string {
  const { name = '', pass, expected, actual } = matcherResult;
  if (!pass && ['toBe', 'toEqual', 'toStrictEqual'].includes(name)) {
    return wrap(`Expected: ${show(expected)}\nReceived: ${show(actual)}`, ' '.repeat(10));
  }
  return shorten(stripVTControlCharacters(message).replace(/^expect\(.*\n+/, ''), 600);
}

function account(attempt: Attempt, error: unknown): string {
  if (isError(error) && ['Fault', 'BrokenRule'].includes(error.name)) return wrap(error.message);
  if (isMatcherError(error)) {
    const origin = attempt.origin(error.matcherResult.actual);
    return `${comparison(error)}${origin}\n\n${wrap(attempt.diagnosis ?? '')}`;
  }
  const origin = attempt.origin(error);
  const lead = origin ? 'Your code threw' : 'The spec could not go on with what your code did:';
  return wrap(`${lead} ${show(error)}`) + origin;
}

function strayNote({ strayRejection }: Attempt): string {
  if (!strayRejection) return '';
  return wrap(`A promise also rejected with nothing awaiting it: ${show(strayRejection.reason)}`);
}

/** Says why a spec failed: a picture of what happened, the facts, then the likely cause. */
export function explain(attempt: Attempt, error: unknown): string {
  const picture = attempt.fault?.kind === 'unusable' ? '' : attempt.evidence?.draw();
  const parts = [picture, account(attempt, attempt.fault ?? error), strayNote(attempt)];
  return printable(
    parts
      .map((part) => part?.trimEnd())
      .filter(Boolean)
      .join('\n\n')
      .trimEnd(),
  );
}
