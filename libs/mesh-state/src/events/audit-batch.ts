import { storedFormat } from '#service-kit';

/**
 * The format of a record, in a batch and in an archive. The database keeps records without it, so
 * an upgrade here needs a migration there.
 */
export const RECORD_FORMAT = storedFormat<object>('An audit record', 1);
const HEADER_LINE = RECORD_FORMAT.encode({});

/** `JSON.stringify` never writes a tab, and a JSON parser takes one for white space. */
const BEFORE_PAYLOADS = '\t';

/** A record's `input` and `output`, each as the text that `JSON.stringify` gives. */
export interface RecordPayloads {
  input?: string;
  output?: string;
}

/** The JSON of a whole record. Its payloads come last, so that the rest can be read without them. */
export function joinPayloads(fieldsJson: string, { input, output }: RecordPayloads): string {
  let payloads = '';
  if (input !== undefined) payloads += `,"input":${input}`;
  if (output !== undefined) payloads += `,"output":${output}`;
  return payloads ? `${fieldsJson.slice(0, -1)}${BEFORE_PAYLOADS}${payloads}}` : fieldsJson;
}

/** The JSON of a record without the payloads that `joinPayloads` added. */
export function withoutPayloads(recordJson: string): string {
  const end = recordJson.indexOf(BEFORE_PAYLOADS);
  return end < 0 ? recordJson : `${recordJson.slice(0, end)}}`;
}

/**
 * Each message of the stream is one batch: a line with the format, then each record's JSON on a
 * line of its own. So a record is encoded once, and that text is what the database keeps.
 */
export function encodeBatch(records: string[]): string {
  return `${HEADER_LINE}\n${records.join('\n')}`;
}

/** Gives the records in the current format. */
export function decodeBatch(text: string): string[] {
  const [header = '', ...records] = text.split('\n');
  const { format } = JSON.parse(header) as { format?: unknown };
  const upgrade = RECORD_FORMAT.upgradeFrom(format);
  if (records.length === 0) throw new Error('It has no records.');
  if (format === RECORD_FORMAT.current) return records;
  return records.map((record) => JSON.stringify(upgrade(JSON.parse(record) as object)));
}
