import type { CallToolResult } from '@modelcontextprotocol/server';
import { splitMedia } from '../media.js';
import type { ToolOutcome } from '../outcome.js';
import { linkTo } from './attachment-resources.js';
import type { ToolRequest } from './tool-request.js';
import { mcpToolOf } from './tool.js';

export const META = {
  reply: 'skillbus/meta',
  error: 'skillbus/error',
  key: 'skillbus/idempotency-key',
};

/** `tool` is the name that the client called, which in the search mode is not the skill's. */
export function toolResultOf(
  { reply, text, media, attachments, skill }: ToolOutcome,
  tool: string | undefined,
  project: ToolRequest['project'],
): CallToolResult {
  const { ack_id, ...meta } = reply.meta;
  const content = [{ type: 'text' as const, text }, ...media, ...attachments.map(linkTo)];
  const _meta = { [META.reply]: meta };
  if (!reply.ok) return { content, isError: true, _meta: { ..._meta, [META.error]: reply.error } };
  // Some hosts show a model only the structured result, so there is none unless a schema demands it.
  const schema = skill && skill.name === tool ? mcpToolOf(skill).outputSchema : undefined;
  const structuredContent = schema ? splitMedia(reply.output).rest : undefined;
  return project({ content, structuredContent, _meta }, schema);
}
