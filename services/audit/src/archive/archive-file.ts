import { promisify } from 'node:util';
import { gzip } from 'node:zlib';
import { v4 as uuid } from 'uuid';
import { RECORD_FORMAT } from '#mesh-state';

export const README = `Audit records of Skillbus, as gzipped JSON Lines in a folder for each day (UTC).
Each line is one record, with the version of its format in "format".

  zcat 2026/05/21/*.jsonl.gz | jq 'select(.request_id == "...")'
`;

export function folderOf(at: number): string {
  return new Date(at).toISOString().slice(0, 10).replaceAll('-', '/');
}

/** Names sort by time. The random part keeps two databases from writing over each other's files. */
export function newFileName(firstAt: number): string {
  const time = new Date(firstAt).toISOString().replace(/[-:.]/g, '');
  return `${folderOf(firstAt)}/${time}-${uuid()}.jsonl.gz`;
}

/** The format is on every line, so that files can be joined and filtered with no header to skip. */
export function encodeArchive(bodies: string[]): Promise<Buffer> {
  const lines = bodies.map((body) => `{"format":${RECORD_FORMAT.current},${body.slice(1)}\n`);
  return promisify(gzip)(lines.join(''));
}
