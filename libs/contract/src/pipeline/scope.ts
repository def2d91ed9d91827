import type { Path } from '#json';
import type { JsonSchema } from '../contract.js';
import { quoteAll } from '../messages.js';
import { nearestNames } from '../nearest-names.js';
import { SchemaCursor } from './schema-cursor.js';

/** Names that only some expressions can see, and where they can. */
const LOCAL_NAMES: Partial<Record<string, string>> = {
  item: 'only a step with `for_each` has an item',
  output: "only the input of an `undo` can read its step's output",
};

/** What an expression can see at one point of a pipeline. */
export class Scope {
  private constructor(
    private readonly roots: Map<string, SchemaCursor>,
    private readonly outputs: Map<string, SchemaCursor>,
    /** The list that `item` is from, if `for_each` only names it. */
    private readonly listPath?: Path,
  ) {}

  /** Outside a pipeline there are no steps. */
  static ofCall(inputSchema: JsonSchema | undefined): Scope {
    const scope = Scope.of(inputSchema);
    scope.roots.delete('steps');
    return scope;
  }

  static of(inputSchema: JsonSchema | undefined): Scope {
    const roots = new Map([
      ['input', SchemaCursor.rootOf(inputSchema)],
      ['steps', SchemaCursor.rootOf()],
      ['user', SchemaCursor.rootOf({ type: 'string' })],
    ]);
    return new Scope(roots, new Map());
  }

  /** Within a `for_each` step. */
  withItemOf(listPath: Path | undefined): Scope {
    const item = listPath ? this.cursorAt([...listPath, 0]) : SchemaCursor.rootOf();
    return new Scope(new Map(this.roots).set('item', item), this.outputs, listPath);
  }

  /** Within an `undo`. */
  withOutput(output: SchemaCursor): Scope {
    return new Scope(new Map(this.roots).set('output', output), this.outputs, this.listPath);
  }

  finish(id: string, output: SchemaCursor): void {
    this.outputs.set(id, output);
  }

  cursorAt([root, ...rest]: Path): SchemaCursor {
    const [id, ...within] = rest;
    const found =
      root === 'steps'
        ? this.outputs.get(String(id))?.at(within)
        : this.roots.get(String(root))?.at(rest);
    return found ?? SchemaCursor.rootOf();
  }

  /** Whether the value at this path is a part of the pipeline's own input. */
  isInput([root]: Path): boolean {
    return (root === 'item' ? this.listPath?.[0] : root) === 'input';
  }

  /** Why nothing can be at this path, if that is certain. */
  faultIn(path: Path): string | undefined {
    const index = path.findIndex((step, at) => this.lacks(path.slice(0, at), step));
    if (index === -1) return undefined;

    const elsewhere = index === 0 && LOCAL_NAMES[String(path[0])];
    if (typeof elsewhere === 'string') return `reads ${path.join('.')}, but ${elsewhere}.`;

    const before = path.slice(0, index);
    const reads = `reads ${path.slice(0, index + 1).join('.')}`;
    if (this.cursorAt(before).types.join() === 'array') {
      const list = before.join('.');
      return `${reads}, but ${list} is a list. Write ${list}[0] for one item, or ${list}[*] for all.`;
    }
    const known = this.namesAt(before);
    const [meant] = nearestNames(String(path[index]), known, 1);
    const choice = known.length > 0 ? ` Choose from ${quoteAll(known)}.` : '';
    const cure = meant ? ` Did you mean ${meant}?` : choice;
    const what = isSteps(before)
      ? 'no step of that id has finished by then'
      : 'there is no such thing';
    return `${reads}, but ${what}.${cure}`;
  }

  private lacks(before: Path, step: string | number): boolean {
    const isListed = before.length === 0 || isSteps(before);
    return isListed
      ? !this.namesAt(before).includes(String(step))
      : this.cursorAt(before).lacks(step);
  }

  private namesAt(path: Path): string[] {
    if (path.length === 0) return [...this.roots.keys()];
    return isSteps(path) ? [...this.outputs.keys()] : this.cursorAt(path).fields;
  }
}

function isSteps(path: Path): boolean {
  return path.length === 1 && path[0] === 'steps';
}
