import { promisify } from 'node:util';
import { gunzip, gzip } from 'node:zlib';
import { v4 as uuid } from 'uuid';
import { NewerFormatError } from '#service-kit';
import type { StoredRecord } from '../sealing/stored-record.js';
import type { ArchiveStore } from './store.js';

export const README = `Audit records of Skillbus, as gzipped JSON Lines in a folder for each day (UTC).
Each line is one record. Its bare facts are in "body", and all else is encrypted in "sealed".

keys/ has the keys that open them, which are encrypted with the mesh's key. erasures/ has what
keeps an erased user erased after a restore. Never delete from these two folders.
`;

const FORMAT = 2;
const LINE_START = `{"format":${FORMAT},"body":`;
/** Release 0.1.0 wrote whole records, with this in place of the opening brace. */
const CLEAR_LINE_START = '{"format":1,';

const SUFFIX = '.jsonl.gz';
const SEALED_SUFFIX = `.sealed${SUFFIX}`;

export function folderOf(at: number): string {
  return new Date(at).toISOString().slice(0, 10).replaceAll('-', '/');
}

/** Names sort by time. The random part keeps two databases from writing over each other's files. */
export function newFileName(firstAt: number): string {
  const time = new Date(firstAt).toISOString().replace(/[-:.]/g, '');
  return `${folderOf(firstAt)}/${time}-${uuid()}${SEALED_SUFFIX}`;
}

/** Whether release 0.1.0 wrote this file of records. */
export function isClearFile(name: string): boolean {
  return !name.endsWith(SEALED_SUFFIX);
}

/** The names of the files of records, oldest first. */
export async function* recordFiles(store: ArchiveStore, after?: string): AsyncGenerator<string> {
  // Every year starts with a 2, and no other folder does.
  for await (const name of store.list('2', after)) {
    if (/^\d{4}\/\d\d\/\d\d\/[^/]+$/.test(name) && name.endsWith(SUFFIX)) yield name;
  }
}

/** The format is on every line, so that files can be joined and filtered with no header to skip. */
export function encodeArchive(records: StoredRecord[]): Promise<Buffer> {
  const lines = records.map(({ body, key_id, sealed }) => {
    const rest = JSON.stringify({ key_id, sealed: Buffer.from(sealed ?? []).toString('base64') });
    return `${LINE_START}${body},${rest.slice(1)}\n`;
  });
  // Most of it is encrypted, and a higher level would search that in vain.
  return promisify(gzip)(lines.join(''), { level: 1 });
}

export async function decodeArchive(content: Buffer): Promise<StoredRecord[]> {
  const text = String(await promisify(gunzip)(content));
  return text.split('\n').filter(Boolean).map(decodeLine);
}

function decodeLine(line: string): StoredRecord {
  if (line.startsWith(CLEAR_LINE_START)) {
    return { body: `{${line.slice(CLEAR_LINE_START.length)}`, key_id: null, sealed: null };
  }
  if (!line.startsWith(LINE_START)) {
    const format = Number(/^\{"format":(\d+)/.exec(line)?.[1]);
    if (format > FORMAT) throw new NewerFormatError('An archived record', format, FORMAT);
    throw new Error('A line of the archive is not a record.');
  }
  // The facts are cut out, not parsed: the sealed part opens only beside these very bytes.
  const end = line.lastIndexOf(',"key_id":');
  const rest = JSON.parse(`{${line.slice(end + 1)}`) as { key_id: string; sealed: string };
  const body = line.slice(LINE_START.length, end);
  return { body, key_id: rest.key_id, sealed: Buffer.from(rest.sealed, 'base64') };
}
