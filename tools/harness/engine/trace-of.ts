import type { Answer } from '../course/answers';
import { failedSpecs } from '../course/verdict';
import type { Trace } from '../trace/trace';
import { UserError } from '../user-error';
import { failureText } from '../views/failure';
import type { Engine } from './engine';

/** The spec whose name holds these words. With none, the first that fails, or else the first ★. */
async function chooseSpec(
  engine: Engine,
  answer: Answer,
  words: string | undefined,
): Promise<string> {
  const names = await engine.specNames(answer.kata);
  if (words === undefined) {
    const [verdict] = await engine.judge([answer], undefined, { probing: 'none' });
    return failedSpecs(verdict).at(0)?.name ?? names.find((name) => name.includes('★')) ?? names[0];
  }
  const name =
    names.find((each) => each === words) ??
    names.find((each) => each.toLowerCase().includes(words.toLowerCase()));
  if (name !== undefined) return name;
  throw new UserError(
    `No spec's name holds ${JSON.stringify(words)}. The specs are:\n  ${names.join('\n  ')}`,
  );
}

/** Runs one spec of the answer with probes, and gives its steps. */
export async function traceOf(engine: Engine, answer: Answer, words?: string): Promise<Trace> {
  const { kata } = answer;
  if (kata.kind === 'test') {
    throw new UserError(
      `In ${kata.title} you write tests, which have no trace. Debug them with your editor's Jest buttons.`,
    );
  }
  const name = await chooseSpec(engine, answer, words);
  const namePattern = `^${name.replaceAll(' › ', ' ').replace(/[^\w ]/g, '\\$&')}$`;
  const [{ specs }] = await engine.judge([answer], undefined, { probing: 'steps', namePattern });
  const [{ trace, failure }] = specs;
  if (trace) return { ...trace, title: `${kata.title} › ${name}` };
  throw new UserError(`There are no steps to show.\n\n${failure ? failureText(failure) : ''}`);
}
