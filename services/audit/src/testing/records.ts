import { v7 as uuid } from 'uuid';
import { encodeBatch, joinPayloads } from '#mesh-state';
import type { Attempt, AuditRecord, CallRecord, Verdict } from '#protocol';
import { PreparedRecords } from '../indexing/prepared-records.js';
import { parseRecord } from '../indexing/read-batch.js';

export function attempt(verdict: Verdict, outcome = 'SKILL_FAILED'): Attempt {
  return { version: '1.0.0', outcome, verdict, duration_ms: 1 };
}

export function callRecord(fields: Partial<CallRecord> = {}): CallRecord {
  return {
    id: uuid(),
    at: new Date().toISOString(),
    request_id: uuid(),
    kind: 'reply',
    caller: { id: 'caller-id', name: 'caller-name' },
    skill: 'get_order',
    version: '1.0.0',
    outcome: 'ok',
    attempts: [attempt('answered', 'ok')],
    duration_ms: 1,
    ...fields,
  };
}

/** A call at some time, with a request id of that time. */
export function callAt(msecs: number, fields: Partial<CallRecord> = {}): CallRecord {
  return callRecord({ at: new Date(msecs).toISOString(), request_id: uuid({ msecs }), ...fields });
}

/** As a router writes it. */
export function encodeRecord(record: AuditRecord): Buffer {
  const { input, output, ...fields } = record as CallRecord;
  const payloads = { input: JSON.stringify(input), output: JSON.stringify(output) };
  return joinPayloads(JSON.stringify(fields), payloads);
}

export function batchOf(records: AuditRecord[]): Uint8Array {
  return encodeBatch(records.map(encodeRecord));
}

export function prepareRecords(records: AuditRecord[]): PreparedRecords {
  const prepared = new PreparedRecords();
  for (const record of records) prepared.add(parseRecord(encodeRecord(record)));
  return prepared;
}

export function idsOf(records: AuditRecord[]): string[] {
  return records.map(({ id }) => id);
}
