import { createHmac, timingSafeEqual } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { SkillbusError } from '#protocol';
import type { Principal } from '../call/principal.js';
import { RouterConfig } from '../router.config.js';
import { type AttachmentRecord, isOwnedBy } from './store/record.js';

/** Who is asking: a caller for itself, or an executor for one call of that caller's. */
export interface Access extends Principal {
  call?: {
    request_id: string;
    /** The attachments in its input. */
    inputs: string[];
    /** For a replay: the original caller, who owns those. */
    replayed_caller?: string;
    /** What the skill writes is kept at least until then. */
    keep_until: number;
  };
}

/** An executor's access, which a router sends with the call. */
interface Grant extends Required<Pick<Access, 'call'>>, Principal {
  domain: string;
  expires_at: number;
}

export function mayChange(access: Access, record: AttachmentRecord): boolean {
  return (
    isOwnedBy(record, access) && (!access.call || record.request_id === access.call.request_id)
  );
}

export function mayRead(access: Access, record: AttachmentRecord): boolean {
  const { call, caller, user } = access;
  const isGiven =
    call?.inputs.includes(record.id) === true || record.readers?.includes(call?.request_id ?? '');
  if (!call || !isGiven) return mayChange(access, record);
  return mayPassIn(record, { caller, user }, call.replayed_caller);
}

export function mayPassIn(record: Principal, owner: Principal, replayedCaller?: string): boolean {
  const original = { caller: replayedCaller ?? owner.caller, user: owner.user };
  return isOwnedBy(record, owner) || isOwnedBy(record, original);
}

/** Signs grants, so that any router can check one and none has to be stored. */
@Injectable()
export class Grants {
  constructor(private readonly config: RouterConfig) {}

  sign(grant: Grant): string {
    const text = Buffer.from(JSON.stringify(grant)).toString('base64url');
    return `${text}.${this.signatureOf(text).toString('base64url')}`;
  }

  /** `domain` is that of the executor which sent the grant, as the broker vouches for it. */
  verify(signed: string, domain: string): Access {
    const [text = '', signature = ''] = signed.split('.');
    const [sent, expected] = [Buffer.from(signature, 'base64url'), this.signatureOf(text)];
    if (sent.length === expected.length && timingSafeEqual(sent, expected)) {
      const grant = JSON.parse(Buffer.from(text, 'base64url').toString()) as Grant;
      if (grant.domain === domain && grant.expires_at > Date.now()) return grant;
    }
    throw SkillbusError.of(
      'FORBIDDEN',
      'An executor reaches only the attachments of a call that it is running.',
    );
  }

  /** The routers' password for the broker is the one secret that all of them have, and no executor. */
  private signatureOf(text: string): Buffer {
    const secret = this.config.natsPassword ?? '';
    return createHmac('sha256', secret).update(`attachment grant ${text}`).digest();
  }
}
