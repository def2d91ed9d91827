import { createCipheriv, createDecipheriv, createHmac, hkdfSync, randomBytes } from 'node:crypto';
import { SkillbusError } from '#protocol';

const CIPHER = 'aes-256-gcm';
const KEY_BYTES = 32;
const ID_BYTES = 6;
const NONCE_BYTES = 12;
const TAG_BYTES = 16;

/** Sealed text that was changed, was sealed for another context, or was sealed with another key. */
export class UnsealError extends Error {
  override readonly name = 'UnsealError';
}

/**
 * The mesh's key, which encrypts what the broker must not hold in the clear. A service may have
 * none. Then `id` is undefined, and each method throws an error that tells the operator the cure.
 */
export class MeshKey {
  /** Names the key, and gives nothing of it away. */
  readonly id?: string;
  // Private at run time too, so that logging this object shows no key.
  readonly #secret?: Buffer;
  readonly #derived = new Map<string, Buffer>();

  constructor(hex?: string) {
    if (hex === undefined) return;
    this.#secret = Buffer.from(hex, 'hex');
    this.id = this.derive('id').toString('hex', 0, ID_BYTES);
  }

  /** The id of the key that sealed this text. */
  static idOf(sealed: string): string {
    return sealed.slice(0, 2 * ID_BYTES);
  }

  /**
   * Encrypts with AES-256-GCM, to `<key id>.<nonce, ciphertext and tag in base64url>`.
   * @param context Where the value belongs, such as its bucket and key. It opens only with the
   * same context, so whoever can write to a store cannot move one person's value to another.
   */
  seal(context: string, text: string): string {
    const nonce = randomBytes(NONCE_BYTES);
    const cipher = createCipheriv(CIPHER, this.derive('seal'), nonce).setAAD(Buffer.from(context));
    const parts = [nonce, cipher.update(text, 'utf8'), cipher.final(), cipher.getAuthTag()];
    return `${String(this.id)}.${Buffer.concat(parts).toString('base64url')}`;
  }

  /** Throws an `UnsealError` unless this key sealed the text, for this context. */
  open(context: string, sealed: string): string {
    const key = this.derive('seal');
    const prefix = `${String(this.id)}.`;
    if (!sealed.startsWith(prefix)) throw new UnsealError("It was not sealed with the mesh's key.");
    const bytes = Buffer.from(sealed.slice(prefix.length), 'base64url');
    try {
      const nonce = bytes.subarray(0, NONCE_BYTES);
      const decipher = createDecipheriv(CIPHER, key, nonce, { authTagLength: TAG_BYTES })
        .setAAD(Buffer.from(context))
        .setAuthTag(bytes.subarray(-TAG_BYTES));
      const text = decipher.update(bytes.subarray(NONCE_BYTES, -TAG_BYTES));
      return Buffer.concat([text, decipher.final()]).toString();
    } catch (cause) {
      throw new UnsealError('It was changed, or belongs somewhere else.', { cause });
    }
  }

  /** A keyed hash in hex, for finding a value by something that must not be stored, such as a user. */
  hash(text: string): string {
    return createHmac('sha256', this.derive('hash')).update(text).digest('hex');
  }

  /** 32 bytes for one purpose (HKDF), such as a library's cookie secret. Every replica gets the same. */
  derive(purpose: string): Buffer {
    let key = this.#derived.get(purpose);
    if (!key) {
      key = Buffer.from(hkdfSync('sha256', this.#require(), '', `skillbus ${purpose}`, KEY_BYTES));
      this.#derived.set(purpose, key);
    }
    return key;
  }

  /** For refusing a request before any of its work is done. */
  require(): void {
    this.#require();
  }

  #require(): Buffer {
    if (this.#secret) return this.#secret;
    throw SkillbusError.of(
      'UNAVAILABLE',
      "This needs the mesh's key, and none is set. An operator must make one with " +
        '"openssl rand -hex 32", and give it to the routers and the registry as SKILLBUS_MESH_KEY.',
      { retryable: false },
    );
  }
}

export function generateMeshKey(): string {
  return randomBytes(KEY_BYTES).toString('hex');
}
