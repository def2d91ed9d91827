import { Controller } from '@nestjs/common';
import { type Actor, isAdmin, Operation } from '#mesh-state';
import {
  type CallRecord,
  type ParsedRequest,
  type Receipt,
  SkillbusError,
  mayActFor,
} from '#protocol';
import { Internal } from '#service-kit';
import { refuseIfArchived } from '../archive/archived.js';
import { Database } from '../database/database.js';
import { isInUnreadableBatch } from '../indexing/unreadable-batches.js';
import { Backlog } from '../stream/backlog.js';
import { receiptFrom, UNKNOWN } from './receipt.js';
import { recordsOfCall } from './search.js';

const CATCH_UP_MS = 5000;

@Controller()
export class ReceiptsController {
  constructor(
    private readonly database: Database,
    private readonly backlog: Backlog,
  ) {}

  /** Another caller's id takes the same path as an invented one, so nothing tells them apart. */
  @Operation('receipt')
  async receipt(
    actor: Actor,
    { request_id: requestId }: ParsedRequest<'receipt'>,
  ): Promise<Receipt> {
    const early = await this.find(requestId, actor);
    if (early && isFinal(early)) return early;

    const caughtUp = await this.backlog.catchUp(CATCH_UP_MS);
    const receipt = await this.find(requestId, actor);
    if (receipt && isFinal(receipt)) return receipt;

    await refuseIfArchived(this.database.lookups, receipt?.repeat_of ?? requestId);
    if (receipt && caughtUp) return receipt;

    if (!caughtUp || (await isInUnreadableBatch(this.database.lookups, requestId))) {
      throw SkillbusError.of(
        'UNAVAILABLE',
        'The audit trail is not up to date, so it cannot yet say what happened. Ask again shortly.',
        { retry_after_ms: 1000 },
      );
    }
    throw SkillbusError.of(
      'NOT_FOUND',
      'No call by this caller was answered under that request id. ' +
        'Use the meta.request_id of a reply.',
    );
  }

  /** The whole record of what a caller was told, for the router to replay. */
  @Internal('mesh.audit.reply')
  async replyTo({ request_id: requestId }: { request_id: string }): Promise<CallRecord | null> {
    const find = async (): Promise<CallRecord | undefined> => {
      const records = await recordsOfCall(this.database.lookups, requestId);
      return records.find((record): record is CallRecord => record.kind === 'reply');
    };
    const indexed = await find();
    if (indexed) return indexed;
    await this.backlog.catchUp(CATCH_UP_MS);
    const record = await find();
    if (!record) await refuseIfArchived(this.database.lookups, requestId);
    return record ?? null;
  }

  private async find(requestId: string, actor: Actor): Promise<Receipt | undefined> {
    const records = await recordsOfCall(this.database.lookups, requestId);
    const receipt = receiptFrom(records);
    if (!receipt || !mayRead(actor, receipt)) return undefined;
    if (receipt.job_id !== undefined && isOpen(receipt)) {
      const job = receiptFrom(await recordsOfCall(this.database.lookups, receipt.job_id));
      return job ? { ...job, request_id: requestId, job_id: job.request_id, late: true } : receipt;
    }
    if (receipt.outcome !== UNKNOWN || receipt.repeat_of === undefined) return receipt;

    // A repeat ran nothing itself: the true outcome is recorded under the request that did.
    const original = await recordsOfCall(this.database.lookups, receipt.repeat_of);
    return receiptFrom([...records, ...original.filter((record) => record.kind === 'late')]);
  }
}

function mayRead(actor: Actor, receipt: Receipt): boolean {
  const isOwn = receipt.caller?.id === actor.caller.id && mayActFor(actor, receipt);
  return isOwn || isAdmin(actor.key);
}

/** Whether no record that is still in the stream could change it. */
function isFinal(receipt: Receipt): boolean {
  return !isOpen(receipt) && !receipt.late;
}

function isOpen({ outcome }: Receipt): boolean {
  return outcome === UNKNOWN || outcome === 'JOB_RUNNING';
}
