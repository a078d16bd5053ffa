import { type Mistake, mistakesOf } from '../../harness/course/bank';
import type { Kata } from '../../harness/course/kata';
import { withoutStep } from '../../harness/course/steps';
import type { Engine } from '../../harness/engine/engine';
import { traceOf } from '../../harness/engine/trace-of';
import type { Failure } from '../../harness/referee/results';
import { UserError } from '../../harness/user-error';
import { codeHtml } from '../../harness/views/code-html';
import { failureHtml } from '../../harness/views/failure-html';
import { html } from '../../harness/views/html';
import { tracePage } from '../../harness/views/trace-page';
import { pageWith } from './views';

/** A known mistake that fails at this spec. One that fails first there is the likeliest cause. */
async function findMistake(
  engine: Engine,
  kata: Kata,
  spec: string,
): Promise<[Mistake, Failure] | undefined> {
  const rank = ({ failsFirst }: Mistake): number =>
    withoutStep(failsFirst) === withoutStep(spec) ? 0 : 1;
  for (const mistake of mistakesOf(kata).sort((a, b) => rank(a) - rank(b))) {
    const [{ specs }] = await engine.judge([mistake]);
    const result = specs.find(({ name }) => name === spec);
    // One that runs away fails the later specs too, without being about them.
    if (result?.failure && (rank(mistake) === 0 || !result.fault)) return [mistake, result.failure];
  }
  return undefined;
}

/** The page on which the teacher shows the room how this spec comes to fail. */
export async function mistakePage(engine: Engine, kata: Kata, spec: string): Promise<string> {
  const rule = `${kata.title} › ${withoutStep(spec)}`;
  const found = await findMistake(engine, kata, spec);
  if (!found) {
    return pageWith(
      rule,
      html`<main class="mistake">
        <h1>${rule}</h1>
        <p>No known mistake fails at this spec.</p>
      </main>`,
    );
  }
  const [mistake, failure] = found;
  const title = `${rule}. A known mistake: ${mistake.name}`;
  try {
    return tracePage({ ...(await traceOf(engine, mistake, spec)), title });
  } catch (error) {
    // Tests have no trace, nor has code that had to be stopped.
    if (!(error instanceof UserError)) throw error;
    return pageWith(
      title,
      html`<main class="mistake">
        <h1>${title}</h1>
        <section class="panel">${failureHtml(failure)}</section>
        <section class="panel">
          ${codeHtml(
            mistake.source,
            failure.lines.map(({ number }) => number),
          )}
        </section>
      </main>`,
    );
  }
}
