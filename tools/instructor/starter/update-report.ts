import { existsSync } from 'node:fs';
import path from 'node:path';
import { course } from '../../harness/course/course';
import type { Kata } from '../../harness/course/kata';
import { folders } from '../../harness/project';
import { paragraphs, plural, printable, wrap } from '../../harness/text';
import type { StarterRecord } from './record';
import type { Plan } from './update-plan';

/** What an update changes. Call it before the plan is carried out. */
export function reportOn(
  folder: string,
  before: StarterRecord,
  after: StarterRecord,
  plan: Plan,
): string {
  const isThere = (file: string): boolean => existsSync(path.join(folder, file));
  const isNews = (file: string): boolean => before.files[file]?.[0] !== plan.digests[file];
  const line = (label: string, ids: string[], except: string[] = []): string[] => {
    const numbers = ids.filter((id) => !except.includes(id)).map((id) => id.slice(0, 2));
    return numbers.length > 0 ? [`${label}: ${numbers.join(', ')}`] : [];
  };
  const kept = course().choose(before.katas);
  const idsWithNew = (fileOf: (kata: Kata) => string): string[] =>
    kept.filter((kata) => isNews(fileOf(kata))).map(({ id }) => id);

  const [written, removed] = [Object.keys(plan.writes), plan.removals.filter(isThere)];
  const replaced = written.filter(isThere).length;
  const needsInstall = isNews('package-lock.json');
  if (written.length + removed.length === 0 && !needsInstall) {
    return `That starter is already up to date, at version ${after.version}.`;
  }
  const versions =
    before.version === after.version ? '' : ` from version ${before.version} to ${after.version}`;
  const changes = [
    `${plural(written.length - replaced, 'file')} added, ${replaced} replaced, ${removed.length} removed. No answer was changed.`,
    ...line('Katas added', after.katas, before.katas),
    ...line(
      'Specs changed',
      idsWithNew(({ specPath }) => specPath),
    ),
    ...line(
      'Lessons changed',
      idsWithNew(({ lessonPath }) => lessonPath),
    ),
    ...line(
      'Stubs changed, which "npm run reset" brings in',
      idsWithNew((kata) => kata.answerPath(folders.stubs)),
    ),
    ...line('Solutions added', after.solutions, before.solutions),
    ...line('Solutions removed', before.solutions, after.solutions),
    ...(after.solutions.length > 0
      ? line('Without solutions', after.katas, after.solutions)
      : ['It holds no solutions.']),
  ];
  return printable(
    paragraphs(
      `Updated the starter${versions}, in\n${folder}`,
      wrap(changes.join('\n'), '  '),
      wrap(plan.notes.join('\n'), '  '),
      needsInstall
        ? 'Its packages have changed. In that folder, run: npm install'
        : 'Its packages are the same, so there is no need for npm install.',
    ),
  );
}
