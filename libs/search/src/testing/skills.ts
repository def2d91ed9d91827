import type { Searchable } from '../text/skill-text.js';

export function skillOf(
  name: string,
  description: string,
  more: Partial<Searchable> = {},
): Searchable {
  const empty = { instructions: '', aliases: [], tags: [], examples: [], not_for: [] };
  return { name, description, input_schema: true, ...empty, ...more };
}
