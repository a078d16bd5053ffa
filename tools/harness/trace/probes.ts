// Puts calls to a Recorder into compiled code. Each is synchronous and hands its value straight
// back, so the code does what it did before, in the same order.
import { SourceMap, type SourceMapPayload } from 'node:module';
import {
  type AnyNode,
  type AwaitExpression,
  type Expression,
  parse,
  type YieldExpression,
} from 'acorn';
import { fullAncestor } from 'acorn-walk';
import { guardCall, Insertions } from '../referee/guard-calls';
import {
  type Act,
  actOf,
  type Ending,
  endingOf,
  type FunctionNode,
  isFunction,
  isGenerated,
  lastNameOf,
  nameOfFunction,
  namesBoundBy,
  namesInScope,
  namesReadBy,
  namesUsedBy,
  surrounding,
  namesWrittenBy,
} from './syntax';

/** What is known of a probe's place before anything runs. */
export interface Site {
  line: number;
  /** Of the function that starts here, or of the one that is called or awaited here. */
  name?: string;
  /** The variables that the probe is handed readers for. */
  variables?: string[];
  /** The variables behind the value that is returned here. */
  reads?: string[];
  /** Those that the statement uses, not counting its blocks and functions. */
  uses?: string[];
  /** Those in each argument of the call. */
  arguments?: string[][];
  writes?: string[];
  /** The line of the condition, and of the loop, that it is in, within its own function. */
  guard?: number;
  loop?: number;
  act?: Act;
  /** The part of a try statement that it is in, within its own function. */
  within?: 'try' | 'catch' | 'finally';
  role?:
    'top level' | 'async function' | 'yield' | 'for await' | 'catch' | 'result dropped' | Ending;
}

export interface Probed {
  code: string;
  sites: Site[];
  /** The lines on which each variable or method is named, and each string stands. */
  mentions: Map<string, number[]>;
}

interface ProbeOptions {
  hasVariables: boolean;
  isModule?: boolean;
}

const silentStatements =
  /^(Block|Empty|Try|Labeled)Statement$|^(Function|Class|Import|Export\w+)Declaration$/;

/** `path` runs from the program down to the node itself. */
type Path = readonly AnyNode[];

class Prober {
  readonly sites: Site[] = [];
  readonly mentions: Probed['mentions'] = new Map();
  readonly edits = new Insertions();

  constructor(
    private readonly map: SourceMap,
    private readonly options: ProbeOptions,
  ) {}

