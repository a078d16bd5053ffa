import { buffer } from 'node:stream/consumers';
import type { Kata } from '../../../harness/course/kata';
import { decodeText, folders } from '../../../harness/project';
import { type Answer, isCopyOf } from '../../../harness/course/answers';
import { answerLimits } from '../../../harness/limits';
import type { KataFile } from './names';
import type { FileItem } from './tree';
import { byName } from './zip';

const maxCandidates = 20;

/** A file in a submission. */
export interface Found {
  path: string;
  file: FileItem;
  named: KataFile | undefined;
  /** Canvas's number for the upload that it came in, or 0. */
  upload: number;
  /** The folder it lies in, such as `solutions`, if no answer counts there. */
  setAsideIn: string | undefined;
}

type Candidate = Found & { answer: Answer; isStub?: boolean };

/** Orders the files that could be one kata's answer, likeliest first. */
function byLikelihood(kata: Kata): (a: Found & { isStub?: boolean }, b: typeof a) => number {
  const merits = ({ upload, path, isStub, named }: Found & { isStub?: boolean }): number[] => [
    upload,
    Number(`/${path}`.toLowerCase().endsWith(`/${kata.answerPath()}`)), // What `npm test` judges.
    Number(!isStub),
    -path.split('/').length,
    Number(named?.after === ''),
  ];
  const stem = ({ path }: Found): string => path.replace(/\.[a-z.]+$/i, '');
  return (a, b) => {
    const ofA = merits(a);
    const difference = merits(b)
      .map((merit, index) => merit - ofA[index])
      .find(Boolean);
    // The last by name is the highest-numbered copy.
    return difference ?? byName(stem(b), stem(a));
  };
}

/** Picks the answer among the files that are named after this kata, and notes any doubt. */
export async function chooseAnswer(
  kata: Kata,
  found: readonly Found[],
  notes: string[],
): Promise<Answer & { path?: string }> {
  const missing: Answer = { kata, file: kata.answerPath(), source: undefined };
  const files = found.filter(({ setAsideIn }) => !setAsideIn).sort(byLikelihood(kata));
  if (files.length > maxCandidates) {
    notes.push(`${kata.slug}: only ${maxCandidates} of its ${files.length} files were looked at.`);
  }

  const candidates: Candidate[] = [];
  for (const each of files.slice(0, maxCandidates)) {
    try {
      if (each.file.size > answerLimits.characters * 4) {
        throw new Error('it is far too large for an answer');
      }
      const answer = { ...missing, source: decodeText(await buffer(await each.file.open())) };
      candidates.push({
        ...each,
        answer,
        isStub: found.length > 1 && isCopyOf(answer, folders.stubs),
      });
    } catch (error) {
      notes.push(`${each.path} was not read: ${(error as Error).message}.`);
    }
  }
  const chosen = candidates.sort(byLikelihood(kata)).at(0);

  const rivals = candidates.filter(
    ({ answer, isStub }) => !isStub && answer.source !== chosen?.answer.source,
  );
  if (rivals.length > 0) {
    const others = rivals.map(({ path }) => path).join(' or ');
    notes.push(
      `${kata.slug}: more than one file could be the answer. Graded ${chosen?.path}, not ${others}.`,
    );
  }
  const aside = found.find(({ setAsideIn }) =>
    chosen ? chosen.isStub && setAsideIn === 'backups' : setAsideIn,
  );
  if (aside) {
    notes.push(`${kata.slug}: ${aside.path} does not count, since it is in ${aside.setAsideIn}/.`);
  }
  return chosen ? { ...chosen.answer, path: chosen.path } : missing;
}
