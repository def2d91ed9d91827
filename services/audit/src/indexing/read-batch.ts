import { AUDIT_BATCH_FORMAT } from '#events';
import { isJsonObject } from '#json';
import { type AuditRecord, type CallRecord, RECORD_KINDS } from '#protocol';
import type { RecordRow } from '../database/schema.js';
import { searchKey } from '../database/search-key.js';

export interface Entry {
  record: AuditRecord;
  row: Omit<RecordRow, 'position'>;
}

export interface Batch {
  content: Uint8Array;
  entries: Entry[];
  /** Why some or all of it is not among the entries. */
  fault?: string;
}

/** Never throws: one bad record costs neither its neighbours nor the batches behind it. */
export function readBatch(content: Uint8Array): Batch {
  const batch: Batch = { content, entries: [] };
  const attempt = (read: () => void): void => {
    try {
      read();
    } catch (error) {
      // The parser's own message quotes the text, which may be a caller's input.
      batch.fault ??= error instanceof SyntaxError ? 'It is not JSON.' : (error as Error).message;
    }
  };
  attempt(() => {
    const text = new TextDecoder('utf-8', { fatal: true }).decode(content);
    const { records } = AUDIT_BATCH_FORMAT.decode(text);
    if (!Array.isArray(records)) throw new Error('It has no list of records.');
    for (const record of records) attempt(() => batch.entries.push(entryOf(record)));
  });
  return batch;
}

function entryOf(record: AuditRecord): Entry {
  if (!RECORD_KINDS.includes(record.kind)) throw new Error('A record is of an unknown kind.');
  const at = Date.parse(record.at);
  if (!(at >= 0)) throw new Error('A record has no valid time.');
  const request = record.kind === 'admin' ? undefined : record;
  const call = request?.kind === 'search' ? undefined : request;
  const act = record.kind === 'admin' ? record : undefined;
  if (call) requireCountable(call);
  if (record.kind === 'search') requiredKey(record.query);

  const body = JSON.stringify(record);
  const outcome = optionalKey(call?.outcome);
  const row: Entry['row'] = {
    id: requiredKey(record.id),
    at,
    kind: record.kind,
    request_id: requiredKey(record.request_id),
    skill: call ? requiredKey(call.skill) : optionalKey(act?.skill),
    version: optionalKey((call ?? act)?.version),
    caller_id: optionalKey(record.caller?.id),
    caller_name: optionalKey(record.caller?.name),
    end_user: optionalKey(request?.user),
    conversation: optionalKey(request?.conversation),
    outcome: outcome === null || outcome === 'ok' ? outcome : 'error',
    error_code: outcome === 'ok' ? null : outcome,
    input_hash: optionalKey(call?.input_hash),
    bytes: Buffer.byteLength(body),
    body,
  };
  return { record, row };
}

/** A value that the database refused would fail its whole transaction, again at each delivery. */
function requireCountable({ attempts, caller, duration_ms }: CallRecord): void {
  if (!(Array.isArray(attempts) && attempts.every(isJsonObject))) {
    throw new Error('A record has no list of attempts.');
  }
  const durations = [duration_ms, ...attempts.map((attempt) => attempt.duration_ms)];
  if (!durations.every(Number.isFinite)) throw new Error('A record has no valid duration.');
  const texts = attempts.flatMap(({ version, verdict, outcome }) => [version, verdict, outcome]);
  [...texts, ...(caller ? [caller.id, caller.name] : [])].forEach(requiredKey);
}

function requiredKey(value: unknown): string {
  if (typeof value !== 'string') throw new Error('A record lacks text where it needs some.');
  return searchKey(value);
}

function optionalKey(value: unknown): string | null {
  return value === undefined ? null : requiredKey(value);
}
