import { once } from 'node:events';
import { Injectable } from '@nestjs/common';
import type { AuditFilter, AuditPage, AuditUpdate, ParsedRequest } from '#protocol';
import { Lifecycle } from '#service-kit';
import { archivedThrough } from '../archive/archived.js';
import { Database } from '../database/database.js';
import { lastPosition } from '../database/positions.js';
import { Indexer } from '../indexing/indexer.js';
import { Backlog } from '../stream/backlog.js';
import { badField, pageCursor, readFollowCursor, readPageCursor } from './cursors.js';
import type { RecordTest } from './record-filter.js';
import { recordsAfter, searchRecords } from './search.js';

/** Long enough for the batches of a replica that died to be delivered again. */
const CATCH_UP_MS = 3000;
/** How soon a follower sees what another replica indexed, and that this one is stopping. */
const FOLLOW_POLL_MS = 200;

@Injectable()
export class TrailService {
  constructor(
    private readonly database: Database,
    private readonly backlog: Backlog,
    private readonly indexer: Indexer,
    private readonly lifecycle: Lifecycle,
  ) {}

  /** An index that is far behind still answers with what it has: operators need it most then. */
  async query(query: ParsedRequest<'audit.query'>, isVisible?: RecordTest): Promise<AuditPage> {
    refuseEmptyPeriod(query);
    const before = query.after === undefined ? undefined : readPageCursor(query.after);
    if (!before) await this.backlog.catchUp(CATCH_UP_MS);
    const search = Object.assign(query, { isVisible });
    const page = await searchRecords(this.database.searches, search, query.limit, before);
    if (page.cutAt) return { records: page.records, next: pageCursor(page.cutAt) };
    return { records: page.records, archived_through: await this.archivedPartOf(query) };
  }

  async follow(
    request: ParsedRequest<'audit.follow'>,
    isVisible?: RecordTest,
  ): Promise<AuditUpdate> {
    refuseEmptyPeriod(request);
    const { searches } = this.database;
    const deadline = Date.now() + request.wait_ms;
    let last = await lastPosition(searches);
    if (request.after === undefined) return { records: [], after: String(last) };

    const search = Object.assign(request, { isVisible });
    let position = readFollowCursor(request.after, last);
    for (;;) {
      const { records, reached } = await recordsAfter(searches, search, position, last);
      position = reached;
      if (records.length > 0 || Date.now() >= deadline || this.lifecycle.stopping.aborted) {
        return { records, after: String(position) };
      }
      if (position === last) await this.nextCommit();
      last = await lastPosition(searches);
    }
  }

  private async archivedPartOf({ since }: AuditFilter): Promise<string | undefined> {
    const through = await archivedThrough(this.database.lookups);
    if (through === undefined || (since && Date.parse(since) > through)) return undefined;
    return new Date(through).toISOString();
  }

  private async nextCommit(): Promise<void> {
    const signal = AbortSignal.timeout(FOLLOW_POLL_MS);
    await once(this.indexer.events, 'indexed', { signal }).catch(() => undefined);
  }
}

function refuseEmptyPeriod({ since, until }: AuditFilter): void {
  if (since === undefined || until === undefined || Date.parse(since) < Date.parse(until)) return;
  throw badField('until', 'must be later than since. A date alone means the start of that day');
}
