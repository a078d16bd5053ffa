import { sectionsOf } from '../markdown';
import { readText } from '../project';
import type { Kata } from './kata';

/** The hints for one step, or for one part within it, each giving away more. */
export interface HintGroup {
  step: number;
  part: string | undefined;
  hints: string[];
}

/** Reads `## Step 1, hint 1` and `## Step 1, loadAll, hint 1`. Any other heading is for step 1. */
export function hintGroupsOf(kata: Kata): HintGroup[] {
  const groups = new Map<string, HintGroup>();
  for (const { heading, body } of sectionsOf(readText(kata.hintsPath))) {
    const [, step = '1', part] = /^Step (\d+), (?:(.+), )?hint \d+$/.exec(heading) ?? [];
    const key = `${step} ${part}`;
    const group = groups.get(key) ?? { step: Number(step), part, hints: [] };
    groups.set(key, { ...group, hints: [...group.hints, body] });
  }
  return [...groups.values()];
}

/** A part's own hints come before those of its step. */
export function groupFor(
  groups: readonly HintGroup[],
  step: number,
  part: string | undefined,
): HintGroup | undefined {
  const ofStep = groups.filter((group) => group.step === step);
  return ofStep.find((group) => group.part === part) ?? ofStep.find((group) => !group.part);
}
