import { open, realpath } from 'node:fs/promises';
import { basename, isAbsolute, relative, resolve, sep } from 'node:path';
import type { NewAttachment } from '#client';
import { localFailure } from '#client/delivery';
import { UPLOAD_TOOL_NAME } from '#contract';
import { SkillbusError } from '#protocol';
import type { ToolSource } from '#tool-formats';
import { outcomeOf } from './outcome.js';
import { type OwnTool, ownTool } from './own-tool.js';

type Fields = Partial<Record<'name' | 'media_type' | 'text' | 'base64' | 'path', string>>;

/** Lets a model make an attachment. With `folders`, it may also name a file in one of them. */
export function uploadTool(folders: string[]): OwnTool {
  return ownTool(sourceOf(folders), async (fields: Fields, json, { client, options }) => {
    try {
      const output = await withFile(fields, folders, (file) =>
        client.attachments.upload({ ...file, mediaType: fields.media_type }, options),
      );
      // The model has this file already, so it is not shown again.
      return {
        ...outcomeOf({ ok: true, output, meta: { request_id: '' } }, json),
        attachments: [],
      };
    } catch (error) {
      if (!(error instanceof SkillbusError)) throw error;
      return outcomeOf({ ...localFailure('BAD_REQUEST', error.message), error: error.body }, json);
    }
  });
}

function sourceOf(folders: string[]): ToolSource {
  const field = (description: string) => ({ type: 'string', description });
  const hasPath = folders.length > 0;
  return {
    name: UPLOAD_TOOL_NAME,
    description:
      'Upload a file, to get the attachment_id that another tool asks for. ' +
      `Give exactly one of ${hasPath ? 'path, ' : ''}text and base64.`,
    effect: 'write',
    annotations: { destructiveHint: false, openWorldHint: false },
    input_schema: {
      type: 'object',
      properties: {
        ...(hasPath && { path: field(`A file in or below ${folders.join(' or ')}.`) }),
        name: field("The file's name, with its extension."),
        media_type: field('Such as application/pdf. Without it, the extension decides.'),
        text: field("The file's content, if it is text."),
        base64: field("The file's bytes, in base64."),
      },
      required: hasPath ? [] : ['name'],
      additionalProperties: false,
    },
  };
}

async function withFile<Result>(
  { name, text, base64, path }: Fields,
  folders: string[],
  use: (file: NewAttachment) => Promise<Result>,
): Promise<Result> {
  if ([text, base64, path].filter((given) => given !== undefined).length !== 1) {
    throw SkillbusError.of('INVALID_INPUT', "Give the file's content in exactly one way.");
  }
  if (path === undefined) return use({ name: name ?? 'file', data: text ?? bytesOf(base64) });

  const file = await open(await allowedPath(path, folders)).catch(() => refuse(folders));
  try {
    const stats = await file.stat();
    if (!stats.isFile()) refuse(folders);
    const data = file.createReadStream({ autoClose: false });
    return await use({ name: name ?? basename(path), data, size: stats.size });
  } finally {
    await file.close();
  }
}

function bytesOf(base64 = ''): Buffer {
  const compact = base64.replace(/\s/g, '');
  const bytes = Buffer.from(compact, 'base64');
  if (bytes.length === Buffer.byteLength(compact, 'base64')) return bytes;
  throw SkillbusError.of('INVALID_INPUT', 'base64 must hold only base64, with no "data:" prefix.');
}

/** Links are followed first, so none leads out. Hidden files, such as `.env`, are left out too. */
async function allowedPath(path: string, folders: string[]): Promise<string> {
  for (const folder of folders) {
    const real = await realpath(resolve(folder, path)).catch(() => undefined);
    if (real === undefined) continue;
    const within = relative(await realpath(folder), real);
    if (!isAbsolute(within) && !within.split(sep).some((step) => step.startsWith('.'))) return real;
  }
  return refuse(folders);
}

/** The same words whatever the cause, so that a model learns nothing of the files elsewhere. */
function refuse(folders: string[]): never {
  const message = `path must name a file that is not hidden, in or below ${folders.join(' or ')}.`;
  throw SkillbusError.of('INVALID_INPUT', message);
}
