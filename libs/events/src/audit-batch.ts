import { storedFormat } from '#runtime';

const HEADER = storedFormat<object>('An audit batch', 1);
const HEADER_LINE = HEADER.encode({});

/**
 * Each message of the stream is one batch: a line with the format, then each record's JSON on a
 * line of its own. So a record is encoded once, and that text is what the database keeps.
 */
export function encodeBatch(records: string[]): string {
  return `${HEADER_LINE}\n${records.join('\n')}`;
}

export function decodeBatch(text: string): string[] {
  const [header = '', ...records] = text.split('\n');
  HEADER.decode(header);
  if (records.length === 0) throw new Error('It has no records.');
  return records;
}
