import { SkillbusError } from '#protocol';
import { roomForNewEntries, storeIsFull, type StoreUsage } from '#service-kit';
import type { AttachmentConfig } from './attachment.config.js';
import type { CallerTotal } from './store/records.js';

/** Empty files would otherwise be free. */
const MAX_RECORDS_PER_CALLER = 20_000;
/** One caller can take this much of the store, a second caller this much of the rest, and so on. */
const SHARE_OF_STORE = 0.8;

type Limits = Pick<AttachmentConfig, 'maxAttachmentBytes' | 'attachmentQuotaBytes'>;

export function requireSize(bytes: number, { maxAttachmentBytes }: Limits): void {
  if (bytes <= maxAttachmentBytes) return;
  throw SkillbusError.of(
    'TOO_LARGE',
    `An attachment may have at most ${maxAttachmentBytes} bytes. Send a smaller file, or have an ` +
      'operator raise SKILLBUS_MAX_ATTACHMENT_BYTES.',
  );
}

export function requireRecord(held: CallerTotal): void {
  if (held.records < MAX_RECORDS_PER_CALLER) return;
  throw SkillbusError.of(
    'RATE_LIMITED',
    `This caller has ${MAX_RECORDS_PER_CALLER} attachments, which is the limit. Wait until some expire.`,
  );
}

/** How many more bytes a caller gets: `wanted` if there is room, and never fewer than `needed`. */
export function reserve(
  { needed, wanted }: Record<'needed' | 'wanted', number>,
  held: CallerTotal,
  store: StoreUsage,
  { attachmentQuotaBytes }: Limits,
): number {
  const room = roomForNewEntries(store);
  if (needed > room) throw storeIsFull('attachments', store);
  const share = SHARE_OF_STORE * (room + held.bytes);
  const limit = Math.floor(Math.min(attachmentQuotaBytes, share));
  if (held.bytes + needed <= limit) return Math.min(wanted, limit - held.bytes);

  const setting = limit < attachmentQuotaBytes ? 'ATTACHMENTS_BYTES' : 'ATTACHMENT_QUOTA_BYTES';
  throw SkillbusError.of(
    'RATE_LIMITED',
    `This file would take the caller over its quota of ${limit} bytes of attachments, of which ` +
      `${held.bytes} are in use. Delete some, wait until they expire, or have an operator raise ` +
      `SKILLBUS_${setting}.`,
  );
}
