// What the probes need to know about a place in the code.
import type { AnyNode, Pattern } from 'acorn';
import { simple } from 'acorn-walk';

export type FunctionNode = Extract<AnyNode, { params: Pattern[] }>;

export const isFunction = (node: AnyNode): node is FunctionNode => 'params' in node;

/** esbuild's helpers and temporaries, which the learner never wrote. */
export const isGenerated = (name: string): boolean =>
  /^(__|import_|_(stack|promise|error|hasError)?\d*$)|_exports$/.test(name);

export function namesBoundBy(pattern: AnyNode | null | undefined): string[] {
  if (!pattern) return [];
  if (pattern.type === 'Identifier') return [pattern.name];
  if (pattern.type === 'VariableDeclaration') {
    return pattern.declarations.flatMap(({ id }) => namesBoundBy(id));
  }
  if (pattern.type === 'ArrayPattern') return pattern.elements.flatMap(namesBoundBy);
  if (pattern.type === 'ObjectPattern') return pattern.properties.flatMap(namesBoundBy);
  if (pattern.type === 'Property') return namesBoundBy(pattern.value);
  if (pattern.type === 'AssignmentPattern') return namesBoundBy(pattern.left);
  return pattern.type === 'RestElement' ? namesBoundBy(pattern.argument) : [];
}

function namesDeclaredIn(node: AnyNode): string[] {
  if (isFunction(node)) return node.params.flatMap(namesBoundBy);
  if (node.type === 'Program' || node.type === 'BlockStatement') {
    return node.body.flatMap(namesBoundBy);
  }
  if (node.type === 'ClassBody') return ['this'];
  if (node.type === 'CatchClause') return namesBoundBy(node.param);
  if (node.type === 'ForStatement') {
    return node.init?.type === 'Identifier' ? [] : namesBoundBy(node.init);
  }
  return node.type === 'ForOfStatement' || node.type === 'ForInStatement'
    ? namesBoundBy(node.left)
    : [];
}

/** The variables that can be seen from the last of `path`, innermost first. */
export function namesInScope(path: readonly AnyNode[]): string[] {
  const names = path.toReversed().flatMap(namesDeclaredIn);
  return [...new Set(names)].filter((name) => !isGenerated(name));
}

/** `push` for `list.push`, and `wake` for `wake`. */
export function lastNameOf(node: AnyNode | undefined): string | undefined {
  if (node?.type === 'Identifier') return node.name;
  if (node?.type === 'PrivateIdentifier') return `#${node.name}`;
  if (node?.type === 'ParenthesizedExpression') return lastNameOf(node.expression);
  if (node?.type === 'SequenceExpression') return lastNameOf(node.expressions.at(-1));
  return node?.type === 'MemberExpression' && !node.computed
    ? lastNameOf(node.property)
    : undefined;
}

/** A function's own name, the one that it is stored under, or whose callback it is. */
export function nameOfFunction(node: FunctionNode, parent: AnyNode): string {
  if (node.id) return node.id.name;
  if ('callee' in parent && parent.callee !== node) {
    return `${lastNameOf(parent.callee) ?? ''} callback`.trim();
  }
  const holder =
    'key' in parent ? parent.key : 'left' in parent ? parent.left : 'id' in parent && parent.id;
  return lastNameOf(holder || undefined) ?? 'callback';
}

/** `results` for `results[index]`, and `#size` for `this.#size`. */
function rootOf(node: AnyNode): string | undefined {
  const isField = node.type === 'MemberExpression' && node.object.type === 'ThisExpression';
  return node.type === 'MemberExpression' && !isField ? rootOf(node.object) : lastNameOf(node);
}

/** The variables that a plain statement or expression gives a value, or changes. */
export function namesWrittenBy(node: AnyNode): string[] {
  if (node.type === 'ExpressionStatement') return namesWrittenBy(node.expression);
  if (node.type === 'ParenthesizedExpression') return namesWrittenBy(node.expression);
  if (node.type === 'UnaryExpression') return namesWrittenBy(node.argument);
  if (node.type === 'VariableDeclaration') {
    return [
      // A function holds no state.
      ...node.declarations.flatMap(({ id, init }) =>
        init && isFunction(init) ? [] : namesBoundBy(id),
      ),
      ...node.declarations.flatMap(({ init }) => (init ? namesWrittenBy(init) : [])),
    ];
  }
  const isChange =
    node.type === 'CallExpression' &&
    /^(push|pop|shift|unshift|splice|sort|reverse|set|add|delete|clear)$/.test(
      lastNameOf(node.callee) ?? '',
    );
  const target = isChange
    ? node.callee
    : node.type === 'AssignmentExpression'
      ? node.left
      : node.type === 'UpdateExpression' && node.argument;
  const name = target && rootOf(target);
  return name ? [name] : [];
}

/** A statement that changes a variable which already exists, or an `if`. */
export type Act = 'change' | 'check';

export function actOf(node: AnyNode): Act | undefined {
  if (node.type === 'IfStatement') return 'check';
  const isChange = node.type === 'ExpressionStatement' && namesWrittenBy(node).length > 0;
  return isChange ? 'change' : undefined;
}

/** A `throw`, or a call that settles a promise that was made by hand. */
export type Ending = 'throw' | 'settle';

export function endingOf(statement: AnyNode): Ending | undefined {
  if (statement.type === 'ThrowStatement') return 'throw';
  const call =
    statement.type === 'ReturnStatement'
      ? statement.argument
      : statement.type === 'ExpressionStatement'
        ? statement.expression
        : undefined;
  const isSettling =
    call?.type === 'CallExpression' &&
    /^(resolve|reject)$/.test(lastNameOf(call.callee) ?? '') &&
    rootOf(call.callee) !== 'Promise';
  return isSettling ? 'settle' : undefined;
}

/** The variables, and the fields of `this`, that an expression or a statement names. */
export function namesReadBy(node: AnyNode): string[] {
  const names: string[] = [];
  simple(node, {
    Identifier: ({ name }) => names.push(name),
    MemberExpression: (member) => names.push(rootOf(member) ?? ''),
  });
  return names;
}

/** As `namesReadBy`, but of an `if` or a loop only its head counts. */
export function namesUsedBy(statement: AnyNode): string[] {
  const head =
    'test' in statement ? statement.test : 'right' in statement ? statement.right : statement;
  return head ? namesReadBy(head) : [];
}

/** The innermost node of this type that holds the last of `path`, within its own function. */
export function surrounding(path: readonly AnyNode[], type: RegExp): AnyNode | undefined {
  return path.slice(path.findLastIndex(isFunction) + 1).findLast((node) => type.test(node.type));
}
