// What can cover the verdict for the moment.
import { course } from '../../harness/course/course';
import type { Kata } from '../../harness/course/kata';
import { paragraphs } from '../../harness/text';
import { markOf, paint, titleWidth } from '../../harness/views/terminal';
import { questionsOf } from '../questions';
import { solutionText, styleTexts } from '../solution';
import { kataLine } from './panels';
import type { Session } from './session';

/** Text to read. The key that opened it turns the page. */
export interface Reader {
  key: string;
  /** `onward` is the footer's name for the page that follows. */
  pages: { text: string; onward?: string }[];
  page: number;
}

export interface Menu {
  key: string;
  /** `pick` gives the kata to open. */
  items: { line: () => string; pick: () => Kata }[];
  chosen: number;
}

export type Overlay = Reader | Menu;

export function onePage(key: string, text: string): Reader {
  return { key, pages: [{ text }], page: 0 };
}

export function walkthrough(kata: Kata): Reader {
  const texts = [solutionText(kata), ...styleTexts(kata)];
  const pages = texts.map((text, index) => ({
    text,
    onward: index + 1 < texts.length ? 'another style' : undefined,
  }));
  return { key: 'w', pages, page: 0 };
}

/** Each question comes alone first, so that the learner can think before they see the answer. */
export function selfCheck(kata: Kata): Reader {
  const pages = questionsOf(kata).flatMap(({ question, answer }, index, { length }) => {
    const text = `${paint('bold', `Question ${index + 1} of ${length}`)}\n${question}`;
    return [
      { text, onward: 'answer' },
      { text: paragraphs(text, answer), onward: index + 1 < length ? 'next question' : undefined },
    ];
  });
  return { key: 'c', pages, page: 0 };
}

export function kataMenu(session: Session): Menu {
  const { katas } = course();
  const items = katas.map((kata) => ({
    line: () => kataLine(session, kata, titleWidth(katas)),
    pick: () => kata,
  }));
  return { key: 'l', items, chosen: katas.indexOf(session.kata) };
}

export function routeMenu(session: Session): Menu {
  const choices = [undefined, ...course().routes];
  const width = Math.max(...course().routes.map(({ goal }) => goal.length));
  const cell = (kata: Kata): string => `${markOf(session.progress.get(kata))} ${kata.number}`;
  const items = choices.map((route) => ({
    line: () =>
      route ? `${route.goal.padEnd(width)}  ${route.katas.map(cell).join('  ')}` : 'Every kata',
    pick() {
      session.route = route;
      return session.katas.find((kata) => !session.isGreen(kata)) ?? session.katas[0];
    },
  }));
  return { key: 'r', items, chosen: choices.indexOf(session.route) };
}
