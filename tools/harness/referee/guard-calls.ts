import { type Function as FunctionNode, type Node, parse } from 'acorn';
import { simple } from 'acorn-walk';

/** Text to put into code. Add it for inner nodes first, and what meets at one place will nest. */
export class Insertions {
  readonly #all: { at: number; order: number; text: string }[] = [];

  /** Goes before whatever was put at this place earlier. */
  before(at: number, text: string): void {
    this.#all.push({ at, order: 1e9 - this.#all.length, text });
  }

  /** Goes after whatever was ended at this place earlier. */
  after(at: number, text: string): void {
    this.#all.push({ at, order: this.#all.length, text });
  }

  wrap({ start, end }: Pick<Node, 'start' | 'end'>, opening: string, closing: string): void {
    if (start === end) return this.before(start, opening + closing);
    this.before(start, opening);
    this.after(end, closing);
  }

  applyTo(code: string): string {
    let result = '';
    let copiedTo = 0;
    for (const { at, text } of this.#all.sort((a, b) => a.at - b.at || a.order - b.order)) {
      result += code.slice(copiedTo, at) + text;
      copiedTo = at;
    }
    return result + code.slice(copiedTo);
  }
}

export function guardCall({ loc }: Node, isLoop: boolean): string {
  return `__guard(${loc?.start.line},${loc?.start.column},${isLoop})`;
}

/** Puts a call to the guard at the top of every loop and function. No line moves. */
export function addGuardCalls(code: string): string {
  const insertions = new Insertions();

  const guard = (node: Node & { body: Node }, isLoop: boolean): void => {
    const [{ body }, call] = [node, guardCall(node, isLoop)];
    if (body.type === 'BlockStatement') insertions.before(body.start + 1, `${call};`);
    else if (isLoop) insertions.wrap(body, `{${call};`, '}');
    else insertions.wrap(body, `(${call},`, ')');
  };
  const guardLoop = (loop: Node & { body: Node }): void => guard(loop, true);

  simple(parse(code, { ecmaVersion: 'latest', locations: true }), {
    Function: (node: FunctionNode) => guard(node, false),
    WhileStatement: guardLoop,
    DoWhileStatement: guardLoop,
    ForStatement: guardLoop,
    ForInStatement: guardLoop,
    ForOfStatement: guardLoop,
  });
  return insertions.applyTo(code);
}
