import { createCipheriv, createDecipheriv, randomBytes } from 'node:crypto';
import { UnsealError } from '#mesh-state';

const CIPHER = 'aes-256-gcm';
const NONCE_BYTES = 12;
const TAG_BYTES = 16;
const NONCES_AT_ONCE = 256;

/** A record as the database and the archive keep it. It never changes, not even in an erasure. */
export interface StoredRecord {
  /** The JSON of its bare facts, or of the whole record if release 0.1.0 stored it. */
  body: string;
  /** Null if release 0.1.0 stored it. */
  key_id: string | null;
  /** The nonce, the whole record encrypted, and the tag. It opens only beside the same `body`. */
  sealed: Uint8Array | null;
}

export const STORED = ['body', 'key_id', 'sealed'] as const;

/** The `key_id` of a record whose user was erased before it arrived. Nothing of it is sealed. */
export const NO_KEY = '';

export interface DataKey {
  id: string;
  secret: Buffer;
}

let nonces = Buffer.alloc(0);

/** Asking for random bytes costs more than encrypting a small record does. */
function nextNonce(): Buffer {
  if (nonces.length === 0) nonces = randomBytes(NONCES_AT_ONCE * NONCE_BYTES);
  const nonce = nonces.subarray(0, NONCE_BYTES);
  nonces = nonces.subarray(NONCE_BYTES);
  return nonce;
}

export function sealBytes({ secret }: DataKey, context: string, content: Uint8Array): Buffer {
  const nonce = nextNonce();
  const cipher = createCipheriv(CIPHER, secret, nonce).setAAD(Buffer.from(context));
  return Buffer.concat([nonce, cipher.update(content), cipher.final(), cipher.getAuthTag()]);
}

export function openBytes({ secret }: DataKey, context: string, sealed: Uint8Array): Buffer {
  const bytes = Buffer.from(sealed);
  try {
    const nonce = bytes.subarray(0, NONCE_BYTES);
    const decipher = createDecipheriv(CIPHER, secret, nonce, { authTagLength: TAG_BYTES })
      .setAAD(Buffer.from(context))
      .setAuthTag(bytes.subarray(-TAG_BYTES));
    const content = decipher.update(bytes.subarray(NONCE_BYTES, -TAG_BYTES));
    return Buffer.concat([content, decipher.final()]);
  } catch (cause) {
    throw new UnsealError('An audit record was changed after it was stored.', { cause });
  }
}
