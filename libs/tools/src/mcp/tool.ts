import type { Tool } from '@modelcontextprotocol/server';
import { outputSchemaOf, parametersOf, toolDescription, type ToolSource } from '#tool-formats';

/** Rewriting schemas is slow, and a cached contract is used many times. */
const tools = new WeakMap<ToolSource, Tool>();

export function mcpToolOf(source: ToolSource): Tool {
  let tool = tools.get(source);
  if (!tool) tools.set(source, (tool = convert(source)));
  return tool;
}

function convert(source: ToolSource): Tool {
  const { name, effect, input_schema, output_schema } = source;
  const isRead = effect === 'read';
  return {
    name,
    title: source.annotations?.title,
    description: toolDescription(source),
    inputSchema: parametersOf(input_schema),
    outputSchema: output_schema === undefined ? undefined : outputSchemaOf(output_schema),
    annotations: {
      readOnlyHint: isRead,
      // A contract does not say that a write only adds.
      destructiveHint: !isRead,
      idempotentHint: isRead || source.idempotent === true,
      ...source.annotations,
    },
  };
}
