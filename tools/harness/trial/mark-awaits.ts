import { type AnyNode, parse } from 'acorn';
import { ancestor } from 'acorn-walk';
import { Insertions } from '../referee/guard-calls';

const declaresTest = /\b(test|it|(before|after)(Each|All))\b/;

/** Makes each await in the body of a test or hook tell its place, so that a hang has a line. */
export function markAwaits(code: string): string {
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
  });
  return insertions.applyTo(code);
}
