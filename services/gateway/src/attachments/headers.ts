import type { IncomingHttpHeaders } from 'node:http';
import type { NewAttachment } from '#client/attachments';
import { type AttachmentInfo, SkillbusError } from '#protocol';

/** What curl sends when it is told no type. */
const UNSTATED_TYPE = /^application\/x-www-form-urlencoded\b/i;
const SHA_256 = /(?:^|,)\s*sha-256=:([\w+/]{43}=):/;

export function describeUpload(
  headers: IncomingHttpHeaders,
  name: string | string[] = 'file',
): Omit<NewAttachment, 'data'> & { sha256?: string } {
  const { 'content-type': type = '', 'content-length': length } = headers;
  if (/^multipart\/form-data\b/i.test(type)) {
    throw SkillbusError.of(
      'BAD_REQUEST',
      "The body must be the file's own bytes, not a form. With curl, use --data-binary @FILE.",
    );
  }
  const digest = SHA_256.exec(String(headers['content-digest'] ?? headers['repr-digest']))?.[1];
  return {
    name: String(name),
    mediaType: type === '' || UNSTATED_TYPE.test(type) ? undefined : type,
    size: length === undefined ? undefined : Number(length),
    sha256: digest && Buffer.from(digest, 'base64').toString('hex'),
  };
}

export function downloadHeaders(file: AttachmentInfo): Record<string, string | number> {
  return {
    'Content-Type': file.media_type,
    'Content-Length': file.size,
    'Content-Disposition': dispositionOf(file.name),
    // If a browser showed the file in spite of that header, it would have no script and no origin.
    'Content-Security-Policy': "sandbox; default-src 'none'; frame-ancestors 'none'",
    'Repr-Digest': `sha-256=:${Buffer.from(file.sha256, 'hex').toString('base64')}:`,
    'Cache-Control': 'no-store',
  };
}

/** As in RFC 6266: a plain name for every client, and the exact one for those that can read it. */
function dispositionOf(name: string): string {
  const plain = name.replace(/[^\w .()+,=@-]/gu, '_');
  const exact = encodeURIComponent(name).replace(
    /['()*]/g,
    (mark) => `%${mark.charCodeAt(0).toString(16)}`,
  );
  return `attachment; filename="${plain}"${plain === name ? '' : `; filename*=UTF-8''${exact}`}`;
}
