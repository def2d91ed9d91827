import { groupBy } from '#json';
import { type AuditRecord, userOf } from '#protocol';
import { insertRows } from '../database/insert-rows.js';
import type { Connection, RecordRef } from '../database/schema.js';
import { Chunk, CHUNK_POSITIONS } from '../terms/chunk.js';
import { candidatesFor, type Scope } from '../terms/find-terms.js';
import { bucketOf, segmentOf, withTerms } from '../terms/postings.js';
import { TermList } from '../terms/term-list.js';
import { hashOf } from '../terms/terms.js';

const END = Number.MAX_SAFE_INTEGER;
const EVERYWHERE: Scope = { times: [0, END], positions: [0, END] };
const RECORDS_PER_QUERY = 1000;

interface Approval extends RecordRef {
  record: AuditRecord;
  user: string;
}

/** A migration. Approvals used to be indexed without the end user that they name. */
export async function indexApprovalUsers(transaction: Connection): Promise<void> {
  const acts = candidatesFor(transaction, [{ field: 'kind', values: ['admin'] }], EVERYWHERE);
  for await (const { refs } of acts) {
    const approvals = await approvalsAt(transaction, refs);
    for (const [segment, some] of groupBy(approvals, ({ position }) => segmentOf(position))) {
      const sealed = await transaction
        .selectFrom('audit_segments')
        .select('segment')
        .where('segment', '=', segment)
        .executeTakeFirst();
      await (sealed ? addPostings(transaction, segment, some) : rewriteChunks(transaction, some));
    }
  }
}

async function approvalsAt(transaction: Connection, refs: RecordRef[]): Promise<Approval[]> {
  const approvals: Approval[] = [];
  for (let start = 0; start < refs.length; start += RECORDS_PER_QUERY) {
    const positions = refs.slice(start, start + RECORDS_PER_QUERY).map((each) => each.position);
    const rows = await transaction
      .selectFrom('audit_records')
      .select(['position', 'at', 'body'])
      .where('position', 'in', positions)
      .execute();
    for (const { body, ...ref } of rows) {
      const record = JSON.parse(body) as AuditRecord;
      const user = userOf(record);
      if (user !== undefined) approvals.push({ ...ref, record, user });
    }
  }
  return approvals;
}

async function addPostings(
  transaction: Connection,
  segment: number,
  approvals: Approval[],
): Promise<void> {
  const terms = approvals.map(({ user, position }): [number, number] => [
    hashOf('user', user),
    position - segment,
  ]);
  const rows = await transaction
    .selectFrom('audit_postings')
    .selectAll()
    .where('segment', '=', segment)
    .execute();
  const stored = new Map(rows.map(({ bucket, content }) => [bucket, content]));
  await insertRows(transaction, {
    into: 'audit_postings',
    columns: ['segment', 'bucket', 'content'],
    values: [...groupBy(terms, ([hash]) => bucketOf(hash))].flatMap(([bucket, added]) => [
      segment,
      bucket,
      withTerms(stored.get(bucket), added),
    ]),
    onConflict: '(segment, bucket) do update set content = excluded.content',
  });
}

async function rewriteChunks(transaction: Connection, approvals: Approval[]): Promise<void> {
  const startOf = ({ position }: RecordRef): number => position - (position % CHUNK_POSITIONS);
  for (const [start, some] of groupBy(approvals, startOf)) {
    const { content } = await transaction
      .selectFrom('audit_chunks')
      .select('content')
      .where('start', '=', start)
      .executeTakeFirstOrThrow();
    const chunk = new Chunk(start, content);
    const terms = new TermList();
    for (const [index, approval] of some.entries()) {
      terms.add(approval.record);
      chunk.set(approval, terms.of(index));
    }
    await insertRows(transaction, {
      into: 'audit_chunks',
      columns: ['start', 'content'],
      values: [start, chunk.bytes],
      onConflict: '(start) do update set content = excluded.content',
    });
  }
}
