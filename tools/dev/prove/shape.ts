import { existsSync } from 'node:fs';
import { mistakesOf } from '../../harness/course/bank';
import { groupFor, type HintGroup, hintGroupsOf } from '../../harness/course/hints';
import type { Kata } from '../../harness/course/kata';
import { partOf, stepOf } from '../../harness/course/steps';
import { lessonLimits } from '../../harness/limits';
import { sectionsOf } from '../../harness/markdown';
import { folders, inProject, readText } from '../../harness/project';

const finePrint = '<details><summary>Fine print</summary>';

type Problem = string | false;

function wordsInView(markdown: string): number {
  const text = markdown.replace(/<details>[^]*?<\/details>|\]\([^)]*\)/g, '');
  return text.split(/\s+/).filter((word) => /\p{L}/u.test(word)).length;
}

function pageProblems(kata: Kata, lesson: string): Problem[] {
  const questions = lesson.replace(finePrint, '').split('<details>').length - 1;
  const links = [...lesson.matchAll(/\]\((?!https?:|#)([^)#]+)/g)].map(([, link]) => link);
  return [
    (questions < 2 || questions > 3) && 'it needs two or three self-check questions',
    /^```(js|javascript|typescript)?\n[^]*?^```$/m.test(
      lesson.replace(/^```(ts|text|sh)\n[^]*?^```$/gm, ''),
    ) && 'its code blocks must be ts, text or sh',
    ...links.map(
      (link) =>
        !existsSync(inProject(folders.learner, kata.id, link)) && `its link to ${link} is broken`,
    ),
  ];
}

function lengthProblems(kata: Kata, lesson: string): Problem[] {
  const contract = sectionsOf(lesson).find(({ heading }) => heading === 'The contract')?.body ?? '';
  const [inContract, inAll] = [contract, lesson].map(wordsInView);
  return [
    !contract.includes(finePrint) && `it needs "## The contract", with ${finePrint} in it`,
    inContract > lessonLimits.contractWords &&
      `its contract has ${inContract} words outside the fine print, and may have ${lessonLimits.contractWords}`,
    inAll > lessonLimits.words &&
      `it has ${inAll} words in view, and may have ${lessonLimits.words}`,
    !lesson.includes(`](../../${kata.specPath})`) && `it needs a link to ../../${kata.specPath}`,
  ];
}

function stepProblems(kata: Kata, specNames: readonly string[]): Problem[] {
  const wanted = kata.steps.map((title, index) => `step ${index + 1}, ${title}`);
  const groups = specNames
    .map((name) => name.split(' › ')[0])
    .filter((group, index, all) => group !== all[index - 1]);
  const parts = new Set(specNames.map((name) => partOf(kata, name)));
  return [
    (wanted.length < 2 || wanted.length > 4) && 'its kata.json needs two to four steps',
    kata.steps.some(({ length }) => length > lessonLimits.stepTitleLength) &&
      `a step's title may have ${lessonLimits.stepTitleLength} characters`,
    groups.join() !== wanted.join() &&
      `its specs are grouped as "${groups.join('", "')}", but kata.json says "${wanted.join('", "')}"`,
    ...kata.parts.map((part) => !parts.has(part) && `no spec is in describe('${part}')`),
    kata.parts.length > 0 && parts.has(undefined) && 'each of its specs must be in a part',
  ];
}

function hintProblems(kata: Kata, specNames: readonly string[]): Problem[] {
  const groups = hintGroupsOf(kata);
  const groupOf = (name: string): HintGroup | undefined =>
    groupFor(groups, stepOf(kata, name), partOf(kata, name));
  const unserved = specNames.find((name) => !groupOf(name));
  return [
    unserved !== undefined && `it has no hint for "${unserved}"`,
    ...groups.map(
      (group) =>
        !specNames.some((name) => groupOf(name) === group) &&
        `no spec leads to its hints for step ${group.step}${group.part ? `, ${group.part}` : ''}`,
    ),
    groups.some(({ hints }) => hints.length > 3) && 'a step may have three hints',
  ];
}

/** Causes that are given under a name that no spec has would be lost in silence. */
function causeProblems(kata: Kata, specNames: readonly string[]): Problem[] {
  return [...readText(kata.specPath).matchAll(/\bifItFails\(\s*(['"])(.+?)\1,/g)].map(
    ([, , wanted]) =>
      !specNames.some((name) => name.endsWith(wanted)) && `ifItFails names no spec: "${wanted}"`,
  );
}

/** What is wrong with the way that a kata's lesson, steps and hints are laid out. */
export function shapeProblems(kata: Kata, specNames: readonly string[]): string[] {
  const lesson = readText(kata.lessonPath);
  const unbanded = kata.kind !== 'test' && mistakesOf(kata).find(({ earns }) => !earns);
  return [
    ...pageProblems(kata, lesson),
    ...lengthProblems(kata, lesson),
    ...stepProblems(kata, specNames),
    ...hintProblems(kata, specNames),
    ...causeProblems(kata, specNames),
    unbanded && `the mistake "${unbanded.name}" needs an "Earns:" line`,
  ]
    .filter(Boolean)
    .map((problem) => `${kata.title}: ${problem}.`);
}
