import { unescape } from 'node:querystring';
import { pipeline, type Readable } from 'node:stream';
import { createBrotliDecompress, createUnzip } from 'node:zlib';
import { download, upload } from '#client/attachments';
import { type Attachment, type RunOutcome, SkillbusError } from '#protocol';
import { attachmentsOf, type Run } from '#worker';
import { failed } from '../run-failed.js';
import { hasSecretInPath } from './build-url.js';
import type { UpstreamRequest, UpstreamResponse } from './exchange.js';

/** The bytes of an attachment in the call's input. Nothing is fetched until they are read. */
export type OpenFile = (file: Attachment) => AsyncIterable<Uint8Array>;

const DECOMPRESSORS = new Map([
  ['gzip', createUnzip],
  ['deflate', createUnzip],
  ['br', createBrotliDecompress],
]);

/** Undefined for a skill that has no attachments, in whose input nothing is a file. */
export function fileOpenerOf({ attachments }: Run): OpenFile | undefined {
  if (!attachments) return undefined;
  return async function* (file) {
    yield* (await download(attachments, file)).body;
  };
}

/** Stores an upstream's answer as it arrives. The attachment is the skill's output. */
export async function receiveFile(
  run: Run,
  { url }: UpstreamRequest,
  { headers }: UpstreamResponse,
  body: Readable,
): Promise<RunOutcome> {
  const decompressor = DECOMPRESSORS.get(String(headers['content-encoding']).toLowerCase())?.();
  const length = decompressor ? NaN : Number(headers['content-length'] ?? NaN);
  const [type] = /^[\w.+-]{1,64}\/[\w.+-]{1,127}/.exec(String(headers['content-type'] ?? '')) ?? [];
  try {
    const attachment = await upload(attachmentsOf(run), {
      name: fileNameOf(String(headers['content-disposition'] ?? ''), url, run),
      mediaType: type === 'application/octet-stream' ? undefined : type,
      size: Number.isSafeInteger(length) ? length : undefined,
      data: decompressor ? pipeline(body, decompressor, () => undefined) : body,
    });
    return { status: 'ok', output_json: JSON.stringify(attachment) };
  } catch (error) {
    if (!(error instanceof SkillbusError)) {
      return failed('upstream_bad_body', 'yes', "The upstream service's file could not be read.");
    }
    const message = `The upstream service's file could not be stored. ${error.message}`;
    const hasNoRoom = error.code === 'TOO_LARGE' || error.code === 'RATE_LIMITED';
    return failed(hasNoRoom ? 'output_too_large' : 'upstream_lost', 'yes', message);
  } finally {
    body.destroy();
  }
}

/** The name that the upstream gives, or else the end of the address, if that looks like one. */
function fileNameOf(disposition: string, { pathname }: URL, { request }: Run): string {
  const encoded = /filename\*=utf-8'[^']*'([^;\s]+)/i.exec(disposition)?.[1];
  const [, quoted, bare] = /filename=(?:"([^"]+)"|([^;\s]+))/i.exec(disposition) ?? [];
  const mayShowPath = !hasSecretInPath(request.skill.http?.url ?? '');
  const inPath = mayShowPath ? /[^/]+\.\w{1,8}$/.exec(pathname)?.[0] : undefined;
  const name = encoded ? unescape(encoded) : (quoted ?? bare ?? unescape(inPath ?? ''));
  return name.replace(/\p{Cc}/gu, '').slice(-255) || request.skill.name;
}
