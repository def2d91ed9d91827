import { isUtf8 } from 'node:buffer';
import pLimit from 'p-limit';
import {
  type McpServer,
  ProtocolError,
  ProtocolErrorCode,
  type ReadResourceResult,
  type ResourceLink,
  ResourceNotFoundError,
  ResourceTemplate,
} from '@modelcontextprotocol/server';
import { readAll } from '#client/attachments';
import { type Attachment, ATTACHMENTS_PATH, MEBIBYTE, SkillbusError } from '#protocol';
import type { Serving } from './serving.js';

const PREFIX = 'skillbus://attachments/';
/** MCP has no streams: a resource is one message, which both sides hold in memory. */
const MAX_RESOURCE_BYTES = 32 * MEBIBYTE;
const TEXT_TYPE = /^text\/|[/+](json|xml|yaml)$/;

/** Shared by all of a process's clients, since it is there to bound the process's memory. */
const reading = pLimit(2);

export function linkTo({ attachment_id, name, media_type, size }: Attachment): ResourceLink {
  return { type: 'resource_link', uri: PREFIX + attachment_id, name, mimeType: media_type, size };
}

/** Makes those links readable, for the caller and end user that the files belong to. */
export function serveAttachments(mcp: McpServer, serving: Serving): void {
  const template = new ResourceTemplate(`${PREFIX}{id}`, { list: undefined });
  const description = 'A file that a tool has returned.';
  mcp.registerResource('attachment', template, { description }, ({ href }, { id }) =>
    read(serving, href, String(id)).catch((error: unknown) => {
      const isUnknown = error instanceof SkillbusError && error.code === 'NOT_FOUND';
      throw isUnknown ? new ResourceNotFoundError(href) : error;
    }),
  );
}

async function read(serving: Serving, uri: string, id: string): Promise<ReadResourceResult> {
  const file = await serving.client.attachments.download(id, serving);
  if (file.size > MAX_RESOURCE_BYTES) {
    throw new ProtocolError(
      ProtocolErrorCode.InvalidParams,
      `This file has ${file.size} bytes, and a resource may have ${MAX_RESOURCE_BYTES}. ` +
        `A client with a key can download it from ${ATTACHMENTS_PATH}/${id}.`,
    );
  }
  const bytes = await reading(() => readAll(file));
  const isText = TEXT_TYPE.test(file.media_type) && isUtf8(bytes);
  const content = isText ? { text: bytes.toString() } : { blob: bytes.toString('base64') };
  return { contents: [{ uri, mimeType: file.media_type, ...content }] };
}
