import { decodeBatch, withoutPayloads } from '#mesh-state';
import { type AuditRecord, type CallRecord, RECORD_KINDS } from '#protocol';
import { searchKey } from '../database/search-key.js';
import { forEachTerm } from '../terms/terms.js';

export interface ParsedRecord {
  /** It may lack its input and output, which indexing does not need. */
  record: AuditRecord;
  /** The whole record's JSON, as it came. */
  body: Buffer;
  /** Epoch milliseconds. */
  at: number;
  requestKey: string;
  idKey: string;
}

export interface Batch {
  content: Uint8Array;
  /** Why some or all of it could not be read. */
  fault?: string;
}

/** Never throws: one bad record costs neither its neighbours nor the batches behind it. */
export function readBatch(content: Uint8Array, take: (entry: ParsedRecord) => void): Batch {
  const batch: Batch = { content };
  const attempt = (read: () => void): void => {
    try {
      read();
    } catch (error) {
      // The parser's own message quotes the text, which may be a caller's input.
      batch.fault ??= error instanceof SyntaxError ? 'It is not JSON.' : (error as Error).message;
    }
  };
  attempt(() => {
    for (const body of decodeBatch(content)) {
      attempt(() => take(parseRecord(body)));
    }
  });
  return batch;
}

export function parseRecord(body: Buffer): ParsedRecord {
  const json = withoutPayloads(body);
  const record = JSON.parse(json) as AuditRecord;
  if (!json.startsWith('{')) throw new Error('A record is not an object.');
  if (!RECORD_KINDS.includes(record.kind)) throw new Error('A record is of an unknown kind.');
  const at = Date.parse(record.at);
  if (!(at >= 0)) throw new Error('A record has no valid time.');
  forEachTerm(record, allowOnlyText);
  if (record.kind === 'search') requireText(record.query);
  else if (record.kind !== 'admin') requireCountable(record);

  const requestKey = searchKey(requireText(record.request_id));
  return { record, body, at, requestKey, idKey: searchKey(requireText(record.id)) };
}

/** A value that could not be counted would fail its whole transaction, again at each delivery. */
function requireCountable({ skill, attempts, caller, fallback, duration_ms }: CallRecord): void {
  requireText(skill);
  requireDuration(duration_ms);
  if (fallback) requireText(fallback.reason);
  if (caller) [caller.id, caller.name].forEach(requireText);
  if (!Array.isArray(attempts)) throw new Error('A record has no list of attempts.');
  for (const attempt of attempts) {
    [attempt.version, attempt.verdict, attempt.outcome].forEach(requireText);
    requireDuration(attempt.duration_ms);
  }
}

function requireDuration(value: unknown): void {
  if (!Number.isFinite(value)) throw new Error('A record has no valid duration.');
}

function requireText(value: unknown): string {
  if (typeof value !== 'string') throw new Error('A record lacks text where it needs some.');
  return value;
}

function allowOnlyText(_field: string, value: unknown): void {
  if (value !== undefined) requireText(value);
}
