import type { NewCallRecord } from '#mesh-state';
import type { Degradation } from '#protocol';
import type { Use } from '../attachments/call-attachments.js';
import { keepUntil, useOf } from '../attachments/call-use.js';
import { fallbackChainOf, nextAttemptOf, type ValidCall } from '../call/call.js';
import { callRecord } from '../recording/call-record.js';

/** Sent with a write as its `ticket`, so that any router can store a result that comes late. */
export interface WriteContext {
  attempt: string;
  claim?: string;
  /** Absent if it is the record's request id. */
  holder?: string;
  /** The version that runs, then each that it is a fallback for. */
  versions: { name: string; version: string }[];
  fallback?: Degradation;
  received_at: number;
  /** Set if the output may have attachments. */
  attachments?: Use;
  /** The call that holds the claim, without its input. */
  record: Omit<NewCallRecord, 'payloads'>;
}

export function encodeWriteContext(call: ValidCall): string {
  const chain = fallbackChainOf(call);
  const root = chain.at(-1) ?? call;
  const { payloads, ...record } = callRecord('late', root);
  const context: WriteContext = {
    attempt: nextAttemptOf(call),
    claim: root.claim,
    holder: root.claimant,
    versions: chain.map(({ name, skill }) => ({ name, version: skill.contract.version })),
    fallback: chain.at(-2)?.parent?.fallback,
    received_at: root.receivedAt,
    attachments: call.skill.outputAttachments && { ...useOf(call), keepUntil: keepUntil(call) },
    record: { ...record, attempts: [] },
  };
  return JSON.stringify(context);
}
