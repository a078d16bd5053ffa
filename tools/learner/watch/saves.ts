import { statSync, watch } from 'node:fs';
import { findAnswerFile } from '../../harness/course/answers';
import { course } from '../../harness/course/course';
import type { Kata } from '../../harness/course/kata';
import { judgingFiles } from '../../harness/course/progress';
import { folders, inProject } from '../../harness/project';

const pollMs = 200;
const specPollMs = 1000;
/** An editor may empty or remove the file for a moment while it saves. */
const midSaveMs = 100;

/** Changes with every save. Empty for a file that is missing or blank. */
function stampOf(kata: Kata): string {
  const file = findAnswerFile(kata, folders.learner);
  const stats = file ? statSync(file, { throwIfNoEntry: false }) : undefined;
  return stats?.size ? `${stats.ino} ${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}` : '';
}

/**
 * Reports which katas' files were saved. File events only make it look sooner: it also looks on a
 * timer, since on WSL and Docker mounts they never arrive.
 */
export function watchSaves(onSave: (saved: Kata[]) => void): void {
  const stamps = new Map(course().katas.map((kata) => [kata, stampOf(kata)]));
  let nextLook: NodeJS.Timeout;

  function lookIn(ms: number, acceptsBlank: boolean = false): void {
    clearTimeout(nextLook);
    nextLook = setTimeout(() => look(acceptsBlank), ms);
  }

  function look(acceptsBlank: boolean): void {
    const changes = course()
      .katas.map((kata) => ({ kata, stamp: stampOf(kata) }))
      .filter(({ kata, stamp }) => stamp !== stamps.get(kata));
    if (!acceptsBlank && changes.some(({ stamp }) => stamp === '')) return lookIn(midSaveMs, true);
    lookIn(pollMs);
    for (const { kata, stamp } of changes) stamps.set(kata, stamp);
    if (changes.length > 0) onSave(changes.map(({ kata }) => kata));
  }

  // The folder, not the file: a watch on a file ends when an editor saves by renaming.
  for (const { id } of course().katas) {
    try {
      watch(inProject(folders.learner, id), () => lookIn(3)).on('error', () => {});
    } catch {
      // The folder is gone, or the system is out of watchers. The timer still sees every save.
    }
  }
  lookIn(pollMs);
}

/** Reports a change to the specs or the harness, as when an instructor's fix is pulled. */
export function watchSpecs(onChange: () => void): void {
  const stampAll = (): string | undefined => {
    try {
      return judgingFiles()
        .map((file) => file + statSync(inProject(file)).mtimeMs)
        .join();
    } catch {
      // A file is gone in the middle of a change, which is reported once it is over.
      return undefined;
    }
  };
  let stamps = stampAll();
  setInterval(() => {
    const before = stamps;
    stamps = stampAll() ?? before;
    if (stamps !== before) onChange();
  }, specPollMs);
}