  visit(node: AnyNode, path: Path): void {
    if (path.length < 2 || isHelper(path[1])) return;
    this.#noteMention(node);
    if (isFunction(node)) this.#function(node, path);
    else if (node.type === 'AwaitExpression' || node.type === 'YieldExpression') {
      this.#pause(node, path);
    } else if (node.type === 'CallExpression' || node.type === 'NewExpression') {
      // A spread of nothing, as the last argument, runs just before the call itself.
      const role = path.at(-2)?.type === 'ExpressionStatement' && node.arguments.length === 1;
      const place = node.callee.type === 'MemberExpression' ? node.callee.property : node;
      const site = this.#site(place, path, {
        name: lastNameOf(node.callee),
        arguments: node.arguments.map(namesReadBy),
        role: role ? 'result dropped' : undefined,
      });
      this.edits.after(
        node.end - 1,
        `${node.arguments.length > 0 ? ',' : ''}...__probe.calls(__call,${site})`,
      );
    } else if (
      node.type === 'CatchClause' &&
      !isGenerated(lastNameOf(node.param ?? undefined) ?? '')
    ) {
      this.edits.before(
        node.body.start + 1,
        `${this.#probe('statement', node, path, { role: 'catch' })});`,
      );
    } else if (/(Statement|Declaration)$/.test(node.type)) this.#statement(node, path);
  }

  #noteMention(node: AnyNode): void {
    const name = node.type === 'Literal' ? node.value : lastNameOf(node);
    if (typeof name !== 'string') return;
    const line = this.#lineOf(node.type === 'MemberExpression' ? node.property : node);
    this.mentions.set(name, [...new Set(this.mentions.get(name)).add(line)]);
  }

  #function(node: FunctionNode, path: Path): void {
    const { body } = node;
    const name = nameOfFunction(node, path[path.length - 2]);
    const site = this.#site(
      node,
      path,
      { name, role: node.async ? 'async function' : undefined },
      true,
    );
    const start = `${guardCall(node, false)};const __call=__probe.enters(${site},${this.#readers(site)});try{`;
    const end =
      '}catch(__error){__probe.throws(__call,__error);throw __error}finally{__probe.ends(__call)}';
    if (body.type === 'BlockStatement') {
      this.edits.wrap({ start: body.start + 1, end: body.end - 1 }, start, `;${end}`);
    } else {
      this.#returning(body, path);
      this.edits.wrap(body, `{${start}return `, `${end}}`);
    }
  }

  #returning(value: Expression, path: Path): void {
    const details = { reads: namesReadBy(value), writes: namesWrittenBy(value) };
    this.edits.wrap(value, ` __probe.returns(__call,${this.#site(value, path, details)},(`, '))');
  }

  #pause(node: AwaitExpression | YieldExpression, path: Path): void {
    const { argument } = node;
    const name = argument?.type === 'CallExpression' ? lastNameOf(argument.callee) : undefined;
    const role = node.type === 'YieldExpression' ? 'yield' : undefined;
    const probe = ` ${this.#probe('pauses', node, path, { name, role })}`;
    if (argument) this.edits.wrap(argument, `${probe},(`, '))');
    else this.edits.after(node.end, `${probe})`);
    this.edits.wrap(node, ' __probe.resumes(__call,', ')');
  }

  #statement(node: AnyNode, path: Path): void {
    const parent = path[path.length - 2];
    if (node.type === 'ReturnStatement' && node.argument) this.#returning(node.argument, path);
    if (node.type === 'ForOfStatement' && node.await) {
      // This loop awaits before each round, and once more as it is left.
      const probe = this.#probe('pauses', node, path, { role: 'for await' });
      this.edits.wrap(node.right, `${probe},(`, '))');
      this.edits.wrap(node.body, '{__probe.resumes(__call);try{', `}finally{${probe})}}`);
    }
    if (/^(While|DoWhile|For\w*)Statement$/.test(node.type) && 'body' in node) {
      this.edits.wrap(node.body as AnyNode, `{${guardCall(node, true)};`, '}');
    }
    const isInList = /^(Program|BlockStatement|StaticBlock|SwitchCase)$/.test(parent.type);
    const isBranch = parent.type === 'IfStatement' || ('body' in parent && parent.body === node);
    const isSilent =
      silentStatements.test(node.type) || 'directive' in node || parent.type === 'LabeledStatement';
    if (isSilent || !(isInList || isBranch)) return;
    const role = parent.type === 'Program' ? 'top level' : endingOf(node);
    const [writes, uses] = [namesWrittenBy(node), namesUsedBy(node)];
    const details = { writes, uses, act: actOf(node), role } as const;
    const probe = `${this.#probe('statement', node, path.slice(0, -1), details)});`;
    this.edits.wrap(node, isInList ? probe : `{${probe}`, isInList ? '' : '}');
  }

  /** A call of a probe that can read variables, left open for more arguments. */
  #probe(kind: string, node: AnyNode, path: Path, details: Partial<Site> = {}): string {
    const site = this.#site(node, path, details, true);
    return `__probe.${kind}(__call,${site},${this.#readers(site)}`;
  }

  #readers(site: number): string {
    const { variables } = this.sites[site];
    return variables ? `[${variables.map((name) => `()=>${name}`).join()}]` : '0';
  }

  #site(node: AnyNode, path: Path, details: Partial<Site>, readsVariables = false): number {
    const variables = readsVariables && this.options.hasVariables ? namesInScope(path) : undefined;
    const [guard, loop] = [
      /^(If|While|For)Statement|^(Conditional|Logical)/,
      /^(While|Do|For)/,
    ].map((type) => {
      const found = surrounding(path, type);
      // The source map has no entry for the `if` of an `else if`, but has one for its condition.
      return found && this.#lineOf(found.type === 'IfStatement' ? found.test : found);
    });
    const site = { line: this.#lineOf(node), variables, guard, loop, within: partOfTry(path) };
    return this.sites.push({ ...site, ...details }) - 1;
  }

  #lineOf({ loc }: AnyNode): number {
    const entry = this.map.findEntry((loc?.start.line ?? 1) - 1, loc?.start.column ?? 0);
    return 'originalLine' in entry ? entry.originalLine + 1 : 1;
  }
}

function partOfTry(path: Path): Site['within'] {
  for (let depth = path.length - 2; depth >= 0 && !isFunction(path[depth + 1]); depth--) {
    const [node, child] = [path[depth], path[depth + 1]];
    if (node.type !== 'TryStatement') continue;
    return child === node.block ? 'try' : child === node.finalizer ? 'finally' : 'catch';
  }
  return undefined;
}

/** A top-level statement that esbuild added, to import, to export or to define a helper. */
function isHelper(statement: AnyNode): boolean {
  if (statement.type === 'VariableDeclaration') return namesBoundBy(statement).every(isGenerated);
  if (statement.type !== 'ExpressionStatement') return false;
  const { expression } = statement;
  const call = expression.type === 'AssignmentExpression' ? expression.right : expression;
  return call.type === 'CallExpression' && isGenerated(lastNameOf(call.callee) ?? '');
}

/** `code` and `map` are esbuild's. The result has the guard's calls too, and needs `__probe`. */
export function addProbes(code: string, map: string, options: ProbeOptions): Probed {
  const prober = new Prober(new SourceMap(JSON.parse(map) as SourceMapPayload), options);
  const program = parse(code, {
    ecmaVersion: 'latest',
    sourceType: options.isModule ? 'module' : 'script',
    locations: true,
    preserveParens: true,
  });
  fullAncestor(program, (node, _state, path) => prober.visit(node, path));
  const top = prober.sites.push({ line: 1, name: 'top level' }) - 1;
  const start = `"use strict";const __call=__probe.enters(${top},0);`;
  return {
    code: `${start}${prober.edits.applyTo(code)}\n;__probe.ends(__call);`,
    sites: prober.sites,
    mentions: prober.mentions,
  };
}
