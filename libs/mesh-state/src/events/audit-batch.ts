import { isUtf8 } from 'node:buffer';
import { storedFormat } from '#service-kit';
import { type Body, joinBodies } from '#transport';

/**
 * The format of a record, in a batch and in an archive. The database keeps records without it, so
 * an upgrade here needs a migration there.
 */
export const RECORD_FORMAT = storedFormat<object>('An audit record', 1);
const HEADER_LINE = RECORD_FORMAT.encode({});

const NEWLINE = Buffer.from('\n');
/** `JSON.stringify` never writes a tab, and a JSON parser takes one for white space. */
const TAB = '\t';

/** A record's `input` and `output`, each as the text that `JSON.stringify` gives. */
export interface RecordPayloads {
  input?: string;
  output?: string;
}

/** The JSON of a whole record. Its payloads follow a tab, so that the rest can be read without them. */
export function joinPayloads(fieldsJson: string, { input, output }: RecordPayloads): Buffer {
  const payloads: string[] = [];
  if (input !== undefined) payloads.push(',"input":', input);
  if (output !== undefined) payloads.push(',"output":', output);
  if (payloads.length === 0) return Buffer.from(fieldsJson);
  return joinBodies([fieldsJson.slice(0, -1) + TAB, ...payloads, '}']);
}

/** The JSON of a record, without the payloads that `joinPayloads` added. */
export function withoutPayloads(record: Buffer): string {
  const end = record.indexOf(TAB.charCodeAt(0));
  return end < 0 ? record.toString() : `${record.toString('utf8', 0, end)}}`;
}

/**
 * Each message of the stream is one batch: a line with the format, then each record's JSON on a
 * line of its own. So a record is encoded once, and those bytes are what the database keeps.
 */
export function encodeBatch(records: Body[]): Buffer {
  const parts: Body[] = [HEADER_LINE];
  for (const record of records) parts.push(NEWLINE, record);
  return joinBodies(parts);
}

/** Gives the records in the current format. */
export function decodeBatch(content: Uint8Array): Buffer[] {
  const batch = Buffer.from(content.buffer, content.byteOffset, content.length);
  // A database refuses such text, and with it every record in the same transaction.
  if (!isUtf8(batch) || batch.includes(0)) throw new Error('It is not UTF-8 text.');
  const [header = '', ...records] = linesOf(batch);
  const { format } = JSON.parse(header.toString()) as { format?: unknown };
  const upgrade = RECORD_FORMAT.upgradeFrom(format);
  if (records.length === 0) throw new Error('It has no records.');
  if (format === RECORD_FORMAT.current) return records;
  return records.map((record) =>
    Buffer.from(JSON.stringify(upgrade(JSON.parse(record.toString()) as object))),
  );
}

function linesOf(text: Buffer): Buffer[] {
  const lines: Buffer[] = [];
  let start = 0;
  for (let end; (end = text.indexOf(NEWLINE, start)) >= 0; start = end + 1) {
    lines.push(text.subarray(start, end));
  }
  return [...lines, text.subarray(start)];
}
