import { setTimeout as sleep } from 'node:timers/promises';
import type { Skillbus } from '#client';
import { type AuditFilter, type AuditRecord, SkillbusError } from '#protocol';
import { note } from '../terminal/output.js';

const PAGE_SIZE = 200;
const POLL_MS = 20_000;
const RETRY_MS = 1000;

/** Newest first. `more` says that the limit cut the list short. */
export async function latestRecords(
  client: Skillbus,
  filter: AuditFilter,
  limit: number,
): Promise<{ records: AuditRecord[]; more: boolean; archived_through?: string }> {
  const records: AuditRecord[] = [];
  let after: string | undefined;
  while (records.length < limit) {
    const wanted = Math.min(PAGE_SIZE, limit - records.length);
    const page = await client.request('audit.query', { ...filter, after, limit: wanted });
    records.push(...page.records);
    after = page.next;
    if (after === undefined)
      return { records, more: false, archived_through: page.archived_through };
  }
  return { records, more: true };
}

/** The latest records and then each new one, oldest first, without end. */
export async function* followRecords(
  client: Skillbus,
  filter: AuditFilter,
  limit: number,
): AsyncGenerator<AuditRecord[]> {
  // The position is taken first, so a record stored meanwhile comes twice rather than never.
  let { after } = await client.request('audit.follow', filter);
  const { records: earlier } = await latestRecords(client, filter, limit);
  const shown = new Set(earlier.map(({ id }) => id));
  yield earlier.toReversed();

  let isAway = false;
  for (;;) {
    const reply = await client.send('audit.follow', { ...filter, after, wait_ms: POLL_MS });
    if (reply.ok) {
      after = reply.output.after;
      yield reply.output.records.filter(({ id }) => !shown.has(id));
    } else {
      if (!reply.error.retryable) throw new SkillbusError(reply.error);
      if (!isAway) note(`${reply.error.message} Still following.`, 'yellow');
      await sleep(RETRY_MS);
    }
    isAway = !reply.ok;
  }
}
