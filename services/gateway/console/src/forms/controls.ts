import type { Json } from '#json';
import type { Shape, ShapeField } from '#protocol';

/** How a part of a schema is filled in. */
export type Control =
  | { kind: 'group'; fields: ShapeField[] }
  | { kind: 'list'; item: Shape }
  | { kind: 'union'; alternatives: Shape[] }
  | { kind: 'choice'; values: Json[] }
  | { kind: 'text' | 'number' | 'bigint' | 'json' | 'file' };

export function controlOf(shape: Shape): Control {
  const { values, fields, items, choices, rules } = shape;
  if (values) return { kind: 'choice', values };
  if (rules.format === 'bigint') return { kind: 'bigint' };
  if (choices.length > 0) {
    const lists = choices.map((choice) => choice.values);
    if (lists.every((list) => list !== undefined)) return { kind: 'choice', values: lists.flat() };
    return { kind: 'union', alternatives: choices.map((choice) => narrowed(shape, choice)) };
  }
  const types = shape.types.filter((each) => each !== 'null');
  if (types.length > 1) {
    return { kind: 'union', alternatives: types.map((type) => ({ ...shape, types: [type] })) };
  }
  switch (types[0] ?? shape.types[0]) {
    case 'null':
      return { kind: 'choice', values: [null] };
    case 'boolean':
      return { kind: 'choice', values: [true, false] };
    case 'attachment':
      return { kind: 'file' };
    case 'string':
      return { kind: 'text' };
    case 'number':
    case 'integer':
      return { kind: 'number' };
    case 'array':
      return items ? { kind: 'list', item: items } : { kind: 'json' };
    default:
      return fields.length > 0 ? { kind: 'group', fields } : { kind: 'json' };
  }
}

/** The value of a part that can have only one, such as the tag of a union's alternative. */
export function onlyValueOf(shape: Shape): Json | undefined {
  const control = controlOf(shape);
  return control.kind === 'choice' && control.values.length === 1 ? control.values[0] : undefined;
}

/** An alternative, with what the schema says of all its alternatives. */
function narrowed(whole: Shape, part: Shape): Shape {
  const own = new Map(part.fields.map((field) => [field.name, field]));
  const shared = whole.fields.map((field) => {
    const more = own.get(field.name);
    own.delete(field.name);
    if (!more) return field;
    const choices = more.choices.length > 0 ? more.choices : field.choices;
    const required = field.required || more.required;
    const description = more.description ?? field.description;
    return { ...narrowed(field, more), name: field.name, required, choices, description };
  });
  return {
    types: part.types.length > 0 ? part.types : whole.types,
    values: part.values ?? whole.values,
    description: part.description,
    rules: { ...whole.rules, ...part.rules },
    fields: [...shared, ...own.values()],
    items: part.items ?? whole.items,
    choices: part.choices,
  };
}
