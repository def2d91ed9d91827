import { isJsonObject, type Path, stringsIn } from '#json';
import type { JsonSchema } from '../contract.js';
import { SchemaGraph } from '../schema/graph.js';

/** The schemas that apply at one path in a value. Where there are none, any value is allowed. */
export class SchemaCursor {
  private constructor(
    private readonly graph: SchemaGraph,
    private readonly schemas: JsonSchema[],
    /** Whether this field, or one that contains it, is marked `sensitive`. */
    readonly isSensitive: boolean,
  ) {}

  static rootOf(schema: JsonSchema = true): SchemaCursor {
    return SchemaCursor.of(new SchemaGraph(schema), [schema], false);
  }

  private static of(
    graph: SchemaGraph,
    schemas: JsonSchema[],
    isWithinSensitive: boolean,
  ): SchemaCursor {
    const parts = schemas.flatMap((schema) => graph.possible(schema));
    return new SchemaCursor(
      graph,
      schemas,
      isWithinSensitive || parts.some((part) => part.sensitive === true),
    );
  }

  get fields(): string[] {
    return [...new Set(this.schemas.flatMap((schema) => this.graph.fieldNames(schema)))];
  }

  get requiredFields(): string[] {
    const [only, ...others] = this.schemas;
    if (only === undefined || others.length > 0) return [];
    return this.graph.certain(only).flatMap((part) => stringsIn(part.required));
  }

  /** Empty when any type may be there. An integer counts as a number. */
  get types(): string[] {
    const stated = this.schemas.map((schema) =>
      this.graph.certain(schema).flatMap((part) => stringsIn(part.type)),
    );
    if (stated.some((types) => types.length === 0)) return [];
    return [...new Set(stated.flat().map((type) => type.replace('integer', 'number')))];
  }

  /** Whether the schema lists its fields, and neither lists this one nor describes further ones. */
  lacks(step: string | number): boolean {
    const { types } = this;
    const container = typeof step === 'number' ? 'array' : 'object';
    if (types.length > 0 && !types.includes(container)) return true;
    return (
      typeof step === 'string' && this.fields.length > 0 && this.below(step).schemas.length === 0
    );
  }

  /** Whether the schema forbids the field, and does not merely fail to list it. */
  forbids(name: string): boolean {
    const isClosed = (schema: JsonSchema): boolean =>
      isJsonObject(schema) &&
      this.graph
        .certain(schema)
        .some(
          (part) =>
            part.additionalProperties === false && this.graph.declared(part, name).length === 0,
        );
    return this.schemas.length > 0 && this.schemas.every(isClosed);
  }

  below(step: string | number): SchemaCursor {
    const children = this.schemas
      .flatMap((schema) => this.graph.possible(schema))
      .flatMap((part) => this.graph.children(part, step))
      .filter((child) => child !== false);
    return SchemaCursor.of(this.graph, children, this.isSensitive);
  }

  /** A list of the values that may be here. */
  asList(): SchemaCursor {
    const lists = this.schemas.map((items) => ({ type: 'array', items }));
    return new SchemaCursor(this.graph, lists, false);
  }

  at(path: Path): SchemaCursor {
    return path.reduce<SchemaCursor>((place, step) => place.below(step), this);
  }
}
