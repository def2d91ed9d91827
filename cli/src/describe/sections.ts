import {
  type AgentView,
  attachmentBoundsOf,
  isAttachmentSchema,
  type JsonSchema,
  nameOfPath,
  type Outline,
  outlineOf,
  partsWithin,
  type PlacedOutline,
} from '#contract';
import { displayText } from '#json';
import { table } from '../terminal/table.js';

const RULES: Record<string, (limit: string) => string> = {
  minimum: (limit) => `≥ ${limit}`,
  exclusiveMinimum: (limit) => `> ${limit}`,
  maximum: (limit) => `≤ ${limit}`,
  exclusiveMaximum: (limit) => `< ${limit}`,
  multipleOf: (divisor) => `multiple of ${divisor}`,
  minLength: (limit) => `length ≥ ${limit}`,
  maxLength: (limit) => `length ≤ ${limit}`,
  minItems: (limit) => `items ≥ ${limit}`,
  maxItems: (limit) => `items ≤ ${limit}`,
  uniqueItems: () => 'unique',
  pattern: (source) => source,
  format: (name) => name,
  sensitive: () => 'sensitive',
};

/** What a table of fields cannot show. */
const CONDITIONS = [
  ...['if', 'not', 'dependentRequired', 'dependentSchemas', 'dependencies', 'patternProperties'],
  ...['propertyNames', 'minProperties', 'maxProperties', 'prefixItems', 'contains'],
];

/** A contract for a person to read: the lines of each section, by title. */
export function sectionsOf(skill: AgentView): Record<string, string[]> {
  const errors = Object.entries(skill.errors).map(([code, error]) => [
    code,
    error.retryable ? 'yes' : 'no',
    error.fallback_skill ?? '',
    error.message,
  ]);
  const examples = skill.examples.map(({ say = '', input, output }) => [
    say,
    ...[input, output].map((value) => (value === undefined ? '' : JSON.stringify(value))),
  ]);
  return {
    Input: schemaTable(skill.input_schema),
    Output: skill.output_schema === undefined ? [] : schemaTable(skill.output_schema),
    Errors: headed(['CODE', 'RETRYABLE', 'TRY INSTEAD', 'MESSAGE'], errors),
    Examples: headed(['SAY', 'INPUT', 'OUTPUT'], examples),
    'Not for': skill.not_for,
    Instructions: skill.instructions ? [skill.instructions] : [],
  };
}

function schemaTable(schema: JsonSchema): string[] {
  const root = outlineOf(schema);
  const whole = { path: [], outline: root };
  const parts = partsWithin(root);
  const shown = root.fields.length > 0 && parts.length > 0 ? parts : [whole, ...parts];
  const hasMore = [whole, ...parts].some(
    ({ outline: { keywords, choices } }) =>
      choices.length > 0 || CONDITIONS.some((keyword) => keyword in keywords),
  );
  return [
    ...headed(
      ['FIELD', 'TYPE', 'REQUIRED', 'DEFAULT', 'RULES', 'DESCRIPTION'],
      shown.flatMap(rowOf),
    ),
    ...(hasMore ? ['The schema has further rules. --json shows them all.'] : []),
  ];
}

function rowOf({ path, outline }: PlacedOutline): string[][] {
  const { keywords } = outline;
  const rules = Object.entries(RULES).flatMap(([keyword, say]) => {
    const limit = keywords[keyword] ?? false;
    return limit === false ? [] : say(displayText(limit));
  });
  const bounds = Object.entries(isAttachmentSchema(keywords) ? attachmentBoundsOf(outline) : {});
  rules.push(...bounds.map(([bound, value]) => `${bound} ${displayText(value)}`));
  const notes = [
    keywords.default === undefined ? '' : JSON.stringify(keywords.default),
    rules.join(', '),
    displayText(keywords.description ?? ''),
  ];
  if ('name' in outline) {
    return [[nameOfPath(path), typeOf(outline), outline.required ? 'yes' : 'no', ...notes]];
  }
  // The row of a list already names the type of its items.
  if (path.length > 0 && !notes.some(Boolean)) return [];
  return [[nameOfPath(path) || '(all)', typeOf(outline), '', ...notes]];
}

function typeOf({ keywords, values, types, items, choices }: Outline): string {
  if (isAttachmentSchema(keywords)) return 'attachment';
  if (values) return values.map((value) => JSON.stringify(value)).join(' | ');
  const names = types.map((type) =>
    type === 'array' && items ? `list of ${typeOf(items)}` : type,
  );
  return [...new Set(names.length > 0 ? names : choices.map(typeOf))].join(' | ') || 'any';
}

/** Without the columns that no row fills. */
function headed(heading: string[], rows: string[][]): string[] {
  if (rows.length === 0) return [];
  const isFilled = (_: string, column: number): boolean => rows.some((row) => row[column]);
  return table([heading, ...rows].map((row) => row.filter(isFilled)));
}
