import { existsSync } from 'node:fs';
import type { Kata } from '../harness/course/kata';
import { asPlainText } from '../harness/markdown';
import { inProject, readText } from '../harness/project';

export interface Question {
  question: string;
  answer: string;
}

/** The lesson's self-check questions, as text for the terminal. */
export function questionsOf(kata: Kata): Question[] {
  const lesson = existsSync(inProject(kata.lessonPath)) ? readText(kata.lessonPath) : '';
  return [...lesson.matchAll(/<details>\s*<summary>([^]+?)<\/summary>([^]*?)<\/details>/g)]
    .filter(([, summary]) => summary !== 'Fine print')
    .map(([, summary, answer]) => ({
      question: asPlainText(
        summary
          .replace(/<\/?code>/g, '`')
          .replace(/<\/?em>/g, '')
          .replaceAll('&lt;', '<')
          .replaceAll('&gt;', '>'),
      ),
      answer: asPlainText(answer),
    }));
}
