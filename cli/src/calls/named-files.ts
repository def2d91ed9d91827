import { applyEdits, modify } from 'jsonc-parser';
import type { Skillbus } from '#client';
import { attachmentsIn, compileNamedFileMapper, type JsonSchema } from '#contract';
import { parseJson } from '#json';
import { type Owner, uploadFile } from './files.js';

/** Uploads each file that the input names as `@path`, and puts its attachment in that place. */
export async function uploadNamedFiles(
  client: Skillbus,
  schema: JsonSchema,
  json: string,
  owner: Owner,
): Promise<string> {
  const parsed = parseJson(json, () => 'number');
  const named = parsed.ok ? attachmentsIn(compileNamedFileMapper(schema), parsed.value) : [];
  // The text is edited, not written again, so that no number is rounded.
  let edited = json;
  for (const { id: file, path } of named) {
    const { attachment_id } = await uploadFile(client, file, owner);
    edited = applyEdits(edited, modify(edited, [...path], { attachment_id }, {}));
  }
  return edited;
}
