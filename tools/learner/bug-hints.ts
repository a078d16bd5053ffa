import { bugsOf } from '../harness/course/implementations';
import type { Kata } from '../harness/course/kata';

/** For a bug that the tests miss: a scenario that shows it, the step's hints, and last its diff. */
export function hintsForBug(kata: Kata, bug: number, ofStep: readonly string[]): string[] {
  const { scenario, diffs } = bugsOf(kata)[bug - 1];
  const diff = `\`\`\`diff\n${diffs.join(' ...\n')}\`\`\`\n`;
  return [
    `To show bug ${bug}: ${scenario}`,
    ...ofStep,
    `Bug ${bug} is this change to ${kata.codePath()}:\n\n${diff}`,
  ];
}
