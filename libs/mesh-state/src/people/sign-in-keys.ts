import { Injectable } from '@nestjs/common';
import { type McpKey, SkillbusError, type KeyInfo, type SignIn } from '#protocol';
import { sha256 } from '#service-kit';
import type { StoredKey } from '../catalog/entries.js';
import { MeshKey } from '../sealing/mesh-key.js';
import { SignInStore } from './sign-in-store.js';
import { signInIdIn, type StoredSignIn } from './sign-in.js';

export function keyInfoOf(signIn: SignIn): KeyInfo {
  const { id, caller, user, permissions, calls_in, created_at, expires_at } = signIn;
  const rights = { permissions, domains: [], calls_in, unattended: false };
  return { id, caller, user, roles: ['agent'], ...rights, created_at, expires_at, session: 'mcp' };
}

/**
 * Each sign-in has a key, which is derived from the mesh's and stored nowhere. Only the gateway is
 * given it, for an access token that came to its MCP door. So the token works nowhere else.
 */
@Injectable()
export class SignInKeys {
  private readonly keys = new WeakMap<StoredSignIn, StoredKey>();

  constructor(
    private readonly store: SignInStore,
    private readonly meshKey: MeshKey,
  ) {}

  /** Throws `UNAUTHENTICATED`. */
  async exchange(token: string): Promise<McpKey> {
    const id = signInIdIn(token, 'AccessToken');
    if (id !== undefined) await this.refresh();
    const hash = sha256(token);
    const stored = this.store.known(id ?? '')?.tokens.find((each) => each.hash === hash);
    if (id === undefined || !stored) {
      throw SkillbusError.of(
        'UNAUTHENTICATED',
        'That is no key, and no current token of this mesh. Sign in, or send a key as ' +
          '"Authorization: Bearer sb_…".',
        { reason: { kind: 'unknown_token' } },
      );
    }
    const expires_at = (stored.payload.exp ?? 0) * 1000;
    if (Date.now() < expires_at) return { key: this.secretOf(id), expires_at };
    throw SkillbusError.of('UNAUTHENTICATED', 'This token has expired. Refresh it.', {
      reason: { kind: 'session_ended' },
    });
  }

  key(id: string): StoredKey | undefined {
    const signIn = this.store.known(id);
    if (!signIn) return undefined;
    let key = this.keys.get(signIn);
    if (!key) {
      key = { ...keyInfoOf(signIn), hash: sha256(this.secretOf(id)) };
      this.keys.set(signIn, key);
    }
    return key;
  }

  refresh(): Promise<void> {
    return this.store.catchUp();
  }

  private secretOf(id: string): string {
    return `sb_${id}_${this.meshKey.hash(`sign-in key ${id}`)}`;
  }
}
