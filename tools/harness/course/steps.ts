import type { SpecResult } from '../referee/results';
import type { Kata } from './kata';

export interface Step {
  /** From 1. */
  number: number;
  title: string;
  specs: SpecResult[];
  passed: number;
}

const stepGroup = /^step (\d+)\b.*? › /;

/** The step of the spec with this name. One that names none, as a private spec may, is in the last. */
export function stepOf(kata: Kata, name: string): number {
  const last = kata.steps.length;
  return Math.min(Number(stepGroup.exec(name)?.[1]) || last, last);
}

/** The part whose group holds the spec with this name. */
export function partOf(kata: Kata, name: string): string | undefined {
  const groups = name.split(' › ').slice(0, -1);
  return groups.find((group) => kata.parts.includes(group));
}

export function withoutStep(name: string): string {
  return name.replace(stepGroup, '');
}

/** Where the code is given, step 1 can pass with no work done. So it earns nothing, and only guards. */
export function isGuard(kata: Kata, step: number): boolean {
  return kata.kind !== 'build' && step === 1;
}

/** Whether the untouched stub passes the spec with this name. `npm run prove` holds it to that. */
export function passesFromTheStart(kata: Kata, name: string): boolean {
  return kata.kind === 'repair' && isGuard(kata, stepOf(kata, name));
}

/** Whether a public spec passes that takes some work to pass. */
export function showsWork(kata: Kata, specs: readonly SpecResult[]): boolean {
  return specs.some(
    ({ name, failure, isPrivate }) => !failure && !isPrivate && !isGuard(kata, stepOf(kata, name)),
  );
}

/** The specs by step, in order. A step with none of them is left out. */
export function stepsOf(kata: Kata, all: readonly SpecResult[]): Step[] {
  return kata.steps
    .map((title, index) => {
      const specs = all.filter(({ name }) => stepOf(kata, name) === index + 1);
      const passed = specs.filter(({ failure }) => !failure).length;
      return { number: index + 1, title, specs, passed };
    })
    .filter(({ specs }) => specs.length > 0);
}

export function isDone({ specs, passed }: Step): boolean {
  return passed === specs.length;
}
