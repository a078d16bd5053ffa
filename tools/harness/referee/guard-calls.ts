import { type Function as FunctionNode, type Node, parse } from 'acorn';
import { simple } from 'acorn-walk';

/** Puts a call to the guard at the top of every loop and function. No line moves. */
export function addGuardCalls(code: string): string {
  const insertions: { at: number; text: string }[] = [];

  const guard = ({ body, loc }: Node & { body: Node }, isLoop: boolean): void => {
    const call = `__guard(${loc?.start.line},${loc?.start.column},${isLoop})`;
    if (body.type === 'BlockStatement') {
      insertions.push({ at: body.start + 1, text: `${call};` });
    } else {
      insertions.push({ at: body.start, text: isLoop ? `{${call};` : `(${call},` });
      insertions.push({ at: body.end, text: isLoop ? '}' : ')' });
    }
  };
  const guardLoop = (loop: Node & { body: Node }): void => guard(loop, true);

  // The walk visits inner nodes first, so brackets that close at one place close in order.
  simple(parse(code, { ecmaVersion: 'latest', locations: true }), {
    Function: (node: FunctionNode) => guard(node, false),
    WhileStatement: guardLoop,
    DoWhileStatement: guardLoop,
    ForStatement: guardLoop,
    ForInStatement: guardLoop,
    ForOfStatement: guardLoop,
  });

  let guarded = '';
  let copiedTo = 0;
  for (const { at, text } of insertions.sort((a, b) => a.at - b.at)) {
    guarded += code.slice(copiedTo, at) + text;
    copiedTo = at;
  }
  return guarded + code.slice(copiedTo);
}
