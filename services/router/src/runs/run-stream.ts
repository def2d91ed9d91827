import { DiscardPolicy } from '@nats-io/jetstream';
import { sha256, type Storage } from '#service-kit';

export const RUN_STREAM = 'SKILLBUS_RUNS';

/** Holds `<state> <domain> <skill>`, so that a list can pick jobs without reading their records. */
export const JOB_HEADER = 'Job';

/** With the caller in the subject, the broker can pick out one caller's runs. `*` is any. */
export function runSubject(id: string, callerToken: string): string {
  return `mesh.runs.${id}.${callerToken}`;
}

export function callerTokenOf(callerId: string): string {
  return sha256(callerId).slice(0, 16);
}

/** Like a KV bucket, but each value has its own lifetime and headers. */
export function ensureRunStream(storage: Storage): Promise<void> {
  return storage.stream({
    name: RUN_STREAM,
    subjects: [runSubject('*', '*')],
    max_msgs_per_subject: 1,
    discard: DiscardPolicy.New,
    allow_msg_ttl: true,
    allow_atomic: true,
    // A direct read may be answered by a replica that lags.
    allow_direct: false,
  });
}
