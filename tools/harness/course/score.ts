import type { SpecResult } from '../referee/results';
import type { Kata } from './kata';
import { isDone, isGuard, partOf, showsWork, type Step, stepsOf } from './steps';
import { failedSpecs, type Verdict } from './verdict';

export const pointsPerKata = 10;

/** What is left of a part when a ★ spec fails. Even all its other specs then earn under half. */
const missedPointShare = 0.45;

interface StepScore extends Step {
  /** Shared evenly among its specs. */
  maxPoints: number;
  /** Before the part's cuts. */
  points: number;
}

/** Multiplies a part's points. */
interface Cut {
  reason: string;
  factor: number;
}

export interface PartScore {
  /** Undefined for a kata that is scored whole. */
  title: string | undefined;
  steps: StepScore[];
  cuts: Cut[];
  maxPoints: number;
  points: number;
}

/** The sum worked out. Only the total is rounded. */
export interface Score {
  parts: PartScore[];
  maxPoints: number;
  points: number;
}

function missesThePoint(verdict: Pick<Verdict, 'specs'>): boolean {
  return failedSpecs(verdict).some(({ name }) => name.includes('★'));
}

/** Step 1 of a kata that is built holds the idea, and is worth as much as the others together. */
function weightOf(kata: Kata, { number }: Step): number {
  if (isGuard(kata, number)) return 0;
  return kata.kind === 'build' && number === 1 ? Math.max(1, kata.steps.length - 1) : 1;
}

function cutsOf(kata: Kata, specs: SpecResult[], steps: Step[]): Cut[] {
  const broken = steps.find((step) => isGuard(kata, step.number) && !isDone(step));
  if (broken && kata.kind === 'test') {
    // A test that always fails would catch every bug.
    return [{ reason: 'the tests do not pass step 1, so their failures show nothing', factor: 0 }];
  }
  if (!showsWork(kata, specs) && specs.some(({ isPrivate, failure }) => isPrivate && !failure)) {
    return [{ reason: 'no public spec that earns points passes', factor: 0 }];
  }
  return [
    broken && { reason: 'everyday specs were broken', factor: broken.passed / broken.specs.length },
    missesThePoint({ specs }) && {
      reason: "a ★ spec failed, and those are the kata's point",
      factor: missedPointShare,
    },
  ].filter((cut) => typeof cut === 'object');
}

const total = (numbers: readonly number[]): number => numbers.reduce((sum, each) => sum + each, 0);

/** The share of its steps' points that a part keeps. */
export function shareKept({ cuts }: Pick<PartScore, 'cuts'>): number {
  return cuts.reduce((share, { factor }) => share * factor, 1);
}

function scorePart(
  kata: Kata,
  title: string | undefined,
  specs: SpecResult[],
  maxPoints: number,
): PartScore {
  const found = stepsOf(kata, specs);
  const allWeight = total(found.map((step) => weightOf(kata, step))) || 1;
  const steps = found.map((step) => {
    const worth = (maxPoints * weightOf(kata, step)) / allWeight;
    return { ...step, maxPoints: worth, points: (worth * step.passed) / step.specs.length };
  });
  const cuts = cutsOf(kata, specs, steps);
  const points = total(steps.map((step) => step.points)) * shareKept({ cuts });
  return { title, steps, cuts, maxPoints, points };
}

/** Parts are worth the same, and scored apart. A spec that is in no part counts in each. */
export function scoreOf(
  kata: Kata,
  { specs }: Pick<Verdict, 'specs'>,
  maxPoints: number = pointsPerKata,
): Score {
  const titles = kata.parts.length > 0 ? kata.parts : [undefined];
  const parts = titles.map((title) => {
    const own = specs.filter(({ name }) => (partOf(kata, name) ?? title) === title);
    return scorePart(kata, title, own, maxPoints / titles.length);
  });
  // Rounded down, so that only a green kata has full points.
  const points = Math.floor(total(parts.map((part) => part.points)) * 100 + 1e-6) / 100;
  return { parts, maxPoints, points };
}

export function sumOf(scores: readonly number[]): number {
  return Math.round(total(scores) * 100) / 100;
}
