import { type AnyNode, parse } from 'acorn';
import { ancestor } from 'acorn-walk';
import { Insertions } from '../referee/guard-calls';

const declaresTest = /\b(test|it|(before|after)(Each|All))\b/;

/**
 * Makes the body of each test and hook tell where it awaits, so that a hang has a line, and when it
 * throws, so that it can be seen whether the code was still running then.
 */
export function markTests(code: string): string {
  const insertions = new Insertions();
  const isTestBody = (outer: AnyNode | undefined): boolean =>
    outer?.type === 'CallExpression' &&
    declaresTest.test(code.slice(outer.callee.start, outer.callee.end));

  ancestor(parse(code, { ecmaVersion: 'latest', locations: true }), {
    AwaitExpression({ start, end, loc }, _, ancestors) {
      const inside = ancestors.findLastIndex(({ type }) => type.includes('Function'));
      if (!isTestBody(ancestors[inside - 1])) return;
      const call = ` __awaits(${loc?.start.line},${loc?.start.column},`;
      insertions.wrap({ start: start + 'await'.length, end }, call, ')');
    },
    Function({ body }, _, ancestors) {
      if (body.type !== 'BlockStatement' || !isTestBody(ancestors.at(-2))) return;
      insertions.wrap(body, '{try', 'catch(error){throw __throws(error)}}');
    },
  });
  return insertions.applyTo(code);
}
